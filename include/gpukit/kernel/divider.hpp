/// \file
/// Splits a flat index into a row and a column without a division.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/index.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

struct divider {
  std::size_t cols;
  std::uint64_t reciprocal;  ///< (2^64 - 1) / cols, rounded down.
  unsigned factor, shift;    ///< For small indices: 2^(32 + shift) / cols, rounded up.

  /// Indices below this count as small, and can use the 32-bit divide().
  static constexpr std::size_t small_limit = std::size_t{1} << 31;

  static divider by(std::size_t cols) {
    divider made{cols, cols == 0 ? 0 : UINT64_MAX / cols, 0, 0};
    if (cols >= 2 && cols <= small_limit) {
      made.shift = static_cast<unsigned>(63 - __builtin_clzll(cols - 1));
      made.factor = static_cast<unsigned>(made.reciprocal >> (32 - made.shift)) + 1;
    }
    return made;
  }

  /// The row and column of `index`. It is below 2^63, so the estimated row is at most 1 too low.
  [[nodiscard]] __device__ GPUKIT_INLINE row_and_col split(std::size_t index) const {
    const std::size_t row = __umul64hi(index, reciprocal);
    const std::size_t col = index - row * cols;
    return col < cols ? row_and_col{row, col} : row_and_col{row + 1, col - cols};
  }

  /// Replaces `index` by its row, and returns its column.
  __device__ GPUKIT_INLINE std::size_t divide(std::size_t& index) const {
    const row_and_col at = split(index);
    index = at.row;
    return at.col;
  }

  /// divide() for a small index, in one multiplication. `cols` must be from 2 to `small_limit`.
  __device__ GPUKIT_INLINE unsigned divide(unsigned& index) const {
    const unsigned row = __umulhi(index, factor) >> shift;
    const unsigned col = index - row * static_cast<unsigned>(cols);
    index = row;
    return col;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
