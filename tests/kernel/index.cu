// How a thread finds its elements and its dynamic shared memory.
#include "support/checks.hpp"

namespace {

__global__ void visit_strided(long long n, int* visits) {
  for (const std::size_t i : gk::grid_stride(n)) gk::atomic_add(&visits[i], 1);
}

__global__ void record_last_index(std::size_t* last) {
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == blockDim.x - 1) *last = gk::global_index();
}

template <class T>
__global__ void use_two_arrays(int* failed_line) {
  T* const first = gk::dynamic_shared<T>();
  char* const second = gk::dynamic_shared<char>(blockDim.x * sizeof(T));
  KERNEL_CHECK(reinterpret_cast<std::uintptr_t>(first) % 16 == 0);
  first[threadIdx.x] = static_cast<T>(threadIdx.x + blockIdx.x);
  second[threadIdx.x] = static_cast<char>(threadIdx.x);
  __syncthreads();
  const unsigned other = blockDim.x - 1 - threadIdx.x;
  KERNEL_CHECK(first[other] == static_cast<T>(other + blockIdx.x));
  KERNEL_CHECK(second[other] == static_cast<char>(other));
}

}  // namespace

TEST_CASE("grid_stride covers each index once, whatever the grid", "[sanitize]") {
  for (const int n : {-5, 0, 1, 96, 1001}) {
    for (const int blocks : {1, 3, 50}) {
      std::vector<int> visits(1100);
      std::vector<int> expected(1100);
      for (int i = 0; i < n; ++i) expected[i] = 1;
      gk::launch(visit_strided, {.blocks = blocks, .threads = 32}, n, visits);
      CHECK_ELEMENTS(visits, expected);
    }
  }
}

TEST_CASE("global_index counts across blocks") {
  std::size_t last = 0;
  gk::launch(record_last_index, {.blocks = 7, .threads = 33}, gk::out(last));
  CHECK(last == 230);
}

TEST_CASE("global_index passes 2^32", "[large]") {
  std::size_t last = 0;
  gk::launch(record_last_index, {.blocks = (1 << 22) + 1, .threads = 1024}, gk::out(last));
  CHECK(last == (std::size_t{1} << 32) + 1023);
}

TEST_CASE("dynamic_shared works in a template with two types, at an offset", "[sanitize]") {
  CHECK(test::failed_line(use_two_arrays<short>, {4, 77, 77 * 3}) == 0);
  CHECK(test::failed_line(use_two_arrays<double>, {4, 77, 77 * 9}) == 0);
}
