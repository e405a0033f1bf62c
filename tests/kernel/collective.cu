#include "support/checks.hpp"
#include "support/data.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <functional>

namespace {

__device__ unsigned rank_of_thread() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

template <class T>
__global__ void add_up(const T* values, T* by_warp, T* by_block, T* again) {
  const unsigned i = blockIdx.x * blockDim.x * blockDim.y * blockDim.z + rank_of_thread();
  by_warp[i] = gk::warp_reduce(values[i], std::plus<>{});
  by_block[i] = gk::block_reduce(values[i], std::plus<>{});
  again[i] = gk::block_reduce(by_warp[i], std::plus<>{});
}

/// Gives each element the sum of its group of `group`, which never crosses a block of `block`.
template <class T>
std::vector<T> group_sums(const std::vector<T>& values, std::size_t block, std::size_t group) {
  std::vector<T> sums;
  while (sums.size() < values.size()) {
    const std::size_t count = std::min(group, block - sums.size() % block);
    T total{};
    for (std::size_t i = 0; i < count; ++i) total = static_cast<T>(total + values[sums.size() + i]);
    sums.insert(sums.end(), count, total);
  }
  return sums;
}

/// A run of threads. Joining two is valid only if the second starts where the first ends.
struct run {
  GPUKIT_FN run(unsigned from, unsigned to, bool sound) : first(from), last(to), valid(sound) {}
  unsigned first, last;
  bool valid;
};

__global__ void join_runs(int* failed_line) {
  const auto join = [failed_line](run a, run b) {
    KERNEL_CHECK(a.valid && b.valid && a.last + 1 == b.first);
    return run(a.first, b.last, true);
  };
  const run mine(threadIdx.x, threadIdx.x, true);
  const run warp = gk::warp_reduce(mine, join);
  KERNEL_CHECK(warp.first == threadIdx.x / 32 * 32);
  KERNEL_CHECK(warp.last == min(warp.first + 31, blockDim.x - 1));
  const run block = gk::block_reduce(mine, join);
  KERNEL_CHECK(block.first == 0 && block.last == blockDim.x - 1);
}

}  // namespace

TEMPLATE_TEST_CASE("warp_reduce and block_reduce give every thread the total", "[sanitize]",
                   std::uint8_t, std::uint16_t, test::bytes3, float, double, test::bytes12,
                   test::bytes40) {
  test::random_source random(2);
  const gk::extent3 block_sizes[] = {{1}, {31}, {32}, {33}, {100}, {7, 5, 3}, {512}};
  for (const gk::extent3 threads : block_sizes) {
    const auto block = static_cast<std::size_t>(threads.x * threads.y * threads.z);
    CAPTURE(block);
    const std::vector<TestType> values = random.values<TestType>(2 * block);
    std::vector<TestType> by_warp(2 * block), by_block(2 * block), again(2 * block);
    gk::launch(add_up<TestType>, {.blocks = 2, .threads = threads}, values, by_warp, by_block,
               again);
    CHECK_ELEMENTS(by_warp, group_sums(values, block, 32));
    CHECK_ELEMENTS(by_block, group_sums(values, block, block));
    CHECK_ELEMENTS(again, group_sums(by_warp, block, block));
  }
}

TEST_CASE("collectives combine only real values, in thread order", "[sanitize]") {
  for (const int threads : {1, 2, 45, 64, 993, 1024}) {
    CAPTURE(threads);
    CHECK(test::failed_line(join_runs, {.threads = threads}) == 0);
  }
}
