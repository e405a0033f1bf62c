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

  static divider by(std::size_t cols) { return {cols, cols == 0 ? 0 : UINT64_MAX / cols}; }

  /// An index is below 2^63, so the estimate of the row is at most 1 too low.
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

  /// In 32 bits it takes three multiplications and no correction, but `cols` must be at least 2.
  __device__ GPUKIT_INLINE unsigned divide(unsigned& index) const {
    const std::uint64_t above = reciprocal + 1;
    const std::uint64_t low = std::uint64_t{index} * static_cast<unsigned>(above) >> 32;
    const auto row = static_cast<unsigned>((std::uint64_t{index} * (above >> 32) + low) >> 32);
    const unsigned col = index - row * static_cast<unsigned>(cols);
    index = row;
    return col;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
