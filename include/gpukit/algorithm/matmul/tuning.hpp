/// \file
/// The tile sizes of the generic matmul kernel.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A block makes `Rows` x `Cols` of C, `Depth` steps of k at a time. Each thread holds `ThreadRows`
/// x `ThreadCols` sums, as squares of `Group` x `Group` that are spread evenly over the tile.
template <unsigned Rows, unsigned Cols, unsigned Depth, unsigned ThreadRows, unsigned ThreadCols,
          unsigned Group, unsigned ResidentBlocks>
struct matmul_tile {
  static constexpr unsigned rows = Rows;
  static constexpr unsigned cols = Cols;
  static constexpr unsigned depth = Depth;
  static constexpr unsigned thread_rows = ThreadRows;
  static constexpr unsigned thread_cols = ThreadCols;
  static constexpr unsigned group = Group;
  static constexpr unsigned resident_blocks = ResidentBlocks;
  static constexpr unsigned threads_down = Rows / ThreadRows;
  static constexpr unsigned threads_across = Cols / ThreadCols;
  static constexpr unsigned threads = threads_down * threads_across;
  static_assert(threads_down % 4 == 0 && threads_across % 8 == 0, "a warp covers 4 x 8 threads");
};

inline constexpr std::size_t max_matmul_element_bytes = 256;

/// `Bytes` is the size of the largest of the operands' elements and the sum. Larger ones get
/// smaller tiles, to stay within the registers and 48 KiB of shared memory. For `float` at 4096 on
/// an H100, a depth of 16 was 5% slower, and 16 x 8 sums a thread 3% slower.
template <std::size_t Bytes>
constexpr auto choose_matmul_tile() {
  if constexpr (Bytes <= 4) {
    return matmul_tile<128, 128, 8, 8, 8, 4, 2>{};
  } else if constexpr (Bytes <= 8) {
    return matmul_tile<128, 128, 8, 8, 8, 2, 1>{};
  } else if constexpr (Bytes <= 16) {
    return matmul_tile<64, 64, 8, 4, 4, 1, 1>{};
  } else if constexpr (Bytes <= 40) {
    return matmul_tile<32, 32, 8, 2, 2, 1, 1>{};
  } else {
    return matmul_tile<8, 8, 4, 2, 1, 1, 1>{};
  }
}

/// Blocks go down this many tiles before they go across, so that those that run together share rows
/// of A and columns of B in the L2 cache.
inline constexpr unsigned matmul_band_tiles = 16;

}  // namespace gpukit::inline GPUKIT_ABI::detail
