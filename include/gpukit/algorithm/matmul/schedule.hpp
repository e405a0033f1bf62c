/// \file
/// Estimates how long a kernel would take over a product, and how best to share out its k.
#pragma once

#include <gpukit/algorithm/matmul/plan.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// What a plan must keep to.
struct matmul_limits {
  std::size_t packed_bytes = max_packed_bytes;
  std::size_t partial_bytes = max_partial_bytes;
  /// The next three are for tests and tuning. If given, they win over the estimates.
  matmul_kernel kernel = matmul_kernel::none;
  unsigned tile_cols = 0;
  unsigned k_parts = 0;
};

/// Change it only while no call is running.
GPUKIT_SHARED_STATE inline constinit matmul_limits limits_of_matmul;

/// One kernel with one tile, as the estimate sees it.
struct kernel_profile {
  matmul_kernel kernel;
  unsigned rows, cols, depth;
  unsigned resident_blocks;  ///< The blocks that fit on a multiprocessor.
  double rate;               ///< A full multiprocessor's multiply-adds in a nanosecond.
  double step_latency;       ///< The fewest nanoseconds for `depth` steps of k.
  double tile_overhead;      ///< Nanoseconds to start and store a tile.
};

struct product_size {
  std::size_t rows, cols, k;
  std::size_t sum_bytes;
};

struct schedule {
  std::size_t part_depth = 1;
  unsigned parts = 1;
  std::size_t partial_bytes = 0;
  double nanoseconds = 0;
};

inline schedule schedule_in_parts(const kernel_profile& profile, const product_size& size,
                                  std::size_t multiprocessors, std::size_t wanted_parts) {
  const auto all_steps = larger<std::size_t>(divide_up(size.k, profile.depth), 1);
  const std::size_t steps = divide_up(all_steps, wanted_parts);
  const std::size_t parts = divide_up(all_steps, steps);
  const std::size_t tiles = divide_up(size.rows, profile.rows) * divide_up(size.cols, profile.cols);
  const std::size_t turns = divide_up(tiles * parts, multiprocessors);
  const auto waves = static_cast<double>(divide_up(turns, profile.resident_blocks));
  const double step = profile.rows * profile.cols * profile.depth / profile.rate;
  const double busy = larger(static_cast<double>(turns) * step, waves * profile.step_latency);
  const std::size_t partial_bytes = parts == 1 ? 0 : parts * size.rows * size.cols * size.sum_bytes;
  const double merging = parts == 1 ? 0
                                    : launch_nanoseconds +
                                          merge_part_nanoseconds * static_cast<double>(parts) +
                                          streaming_nanoseconds(2 * partial_bytes);
  return {steps * profile.depth, static_cast<unsigned>(parts), partial_bytes,
          static_cast<double>(steps) * busy + waves * profile.tile_overhead + merging};
}

/// Tries k whole, and in the numbers of parts that would just fill the device a few times over.
inline schedule best_schedule(const kernel_profile& profile, const product_size& size,
                              std::size_t multiprocessors, const matmul_limits& limits) {
  const std::size_t most_parts = limits.partial_bytes / size.sum_bytes / size.rows / size.cols;
  const auto in_parts = [&](std::size_t parts) {
    return schedule_in_parts(profile, size, multiprocessors,
                             larger<std::size_t>(smaller(parts, most_parts), 1));
  };
  if (limits.k_parts != 0) return in_parts(limits.k_parts);
  const std::size_t tiles = divide_up(size.rows, profile.rows) * divide_up(size.cols, profile.cols);
  schedule best = in_parts(1);
  for (const std::size_t quarters : {1U, 2U, 4U, 8U, 12U, 16U}) {
    const std::size_t parts = quarters * multiprocessors / 4 / tiles;
    if (parts < 2) continue;
    if (const schedule other = in_parts(parts); other.nanoseconds < best.nanoseconds) best = other;
  }
  return best;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
