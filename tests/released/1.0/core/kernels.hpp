// launch, its configurations and arguments, and what gpukit offers inside a kernel.
#pragma once

#include <functional>

#include "../expect.hpp"

namespace released {

static __global__ void add_one(std::size_t size, const float* from, float* to) {
  for (const std::size_t i : gk::grid_stride(size)) to[i] = from[i] + 1;
}

static __global__ void add_views(gk::device_span<float> to, gk::strided_span<const float> column,
                                 gk::matrix_view<const float> matrix) {
  const std::size_t i = gk::global_index();
  GPUKIT_ASSERT(to.size() == column.size());
  if (i < to.size()) to[i] = column[i] + matrix(i, 1);
}

static __global__ void gpukit_atomics(int* failed_line) {
  int* const cell = gk::dynamic_shared<int>(16);
  EXPECT_IN_KERNEL(cell == gk::dynamic_shared<int>() + 4);
  *cell = 1;
  EXPECT_IN_KERNEL(gk::atomic_add(cell, 5) == 1 && gk::atomic_sub(cell, 2) == 6);
  EXPECT_IN_KERNEL(gk::atomic_exchange(cell, 7) == 4 && gk::atomic_cas(cell, 7, 9) == 7);
  EXPECT_IN_KERNEL(gk::atomic_min(cell, 3) == 9 && gk::atomic_max(cell, 6) == 3);
  EXPECT_IN_KERNEL(gk::atomic_and(cell, 3) == 6 && gk::atomic_or(cell, 4) == 2);
  EXPECT_IN_KERNEL(gk::atomic_xor(cell, 3) == 6);
  EXPECT_IN_KERNEL(gk::atomic_apply(cell, 2, std::multiplies<>{}) == 5 && *cell == 10);
}

static __global__ void gpukit_collectives(int* failed_line) {
  EXPECT_IN_KERNEL(gk::warp_reduce(1, std::plus<>{}) == 32);
  EXPECT_IN_KERNEL(gk::block_reduce(1, std::plus<>{}) == 64);
}

inline void use_configurations() {
  using config = gk::launch_config;
  const config exact{.blocks = 4, .threads = {8, 2}, .shared_bytes = 16};
  expect(exact.blocks.x == 4 && exact.threads.y == 2 && exact.shared_bytes == 16);
  expect(config::cover(257).blocks.x == 2 && config::cover(257, 64).blocks.x == 5);
  expect(config::cover_2d(17, 33).blocks == gk::extent3(2, 3));
  expect(config::cover_2d(17, 33, {8, 8}).blocks == gk::extent3(3, 5));
  expect(config::resident(add_one).threads.x == 256);
  expect(config::resident(add_one, 64, 16).shared_bytes == 16);
  expect_throw<gk::launch_error>([] { expect_kernel(gpukit_collectives, {.threads = 1500}); });
}

inline void use_arguments() {
  const gk::launch_config one;
  std::vector<float> from{1, 2}, to(2);
  gk::launch(add_one, one, 2, from, to);
  expect(to[1] == 3);
  gk::launch(add_one, {.blocks = 1, .threads = 2}, 2, gk::in(to), gk::out(from));
  expect(from[1] == 4);
  gk::launch(add_one, one, 2, gk::in(from.data(), 2), gk::out(to.data(), 2));
  expect(to[1] == 5);
  gk::launch(add_one, one, 1, gk::inout(to[1]), gk::inout(from.data(), 2));
  expect(from[0] == 6 && from[1] == 4);

  gk::device_vector<float> x(2);
  gk::launch_async(add_one, one, 2, x, x.data());
  gk::launch_async(add_one, {1, 2}, 2, gk::unchecked(x.data()), x);
  expect_elements(x, {2, 2});
  const gk::device_matrix<float> m{{1, 2}, {3, 4}};
  gk::launch(add_views, gk::launch_config::cover(2), x, m.col(0), m);
  expect_elements(x, {3, 7});
}

inline void use_random_engine() {
  using engine = gk::random::engine;
  static_assert(std::same_as<engine::result_type, std::uint32_t>);
  static_assert(engine::min() == 0 && engine::max() == 0xffffffff);
  engine stepped(1), skipped(1, 0);
  const engine::result_type first = stepped();
  skipped.discard(1);
  expect(stepped() == skipped() && first != engine(1, 1)());
  expect(stepped.uniform() < 1 && stepped.uniform<double>() >= 0);
  expect(std::isfinite(stepped.normal()) && std::isfinite(stepped.normal<double>()));
}

inline void use_kernels() {
  use_configurations();
  use_arguments();
  use_random_engine();
  expect_kernel(gpukit_atomics, {.shared_bytes = 32});
  expect_kernel(gpukit_collectives, {.threads = 64});
  expect_throw<gk::argument_error>([] { GPUKIT_ASSERT(gk::devices().empty()); });
}

}  // namespace released
