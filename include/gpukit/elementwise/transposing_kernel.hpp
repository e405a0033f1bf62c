/// \file
/// The assignment kernel for operands of which some lie in memory by rows and some by columns.
///
/// A block takes a nearly square tile, and a warp 4 rows of 8 columns. Every access then uses most
/// of each 32-byte sector, and the L1 cache serves the rest, whatever the expression is.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A tile has 2^11 elements: 8 for each of 256 threads.
struct transposing_tile {
  static constexpr unsigned bits = 11;
  static constexpr unsigned threads = 256;
  static constexpr unsigned each = (1U << bits) / threads;

  std::size_t rows, cols;
  unsigned tiles_across;
  unsigned col_bits;       ///< The tile is 2^this wide.
  unsigned lane_col_bits;  ///< A warp's patch is 2^this wide,
  unsigned lane_row_bits;  ///< and 2^this high.

  static transposing_tile over(const shape& dims) {
    const auto bits_for = [](std::size_t count, unsigned most) {
      unsigned needed = 0;
      while (needed < most && std::size_t{1} << needed < count) ++needed;
      return needed;
    };
    const unsigned across = bits_for(dims.cols(), bits - bits_for(dims.rows(), 5));
    const unsigned patch = smaller(across, 3U);
    return {dims.rows(),
            dims.cols(),
            static_cast<unsigned>(divide_up(dims.cols(), std::size_t{1} << across)),
            across,
            patch,
            smaller(5 - patch, bits - across)};
  }

  [[nodiscard]] std::size_t blocks() const {
    return divide_up(rows, std::size_t{1} << (bits - col_bits)) *
           divide_up(cols, std::size_t{1} << col_bits);
  }

  /// From the lowest, the bits of `slot` give the column and row within a patch, and then the
  /// patch's column and row within the tile.
  [[nodiscard]] __device__ GPUKIT_INLINE row_and_col place(unsigned slot) const {
    const auto next_bits = [&slot](unsigned count) {
      const unsigned low_bits = slot & ((1U << count) - 1);
      slot >>= count;
      return low_bits;
    };
    const unsigned low_col = next_bits(lane_col_bits);
    const unsigned low_row = next_bits(lane_row_bits);
    const unsigned high_col = next_bits(col_bits - lane_col_bits);
    return {slot << lane_row_bits | low_row, high_col << lane_col_bits | low_col};
  }
};

template <class Layout, class Reader>
__global__ void __launch_bounds__(transposing_tile::threads)
    transposing_kernel(const Layout out, const Reader in, const transposing_tile tile) {
  constexpr unsigned each = transposing_tile::each;
  const row_and_col own = tile.place(threadIdx.x);
  const std::size_t top = std::size_t{blockIdx.x / tile.tiles_across}
                          << (transposing_tile::bits - tile.col_bits);
  const std::size_t left = std::size_t{blockIdx.x % tile.tiles_across} << tile.col_bits;
  const std::size_t row = top + own.row;
  const std::size_t col = left + own.col;
  const std::size_t first = row * tile.cols + col;
  const row_and_col last = tile.place((each - 1) * transposing_tile::threads);
  const auto index = [&](unsigned k) {
    const row_and_col step = tile.place(k * transposing_tile::threads);
    return first + (step.row * tile.cols + step.col);
  };
  if (row + last.row < tile.rows && col + last.col < tile.cols) {
    pack<typename Reader::value_type, each> values;
    GPUKIT_UNROLL for (unsigned k = 0; k < each; ++k)
      values[k] = in[index(k)];
    GPUKIT_UNROLL for (unsigned k = 0; k < each; ++k)
      *out.address(index(k)) = values[k];
    return;
  }
  GPUKIT_NO_UNROLL for (unsigned k = 0; k < each; ++k) {
    const row_and_col step = tile.place(k * transposing_tile::threads);
    if (row + step.row < tile.rows && col + step.col < tile.cols)
      *out.address(index(k)) = in[index(k)];
  }
}

template <class Layout, class Reader>
void enqueue_transposing(const operation& call, const Layout& out, const Reader& in,
                         const shape& dims) {
  const transposing_tile tile = transposing_tile::over(dims);
  enqueue(call, transposing_kernel<Layout, Reader>, tile.blocks(), transposing_tile::threads, out,
          in, tile);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
