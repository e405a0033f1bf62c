/// \file
/// The sinks that make the scatter kernel count elements into bins.
#pragma once

#include <gpukit/algorithm/scatter/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/kernel/even_steps.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

struct binning {
  double low, high;
  double per_unit;  ///< The bins in one unit of the elements.
  even_steps edge;
  std::size_t bins;
  std::uint64_t* counts;

  /// Sets `bin`, or is false if `x` is in none. Rounding can carry `x` across the nearest edge, so
  /// it is compared with that edge itself.
  __device__ GPUKIT_INLINE bool find(double x, std::size_t& bin) const {
    if (!(x >= low && x < high)) return false;  // NOLINT(readability-simplify-boolean-expr): NaN
    const double nearest = std::rint((x - low) * per_unit);
    const bool is_below = nearest > 0 && x < edge(nearest);
    bin = smaller(static_cast<std::size_t>(is_below ? nearest - 1 : nearest), bins - 1);
    return true;
  }
};

struct bin_sink {
  using cell_type = unsigned;
  static constexpr bool sums_runs = true;
  binning scale;
  std::size_t slots;

  template <class X>
  __device__ GPUKIT_INLINE bool locate(const X& x, std::size_t& slot, unsigned& amount) const {
    amount = 1;
    return scale.find(static_cast<double>(x), slot);
  }
  __device__ void add(std::size_t slot, unsigned amount) const {
    atomic_add(scale.counts + slot, amount);
  }
};

/// Counts each of a byte's 256 values, and bins only the counts. Every lane has its own copy of
/// them, so two lanes of a warp never add to one cell.
template <class Byte>
struct byte_sink {
  using cell_type = unsigned;
  static constexpr bool sums_runs = false;
  static constexpr std::size_t slots = 256;
  static_assert(slots * 32 * sizeof(cell_type) <= scatter_shared_bytes);
  binning scale;

  __device__ GPUKIT_INLINE bool locate(Byte x, std::size_t& slot, unsigned& amount) const {
    slot = static_cast<unsigned char>(x);
    amount = 1;
    return true;
  }
  __device__ void add(std::size_t slot, unsigned amount) const {
    std::size_t bin = 0;
    if (scale.find(static_cast<Byte>(slot), bin)) atomic_add(scale.counts + bin, amount);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
