/// \file
/// Counting elements into evenly spaced bins.
#pragma once

#include <gpukit/algorithm/scatter/bins.hpp>
#include <gpukit/algorithm/scatter/kernel.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI {

/// How many elements fall in each of `bins` equal parts of [`low`, `high`).
///
/// Elements are compared as `double`, and bin k starts at `low + k * (high - low) / bins`. Elements
/// outside the range, and NaN, are left out. It waits as reduce_into() does. Throws argument_error
/// unless there is a bin, and `low` and `high` are finite and in order.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 7, 10};
/// auto counts = gk::histogram(x, 2, 0, 10);  // {2, 1}
/// ```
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
  const detail::binning scale{low, high, 1 / width, {low, high, count}, count, counts.data()};
  const auto sink_at = [&](const detail::region* /*places*/) {
    if constexpr (sizeof(element) == 1) {
      return detail::byte_sink<element>{scale};
    } else {
      return detail::bin_sink{scale, count};
    }
  };
  detail::run_scatter(node, size, {}, sink_at, caller);
  return counts;
}

}  // namespace gpukit::inline GPUKIT_ABI
