/// \file
/// The tiles of the generic matmul kernels, and the costs by which a kernel is chosen.
///
/// Costs are in clocks. They are a least-squares fit of schedule.hpp's estimate to the logarithm of
/// the time that each kernel, tile and sharing of k took on an H100, over random shapes. For
/// another card, card.hpp gives what differs most: the rates of its multipliers and of its memory.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The costs of one design, in clocks. `step` and `tile` keep a multiprocessor busy. A latency can
/// be hidden by its other blocks.
struct design_costs {
  double start;         ///< Once for the kernel.
  double step;          ///< For a tile's step of k. In the fitted kernel, for a thread's.
  double copy;          ///< More for each step, for each 64 lines that are costly to load.
  double step_latency;  ///< For each step of k.
  double tile;          ///< To start and end a tile.
  double store;         ///< For 4,096 elements of C that are stored one at a time.
  double tile_latency;  ///< For each tile.
  double alone;         ///< How many times slower a block works with no other beside it.
  double memory;        ///< Its time over that at the memory's peak rate, if that bounds it.

  /// For a kernel that goes through k several times, or whose products cost more or less. Later
  /// passes find only some of their operands in the cache.
  [[nodiscard]] constexpr design_costs with_steps_times(double factor) const {
    design_costs scaled = *this;
    scaled.step *= factor;
    scaled.copy *= factor;
    if (factor > 1) scaled.memory *= 1.5;
    return scaled;
  }
};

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

/// Larger elements would not fit a fixed tile's registers, and have only the fitted kernel.
inline constexpr std::size_t max_tiled_element_bytes = 16;

template <class Rules>
inline constexpr std::size_t matmul_element_bytes =
    larger(larger(sizeof(typename Rules::a_value), sizeof(typename Rules::b_value)),
           sizeof(typename Rules::sum));

/// `Bytes` is the size of the largest of the operands' elements and the sum. For `float` at 4096 on
/// an H100, a depth of 16 was 5% slower, and 16 x 8 sums a thread 3% slower.
template <std::size_t Bytes>
using fixed_tile =
    std::conditional_t<(Bytes <= 4), matmul_tile<128, 128, 8, 8, 8, 4, 2>,
                       std::conditional_t<(Bytes <= 8), matmul_tile<128, 128, 8, 8, 8, 2, 1>,
                                          matmul_tile<64, 64, 8, 4, 4, 1, 1>>>;

/// Each thread of the fitted kernel holds `side` x `side` sums, and a block 16 KiB of them at most.
template <std::size_t Bytes>
struct fitted_block {
  static constexpr unsigned side = 4U >> (int{Bytes > 8} + int{Bytes > 40});
  static constexpr std::size_t thread_bytes = std::size_t{side} * side * Bytes;
  static constexpr unsigned threads = 256U >> (int{thread_bytes > 64} + int{thread_bytes > 128});
  static constexpr unsigned resident_blocks = Bytes <= 8 ? 3 : 1;
};

/// For `float`, and then for `double`.
inline constexpr design_costs fixed_costs[] = {{7020, 1420, 0, 201, 3170, 1830, 138, 0.75, 1.1},
                                               {7230, 3870, 0, 62.2, 2620, 2100, 424, 0.86, 1.5}};
inline constexpr design_costs fitted_costs[] = {
    {7710, 46.1, 1350, 810, 1760, 139, 102, 1.05, 1.19},
    {8010, 36.4, 1550, 829, 1440, 367, 132, 1.01, 1.17}};

/// Blocks go down this many rows before they go across, so that those that run together share rows
/// of A and columns of B in the L2 cache.
inline constexpr unsigned matmul_band_rows = 2048;

/// The most scratch for repacked operands. Larger ones are repacked a panel at a time.
inline constexpr std::size_t max_packed_bytes = std::size_t{1} << 30;

/// The most scratch for the sums of the parts of k.
inline constexpr std::size_t max_partial_bytes = std::size_t{64} << 20;

/// The share of a multiplier's peak rate that a kernel can reach.
inline constexpr double reachable_rate = 0.92;

/// What the kernels around the main one add: to start, and over the time at the memory's peak rate.
inline constexpr double merge_start_clocks = 5160;
inline constexpr double merge_memory_factor = 1.21;
inline constexpr double repack_start_clocks = 3790;
inline constexpr double repack_memory_factor = 1.07;

/// A multiprocessor's time to merge one element, and to repack one square however empty.
inline constexpr double merge_element_clocks = 0.532;
inline constexpr double repack_square_clocks = 1050;

/// What a bulk copy pays for one of the cache's lines, if one that straddles two costs 1.
inline constexpr double whole_line_factor = 0.146;

/// What a block loses on each tile by keeping in step with the other of its cluster.
inline constexpr double cluster_tile_clocks = 920;

/// Stores cost this many times more down the columns of a tile than along its rows.
inline constexpr double column_store_factor = 1.72;

/// Runs of this many bytes are read at half the rate of long ones.
inline constexpr double wasted_run_bytes = 23.7;

/// See write_factor().
inline constexpr double ragged_write_factor = 3.27;

/// A 16-bit element that goes through a register costs this many asynchronous copies of two.
inline constexpr double odd_copy_factor = 3.95;

}  // namespace gpukit::inline GPUKIT_ABI::detail
