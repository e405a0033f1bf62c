/// \file
/// Counting elements into evenly spaced bins.
#pragma once

#include <gpukit/algorithm/scatter/kernel.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

struct binning {
  double low, high, width, per_unit;
  std::size_t bins;
  std::uint64_t* counts;

  [[nodiscard]] __device__ GPUKIT_INLINE double edge(double bin) const {
    return std::fma(bin, width, low);
  }

  /// The estimate can be off by one near an edge, so the edges themselves decide.
  __device__ GPUKIT_INLINE bool find(double x, std::size_t& bin) const {
    if (!(x >= low && x < high)) return false;  // NOLINT(readability-simplify-boolean-expr): NaN
    double guess = std::floor((x - low) * per_unit);
    if (x < edge(guess)) {
      guess -= 1;
    } else if (x >= edge(guess + 1)) {
      guess += 1;
    }
    bin = smaller(static_cast<std::size_t>(guess), bins - 1);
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
/// them, so no data makes two collide.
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

}  // namespace detail

/// How many elements fall in each of `bins` equal parts of [`low`, `high`).
///
/// Elements are compared as `double`, and bin k starts at `low + k * ((high - low) / bins)`.
/// Others, NaN among them, are left out. It waits as reduce_into() does. Throws argument_error
/// unless there is a bin, and `low` and `high` are finite and in order.
template <detail::array In>
[[nodiscard]] device_vector<std::uint64_t> histogram(
    const In& in, any_size bins, double low, double high,
    source_location caller = source_location::current()) {
  GPUKIT_TRACE("histogram");
  using element = detail::value_of<In>;
  static_assert(detail::plain_number<element>, "gpukit: histogram needs integer or real elements");
  const std::size_t count = bins.checked("bin count", caller);
  const double width = (high - low) / static_cast<double>(count);
  if (!std::isnormal(width) || width < 0) {
    detail::refuse(caller,
                   {"a histogram needs at least 1 bin and a finite range with low below high, not ",
                    count, " bins over [", low, ", ", high, ")"});
  }
  const auto node = detail::node_of(in);
  const std::size_t size = node.dims(caller).size();
  device_vector<std::uint64_t> counts(count, caller);
  if (size == 0) return counts;
  detail::operation call(caller);
  if (node.runs_user_code) call.require_wait();
  const detail::binning scale{low, high, width, 1 / width, count, counts.data()};
  if constexpr (sizeof(element) == 1) {
    detail::enqueue_scatter(call, node, size, detail::byte_sink<element>{scale});
  } else {
    detail::enqueue_scatter(call, node, size, detail::bin_sink{scale, count});
  }
  call.finish();
  return counts;
}

}  // namespace gpukit::inline GPUKIT_ABI
