/// \file
/// The tiles of the generic matmul kernel, and the costs by which a kernel is chosen. Times are an
/// H100's: on another device only their ratios matter.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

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
  /// Fewer sums a thread mean more reads of shared memory for each product.
  static constexpr double speed = ThreadRows >= 8 ? 1 : 0.7;
  static_assert(threads_down % 4 == 0 && threads_across % 8 == 0, "a warp covers 4 x 8 threads");
};

inline constexpr std::size_t max_matmul_element_bytes = 256;

template <class Problem>
inline constexpr std::size_t matmul_element_bytes =
    larger(larger(sizeof(typename Problem::a_value), sizeof(typename Problem::b_value)),
           sizeof(typename Problem::sum));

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

template <class Problem>
using large_matmul_tile = decltype(choose_matmul_tile<matmul_element_bytes<Problem>>());

/// For results that large tiles would mostly overhang, or leave much of the device idle.
template <class Problem, std::size_t Bytes = matmul_element_bytes<Problem>>
using small_matmul_tile =
    std::conditional_t<(Bytes <= 8), matmul_tile<64, 64, 16, 4, 4, (Bytes <= 4 ? 4 : 2), 2>,
                       large_matmul_tile<Problem>>;

/// Blocks go down this many rows before they go across, so that those that run together share rows
/// of A and columns of B in the L2 cache.
inline constexpr unsigned matmul_band_rows = 2048;

/// The most scratch for repacked operands. Larger ones are repacked a panel at a time.
inline constexpr std::size_t max_packed_bytes = std::size_t{1} << 30;

/// The most scratch for the sums of the parts of k.
inline constexpr std::size_t max_partial_bytes = std::size_t{64} << 20;

/// What one more kernel adds to a call.
inline constexpr double launch_nanoseconds = 3000;
inline constexpr double merge_part_nanoseconds = 80;
inline constexpr double generic_step_nanoseconds = 850;
inline constexpr double generic_tile_nanoseconds = 3000;

constexpr double streaming_nanoseconds(std::size_t bytes) {
  return static_cast<double>(bytes) / 2500;
}

/// A multiprocessor's multiply-adds in a nanosecond, with the generic kernel's large tile.
template <class Sum>
constexpr double generic_rate() {
  if (std::is_same_v<Sum, float>) return 182;
  return sizeof(Sum) <= 4 ? 114 : 736.0 / sizeof(Sum);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
