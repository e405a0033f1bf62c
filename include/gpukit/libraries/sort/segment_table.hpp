/// \file
/// The offsets of segments as a kernel sees them, and the step that checks them.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/integer.hpp>
#include <gpukit/kernel/atomic.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::sorting {

/// A segment that is longer than this is folded in pieces of this length, by a warp each.
inline constexpr std::size_t piece_length = 4096;

/// Segments as a table of lines, with the members that lines.hpp describes.
struct segment_table {
  const std::size_t* offsets;  ///< There are `count + 1`.
  std::size_t count;

  [[nodiscard]] __device__ std::size_t begin(std::size_t segment) const { return offsets[segment]; }
  [[nodiscard]] __device__ std::size_t end(std::size_t segment) const {
    return offsets[segment + 1];
  }

  /// The segment that has element `i`.
  [[nodiscard]] __device__ std::size_t line_of(std::size_t i) const {
    std::size_t low = 0;
    for (std::size_t high = count; high - low > 1;) {
      const std::size_t middle = low + (high - low) / 2;
      if (offsets[middle] <= i) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  [[nodiscard]] __device__ static std::size_t place_of(std::size_t position) { return position; }
  [[nodiscard]] __device__ static std::size_t index_in_line(std::size_t i) { return i; }
};

/// Each member is the first index of its kind, or `none`.
struct offset_findings {
  static constexpr std::uint64_t none = UINT64_MAX;
  std::uint64_t falling_offset, empty_segment, long_segment;
};

/// Copies offset `i`, and looks at the segment that ends there.
template <class Reader>
struct check_offset {
  Reader given;
  std::size_t* offsets;
  std::size_t* counts;
  offset_findings* found;

  __device__ void operator()(std::size_t i) const {
    const auto end = given[i];
    offsets[i] = static_cast<std::size_t>(end);
    if (i == 0) return;
    const auto begin = given[i - 1];
    const std::size_t length = static_cast<std::size_t>(end) - static_cast<std::size_t>(begin);
    counts[i - 1] = length;
    if (end < begin) note(&found->falling_offset, i);
    if (length == 0) note(&found->empty_segment, i - 1);
    if (length > piece_length) note(&found->long_segment, i - 1);
  }

  /// Looking first spares most threads an atomic operation on one address.
  __device__ static void note(std::uint64_t* first, std::uint64_t index) {
    if (index < backend::observe(first)) atomic_min(first, index);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::sorting
