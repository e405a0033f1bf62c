// CUDA's barriers, fences, shuffles and votes.
#include "support/checks.hpp"

namespace {

constexpr unsigned all_lanes = ~0U;

__global__ void rotate_many_times(int* failed_line) {
  __shared__ unsigned ring[1024];
  unsigned mine = threadIdx.x;
  for (int round = 0; round < 10; ++round) {
    ring[threadIdx.x] = mine;
    __syncthreads();
    mine = ring[(threadIdx.x + 1) % blockDim.x];
    __syncthreads();
  }
  KERNEL_CHECK(mine == (threadIdx.x + 10) % blockDim.x);
}

__global__ void return_before_barrier(int* failed_line) {
  __shared__ unsigned values[50];
  if (threadIdx.x >= 50) return;
  values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  KERNEL_CHECK(values[49 - threadIdx.x] == 49 - threadIdx.x);
}

__global__ void counting_barriers(int* failed_line) {
  KERNEL_CHECK(__syncthreads_count(threadIdx.x % 3 == 0) == 34);
  KERNEL_CHECK(__syncthreads_or(threadIdx.x == 99) != 0);
  KERNEL_CHECK(__syncthreads_or(threadIdx.x == 100) == 0);
  KERNEL_CHECK(__syncthreads_and(threadIdx.x < 100) != 0);
  KERNEL_CHECK(__syncthreads_and(threadIdx.x < 99) == 0);
}

__global__ void exchange_within_warp(int* failed_line) {
  __shared__ unsigned values[64];
  values[threadIdx.x] = threadIdx.x;
  __syncwarp();
  KERNEL_CHECK(values[threadIdx.x ^ 31] == (threadIdx.x ^ 31));
  __syncwarp();
  if (threadIdx.x % 32 >= 8) return;
  values[threadIdx.x] = 100 + threadIdx.x;
  __syncwarp(0xff);
  KERNEL_CHECK(values[threadIdx.x ^ 7] == 100 + (threadIdx.x ^ 7));
}

template <class T>
__global__ void shuffles(int* failed_line, T scale) {
  const int lane = static_cast<int>((threadIdx.y * blockDim.x + threadIdx.x) % 32);
  const auto of = [scale](int source) { return static_cast<T>(source) * scale; };
  const T mine = of(lane);
  KERNEL_CHECK(__shfl_sync(all_lanes, mine, 5) == of(5));
  KERNEL_CHECK(__shfl_sync(all_lanes, mine, lane + 1) == of((lane + 1) % 32));
  KERNEL_CHECK(__shfl_sync(all_lanes, mine, 11, 8) == of(lane / 8 * 8 + 3));
  KERNEL_CHECK(__shfl_up_sync(all_lanes, mine, 3) == of(lane >= 3 ? lane - 3 : lane));
  KERNEL_CHECK(__shfl_up_sync(all_lanes, mine, 3, 8) == of(lane % 8 >= 3 ? lane - 3 : lane));
  KERNEL_CHECK(__shfl_down_sync(all_lanes, mine, 3) == of(lane < 29 ? lane + 3 : lane));
  KERNEL_CHECK(__shfl_down_sync(all_lanes, mine, 3, 8) == of(lane % 8 < 5 ? lane + 3 : lane));
  KERNEL_CHECK(__shfl_xor_sync(all_lanes, mine, 21) == of(lane ^ 21));
  // A lane may read from an earlier group of `width`, but not from a later one.
  KERNEL_CHECK(__shfl_xor_sync(all_lanes, mine, 8, 8) == of(lane & ~8));
}

__global__ void halves_diverge(int* failed_line) {
  const int lane = static_cast<int>(threadIdx.x);
  if (lane < 16) {
    KERNEL_CHECK(__shfl_xor_sync(0x0000ffffU, lane, 1) == (lane ^ 1));
  } else {
    KERNEL_CHECK(__ballot_sync(0xffff0000U, lane % 2) == 0xaaaa0000U);
  }
}

__global__ void votes(int* failed_line) {
  const unsigned lane = threadIdx.x % 32;
  KERNEL_CHECK(__ballot_sync(all_lanes, lane % 4 == 0) == 0x11111111U);
  KERNEL_CHECK(__any_sync(all_lanes, lane == 31) != 0);
  KERNEL_CHECK(__any_sync(all_lanes, 0) == 0);
  KERNEL_CHECK(__all_sync(all_lanes, 7) != 0);
  KERNEL_CHECK(__all_sync(all_lanes, lane != 3) == 0);
  KERNEL_CHECK(__uni_sync(all_lanes, 0) != 0);
  KERNEL_CHECK(__uni_sync(all_lanes, lane == 3) == 0);
  KERNEL_CHECK(__match_any_sync(all_lanes, lane / 8) == 0xffU << lane / 8 * 8);
  int agreed = 0;
  KERNEL_CHECK(__match_all_sync(all_lanes, 2.5, &agreed) == all_lanes && agreed != 0);
  KERNEL_CHECK(__match_all_sync(all_lanes, lane, &agreed) == 0 && agreed == 0);
}

// A GPU need not keep a branch's lanes together, so only the bounds of the mask are certain.
__global__ void active_lanes(int* failed_line) {
  if (threadIdx.x % 2 == 0) return;
  const unsigned active = __activemask();
  KERNEL_CHECK((active >> threadIdx.x & 1U) == 1 && (active & ~0xaaaaaU) == 0);
#if !GPUKIT_CUDA
  KERNEL_CHECK(active == 0xaaaaaU);
#endif
}

__global__ void last_block_adds(volatile unsigned* partials, unsigned* finished, unsigned* total) {
  partials[blockIdx.x] = blockIdx.x;
  __threadfence_block();
  if (blockIdx.x % 2 == 0) {
    __threadfence();
  } else {
    __threadfence_system();
  }
  if (atomicAdd(finished, 1U) != gridDim.x - 1) return;
  __threadfence();
  for (unsigned block = 0; block < gridDim.x; ++block) *total += partials[block];
}

}  // namespace

TEST_CASE("__syncthreads orders shared memory in blocks of any size") {
  for (const int threads : {1, 2, 31, 33, 100, 1024}) {
    CAPTURE(threads);
    CHECK(test::failed_line(rotate_many_times, {.blocks = 5, .threads = threads}) == 0);
  }
}

TEST_CASE("a barrier does not wait for threads that have returned") {
  CHECK(test::failed_line(return_before_barrier, {.blocks = 2, .threads = 128}) == 0);
}

TEST_CASE("barriers that count") {
  CHECK(test::failed_line(counting_barriers, {.blocks = 3, .threads = 100}) == 0);
}

TEST_CASE("__syncwarp orders shared memory within its mask") {
  CHECK(test::failed_line(exchange_within_warp, {.threads = 64}) == 0);
}

TEST_CASE("shuffles move 4 and 8 bytes, within any width") {
  CHECK(test::failed_line(shuffles<int>, {.blocks = 2, .threads = 96}, -3) == 0);
  CHECK(test::failed_line(shuffles<float>, {.threads = {8, 8}}, 0.5F) == 0);
  CHECK(test::failed_line(shuffles<long long>, {.threads = 32}, (1LL << 40) + 1) == 0);
  CHECK(test::failed_line(shuffles<double>, {.threads = 32}, 0.1) == 0);
}

TEST_CASE("the halves of a warp can meet separately") {
  CHECK(test::failed_line(halves_diverge, {.threads = 32}) == 0);
}

TEST_CASE("votes and matches") { CHECK(test::failed_line(votes, {.threads = 64}) == 0); }

TEST_CASE("__activemask leaves out lanes that have returned or never existed") {
  CHECK(test::failed_line(active_lanes, {.threads = 20}) == 0);
}

TEST_CASE("fences publish a block's writes to the last block") {
  std::vector<unsigned> partials(300);
  unsigned finished = 0;
  unsigned total = 0;
  gk::launch(last_block_adds, {.blocks = 300}, partials, gk::inout(finished), gk::inout(total));
  CHECK(total == 299 * 300 / 2);
}
