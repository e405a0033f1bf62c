// timer, time, benchmark, compare and tune.
#pragma once

#include "../expect.hpp"

namespace released {

static __global__ void clear_cells(gk::device_span<float> x) {
  for (const std::size_t i : gk::grid_stride(x.size())) x[i] = 0;
}

inline void use_timing() {
  gk::timer timer;
  timer.restart();
  expect(timer.seconds() >= 0 && timer.milliseconds() >= 0);

  const gk::timing timing = gk::time([] { const gk::device_vector<float> x(256); });
  expect(timing.allocations == 1 && timing.allocated_bytes == 1024);
  expect(near(timing.milliseconds(), 1000 * timing.seconds) && prints(timing));

  const auto work = [] { gk::synchronize(); };
  const gk::benchmark_result result =
      gk::benchmark(work, gk::benchmark_options{.warm_up = 0, .repeats = 3, .seconds = 0.01});
  expect(result.runs == 3 && result.fastest <= result.median && result.median <= result.slowest);
  expect(result.spread >= 0 && prints(result));
  static_assert(requires { gk::benchmark(work); });
}

inline void use_comparing() {
  const auto host = [] { return std::vector<float>{1, 2}; };
  const auto device = [] { return gk::device_vector<float>{1, 3}; };
  const gk::compare_tolerance tolerance{.relative = 0, .absolute = 0.5};
  const gk::comparison c = gk::compare(host, device, tolerance, {.repeats = 1});
  const gk::agreement& found = c.results;
  expect(!c && found.size == 2 && found.mismatches == 1 && found.first_index == 1);
  expect(found.shared_nans == 0 && found.largest_difference == 1 && !found.difference.empty());
  expect(found.tolerance.absolute == 0.5 && gk::default_tolerance<float>().relative > 0);

  const gk::comparison loose = gk::compare(host, device, 0.9, {.repeats = 1});
  expect(loose && loose.cpu.runs == 1 && loose.gpu.runs == 1 && prints(loose));
  expect(loose.copy_seconds >= 0 && loose.kernel_seconds >= 0 && loose.copied_bytes == 8);
  expect(loose.emulated == (GPUKIT_CUDA == 0));
  static_assert(requires {
    gk::compare(host, device);
    gk::compare(host, device, tolerance);
    gk::compare(host, device, 0.9);
    { c.speed_up() } -> std::same_as<double>;
    { c.speed_up_without_copies() } -> std::same_as<double>;
  });
}

inline void use_tuning() {
  gk::device_vector<float> x(64);
  const gk::tuning tuning = gk::tune(clear_cells, x.size(), {32, 2048}, x);
  const gk::tuning_row& row = tuning.rows.at(0);
  expect(row.config.threads.x == 32 && row.time.runs > 0 && row.skipped.empty());
  expect(tuning.best.threads.x == 32 && tuning.best_time.runs > 0 && prints(tuning));
  static_assert(requires(std::vector<gk::launch_config> configs) {
    gk::tune(clear_cells, x.size(), x);
    gk::tune(clear_cells, configs, x);
  });
}

inline void use_measuring() {
  use_timing();
  use_comparing();
  use_tuning();
}

}  // namespace released
