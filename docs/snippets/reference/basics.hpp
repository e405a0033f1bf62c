// Calls that the comments on memory, launches, streams and measuring show.
#pragma once

#include "../expect.hpp"

namespace basics {

static __global__ void reverse_block(float* x) {
  float* tile = gk::dynamic_shared<float>();
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

static __global__ void multiply_by_warp_total(const float* x, float* product) {
  const float total = gk::warp_reduce(x[threadIdx.x], std::plus<>{});
  if (threadIdx.x == 0) gk::atomic_apply(product, total, std::multiplies<>{});
}

inline void values() {
  gk::complex<float> z(3, 4);
  float length = gk::abs(z);  // 5
  expect(std::abs(length - 5) < 1e-5f);

  gk::half h = 2049;  // rounds to 2048
  expect(static_cast<float>(h) == 2048);

  gk::tuple<int, float> pair(1, 2.5f);
  auto [count, weight] = pair;
  expect(count == 1 && weight == 2.5f);

  gk::random::engine engine(/*seed=*/1);
  float u = engine.uniform();  // in [0, 1)
  expect(u >= 0 && u < 1);
}

inline void containers() {
  gk::device_vector<float> x{1, 2, 3};
  x.set(0, 5);
  float last = x.get(2);                 // 3
  std::vector<float> all = x.to_host();  // {5, 2, 3}
  expect(last == 3 && all == std::vector<float>{5, 2, 3});

  std::vector<float> host{7, 8};
  gk::copy(host, x.subspan(1, 2));  // into elements 1 and 2
  expect_elements(x, {5, 7, 8});

  gk::device_span<float> tail = x.subspan(1, 2);  // elements 1 and 2, not a copy
  expect_elements(tail, {7, 8});

  gk::managed_buffer<float> managed(3);
  managed[0] = 4;        // on the host
  gk::copy(managed, x);  // as a device array
  expect_elements(x, {4, 0, 0});

  gk::pinned_buffer<float> pinned{1, 2, 3};
  gk::copy_async(pinned, x);
  gk::synchronize();  // the host may now change `pinned`
  expect_elements(x, {1, 2, 3});
}

inline void views() {
  gk::device_matrix<float> m{{1, 2, 3}, {4, 5, 6}};
  gk::strided_span<float> column = m.col(1);  // {2, 5}
  expect_elements(column, {2, 5});

  gk::matrix_view<float> corner = m.block(0, 1, 2, 2);  // 2 x 2, from row 0 and column 1
  expect_elements(corner, {2, 3, 5, 6});

  gk::device_vector<float> flat{1, 2, 3, 4, 5, 6};
  auto wide = gk::as_matrix(flat, 2, 3);  // [[1, 2, 3], [4, 5, 6]]
  auto tall = gk::transpose(wide);        // [[1, 4], [2, 5], [3, 6]]
  expect(wide.rows() == 2 && tall.rows() == 3);
  expect_elements(tall, {1, 4, 2, 5, 3, 6});
}

inline void devices_and_memory() {
  for (const gk::device_info& device : gk::devices()) {
    const gk::device_scope scope(device);
    gk::trim_memory();  // on each device in turn
  }

  const std::size_t previous = gk::set_memory_limit(1 << 30);  // 1 GiB
  expect(gk::set_memory_limit(previous) == 1 << 30);

  const gk::device_vector<float> x(100);
  std::size_t in_use = gk::memory_stats().live_bytes;
  expect(in_use >= x.size() * sizeof(float));
}

inline void streams() {
  const gk::pinned_buffer<float> pinned{1, 2, 3};
  gk::device_vector<float> x(3);
  gk::stream side;
  const gk::stream_scope scope(side);
  gk::copy_async(pinned, x);
  side.synchronize();
  expect_elements(x, {1, 2, 3});

  gk::event mark;
  mark.record();       // after what the current stream has queued
  mark.synchronize();  // waits for that work only
  expect(mark.done());
}

inline void launches() {
  gk::device_vector<float> x{1, 2, 3};
  gk::launch_config config{.blocks = 1, .threads = 3, .shared_bytes = 3 * sizeof(float)};
  gk::launch_async(reverse_block, config, x);
  gk::synchronize();  // throws if the kernel failed
  expect_elements(x, {3, 2, 1});

  float product = 2;
  gk::launch(multiply_by_warp_total, {.blocks = 1, .threads = 3}, x, gk::inout(product));
  expect(product == 12);

  gk::timer timer;
  gk::launch_async(reverse_block, config, x);
  double elapsed = timer.milliseconds();  // waits for the kernel
  expect(elapsed >= 0);
}

}  // namespace basics

inline void basics_in_comments() {
  basics::values();
  basics::containers();
  basics::views();
  basics::devices_and_memory();
  basics::streams();
  basics::launches();
}
