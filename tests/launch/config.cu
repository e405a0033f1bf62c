#include "support/checks.hpp"

namespace {

using gk::launch_config;
using gk::launch_error;

__global__ void count_threads(int* count) { atomicAdd(count, 1); }

__global__ void add_indices(std::size_t n, std::size_t* total) {
  for (const std::size_t i : gk::grid_stride(n)) gk::atomic_add(total, i);
}

__global__ void fill_shared(int* failed_line, unsigned size) {
  auto* const bytes = gk::dynamic_shared<unsigned char>();
  for (unsigned i = threadIdx.x; i < size; i += blockDim.x)
    bytes[i] = static_cast<unsigned char>(i);
  __syncthreads();
  KERNEL_CHECK(bytes[size - 1] == static_cast<unsigned char>(size - 1));
}

int threads_run(const launch_config& config) {
  int count = 0;
  gk::launch(count_threads, config, gk::inout(count));
  return count;
}

}  // namespace

TEST_CASE("cover rounds the grid up, at compile time") {
  STATIC_CHECK(launch_config::cover(0).blocks == 0);
  STATIC_CHECK(launch_config::cover(256).blocks == 1);
  STATIC_CHECK(launch_config::cover(257).blocks == 2);
  STATIC_CHECK(launch_config::cover(257).threads == 256);
  STATIC_CHECK(launch_config::cover(100, 32).blocks == 4);
  STATIC_CHECK(launch_config::cover(INT64_MAX, 2).blocks == 1LL << 62);
  STATIC_CHECK(launch_config::cover_2d(33, 16).blocks == gk::extent3(3, 1));
  STATIC_CHECK(launch_config::cover_2d(33, 16).threads == gk::extent3(16, 16));
  STATIC_CHECK(launch_config::cover_2d(33, 17, {32, 4}).blocks == gk::extent3(2, 5));

  CHECK_REFUSED(gk::argument_error, launch_config::cover(-1), "-1", "negative");
  CHECK_REFUSED(gk::argument_error, launch_config::cover(10, 0), "at least 1", "not 0");
  CHECK_REFUSED(gk::argument_error, launch_config::cover(10, -4), "-4");
  CHECK_REFUSED(gk::argument_error, launch_config::cover_2d(4, -2), "-2");
  CHECK_REFUSED(gk::argument_error, launch_config::cover_2d(4, 4, {8, 0}), "8 x 0");
}

TEST_CASE("blocks and threads convert from integers, braces and dim3") {
  CHECK(threads_run({}) == 1);
  CHECK(threads_run({.blocks = std::size_t{4}, .threads = short{64}, .shared_bytes = 0}) == 256);
  CHECK(threads_run({.blocks = {2, 3U, 4L}, .threads = dim3(4, 2)}) == 192);
  CHECK(threads_run({.threads = {4, 4, 64}}) == 1024);
  CHECK(threads_run({.blocks = {1, 65535}}) == 65535);
}

TEST_CASE("an empty grid runs nothing") {
  CHECK(threads_run(launch_config::cover(0)) == 0);
  CHECK(threads_run(launch_config::cover_2d(5, 0)) == 0);
  CHECK(threads_run({.blocks = {1, 1, 0}}) == 0);
}

TEST_CASE("a configuration beyond the device is refused before anything runs") {
  gk::device_vector<int> count(1);
  const launch_config named{.threads = 1500};
  CHECK_REFUSED(launch_error, gk::launch(count_threads, named, count), "1500 threads", "1024",
                gk::current_device().name);
  CHECK_REFUSED(launch_error, gk::launch_async(count_threads, named, count), "1500 threads");
  CHECK_REFUSED(launch_error, gk::launch_async(count_threads, {1, 0}, count), "0 threads");
  CHECK_REFUSED(launch_error, gk::launch(count_threads, {1, -32}, count), "-32 threads");
  CHECK_REFUSED(launch_error, gk::launch(count_threads, {1, {32, 33}}, count), "32 x 33", "1024");
  CHECK_REFUSED(launch_error, gk::launch(count_threads, {1, {1, 1, 65}}, count), "x 65", "x 64");
  CHECK_REFUSED(launch_error, gk::launch(count_threads, {1, (1LL << 32) + 1}, count), "4294967297");
  CHECK_REFUSED(launch_error, gk::launch(count_threads, {(1LL << 32) + 1, 1}, count),
                "4294967297 blocks", "2147483647");
  CHECK_REFUSED(launch_error, gk::launch(count_threads, {-1, 1}, count), "-1 blocks");
  CHECK_REFUSED(launch_error, gk::launch(count_threads, {SIZE_MAX, 1}, count), "blocks");
  CHECK_REFUSED(launch_error, gk::launch(count_threads, {{1, 65536}, 1}, count), "65536", "65535");
  CHECK_REFUSED(launch_error, gk::launch(count_threads, launch_config::cover(1LL << 40), count),
                "4294967296 blocks");
  void (*const missing)(int*) = nullptr;
  CHECK_REFUSED(launch_error, gk::launch(missing, {1, 1}, count), "null");
  CHECK(count.get(0) == 0);
}

TEST_CASE("dynamic shared memory may be as large as the device allows") {
  const std::size_t most = gk::current_device().max_shared_bytes;
  for (const std::size_t size : std::vector<std::size_t>{1, 49'152, 49'153, 98'304, most, 100}) {
    if (size <= most) CHECK(test::failed_line(fill_shared, {2, 128, size}, size) == 0);
  }
  CHECK_REFUSED(launch_error, gk::launch(fill_shared, {1, 1, most + 1}, nullptr, 1),
                std::to_string(most + 1), std::to_string(most));
  CHECK_REFUSED(launch_error, gk::launch(fill_shared, {1, 1, -1}, nullptr, 1), "-1 bytes");
  CHECK_REFUSED(launch_error, gk::launch(fill_shared, {1, 1, 1LL << 32}, nullptr, 1), "4294967296");
}

TEST_CASE("resident fills the device once") {
  const launch_config config = launch_config::resident(add_indices);
  CHECK(config.threads == 256);
  CHECK(config.blocks.x >= gk::current_device().multiprocessors);
  CHECK(config.blocks.x % gk::current_device().multiprocessors == 0);
  std::size_t total = 0;
  gk::launch(add_indices, config, 100'000, gk::inout(total));
  CHECK(total == 4'999'950'000);
  CHECK(launch_config::resident(fill_shared, 64, 60'000).shared_bytes == 60'000);
  CHECK_REFUSED(launch_error, launch_config::resident(add_indices, 2000), "2000", "1024");
}

#if GPUKIT_CUDA
namespace {

__global__ void __launch_bounds__(64) bounded(int* count) { atomicAdd(count, 1); }

// The volatile accesses keep all 100 values in registers at once.
__global__ void needs_many_registers(volatile float* values) {
  float held[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) held[i] = values[i];
#pragma unroll
  for (int i = 0; i < 100; ++i) values[i] = held[99 - i];
}

__global__ void has_static_shared(int* out) {
  __shared__ int values[1024];
  values[threadIdx.x] = *out;
  __syncthreads();
  *out = values[blockDim.x - 1] + 1;
}

void not_a_kernel() {}

}  // namespace

TEST_CASE("a configuration beyond the kernel is refused") {
  gk::device_vector<int> count(1);
  gk::device_vector<float> values(100);
  CHECK_REFUSED(launch_error, gk::launch(bounded, {1, 65}, count), "65 threads", "at most 64");
  CHECK_REFUSED(launch_error, gk::launch(needs_many_registers, {1, 1024}, values), "1024 threads",
                "registers");
  CHECK_REFUSED(launch_error, gk::launch(not_a_kernel, {1, 1}), "__global__");
  CHECK(count.get(0) == 0);
}

TEST_CASE("a kernel's own shared variables count toward the limit") {
  const std::size_t most = gk::current_device().max_shared_bytes;
  gk::device_vector<int> runs(1);
  gk::launch(has_static_shared, {1, 1, 49'152}, runs);
  gk::launch(has_static_shared, {1, 1, most - 4096}, runs);
  CHECK_REFUSED(launch_error, gk::launch(has_static_shared, {1, 1, most}, runs), "take 4096");
  CHECK(runs.get(0) == 2);
}
#endif
