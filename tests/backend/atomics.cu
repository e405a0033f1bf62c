// CUDA's own atomic functions, for each type and scope.
#include "support/checks.hpp"

#include <climits>

namespace {

// Each check relies on the value that the one before it left in the cell.
#define CHECK_ORDERED(scope, cell)                                 \
  *(cell) = 12;                                                    \
  KERNEL_CHECK(atomicMin##scope(cell, 20) == 12 && *(cell) == 12); \
  KERNEL_CHECK(atomicMin##scope(cell, 10) == 12);                  \
  KERNEL_CHECK(atomicMax##scope(cell, 3) == 10 && *(cell) == 10);  \
  KERNEL_CHECK(atomicMax##scope(cell, 14) == 10);                  \
  KERNEL_CHECK(atomicAnd##scope(cell, 7) == 14);                   \
  KERNEL_CHECK(atomicOr##scope(cell, 3) == 6);                     \
  KERNEL_CHECK(atomicXor##scope(cell, 9) == 7 && *(cell) == 14)

#define CHECK_INTEGER(scope, cell)                                 \
  CHECK_ORDERED(scope, cell);                                      \
  KERNEL_CHECK(atomicAdd##scope(cell, 2) == 14);                   \
  KERNEL_CHECK(atomicExch##scope(cell, 5) == 16);                  \
  KERNEL_CHECK(atomicCAS##scope(cell, 4, 9) == 5 && *(cell) == 5); \
  KERNEL_CHECK(atomicCAS##scope(cell, 5, 9) == 5 && *(cell) == 9)

#define CHECK_SCOPE(scope)                                           \
  CHECK_INTEGER(scope, &c->i);                                       \
  CHECK_INTEGER(scope, &c->u);                                       \
  CHECK_INTEGER(scope, &c->ull);                                     \
  CHECK_ORDERED(scope, &c->ll);                                      \
  KERNEL_CHECK(atomicSub##scope(&c->i, 10) == 9 && c->i == -1);      \
  KERNEL_CHECK(atomicSub##scope(&c->u, 8) == 9);                     \
  KERNEL_CHECK(atomicInc##scope(&c->u, 2) == 1 && c->u == 2);        \
  KERNEL_CHECK(atomicInc##scope(&c->u, 2) == 2 && c->u == 0);        \
  KERNEL_CHECK(atomicDec##scope(&c->u, 7) == 0 && c->u == 7);        \
  KERNEL_CHECK(atomicDec##scope(&c->u, 7) == 7 && c->u == 6);        \
  KERNEL_CHECK(atomicDec##scope(&c->u, 3) == 6 && c->u == 3);        \
  c->d = c->f = 1;                                                   \
  KERNEL_CHECK(atomicAdd##scope(&c->f, 0.5F) == 1);                  \
  KERNEL_CHECK(atomicExch##scope(&c->f, 4.0F) == 1.5F && c->f == 4); \
  KERNEL_CHECK(atomicAdd##scope(&c->d, 0.25) == 1 && c->d == 1.25)

struct cells {
  int i;
  unsigned u;
  long long ll;
  unsigned long long ull;
  double d;
  float f;
  unsigned short us;
};

__global__ void device_scope(int* failed_line, cells* c) { CHECK_SCOPE(); }

__global__ void block_scope(int* failed_line, cells* c) { CHECK_SCOPE(_block); }

__global__ void system_scope(int* failed_line, cells* c) { CHECK_SCOPE(_system); }

__global__ void edges(int* failed_line, cells* c) {
  c->i = INT_MAX;
  KERNEL_CHECK(atomicAdd(&c->i, 1) == INT_MAX && c->i == INT_MIN);
  KERNEL_CHECK(atomicSub(&c->i, 1) == INT_MIN && c->i == INT_MAX);
  KERNEL_CHECK(atomicMin(&c->ll, -1) == 0 && c->ll == -1);
  KERNEL_CHECK(atomicMax(&c->u, ~0U) == 0 && c->u == ~0U);
  KERNEL_CHECK(atomicCAS(&c->us, c->us, static_cast<unsigned short>(9)) == 0 && c->us == 9);
}

__global__ void contend(cells* c) {
  __shared__ int in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  atomicAdd(&in_block, 1);
  atomicAdd(&c->ull, 1ULL << 32);
  atomicAdd(&c->f, 1.0F);
  atomicAdd(&c->d, 0.5);
  atomicMax(&c->ll, static_cast<long long>(gk::global_index()));
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&c->i, in_block);
}

}  // namespace

TEST_CASE("CUDA's atomics return the old value and store the new, in every scope") {
  for (const auto kernel : {device_scope, block_scope, system_scope, edges}) {
    cells c{};
    CHECK(test::failed_line(kernel, {}, gk::inout(c)) == 0);
  }
}

TEST_CASE("CUDA's atomics lose no update between blocks") {
  cells c{};
  gk::launch(contend, {.blocks = 500, .threads = 200}, gk::inout(c));
  CHECK(c.i == 100'000);
  CHECK(c.ull == 100'000ULL << 32);
  CHECK(c.f == 100'000);
  CHECK(c.d == 50'000);
  CHECK(c.ll == 99'999);
}
