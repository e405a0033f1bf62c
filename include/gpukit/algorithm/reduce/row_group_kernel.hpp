/// \file
/// The kernel that folds many rows that cannot be read in packs. From 1 to 32 lanes share a row,
/// and take several rows at once, so that even the shortest keep enough loads in flight.
#pragma once

#include <gpukit/algorithm/reduce/row_kernel.hpp>
#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Calls `store(row, total)`. There is at least a block's worth of rows: the last block moves back
/// to end at the last row, and leaves the rows that it then shares to the block before it.
template <unsigned Rows, class Reader, class Fold, class Store>
__global__ void __launch_bounds__(axis_threads, Rows > 1 ? 4 : 1)
    row_group_kernel(const Reader in, std::size_t first, std::size_t rows, unsigned cols,
                     unsigned lane_bits, const Fold fold, const Store store) {
  const unsigned lanes = 1U << lane_bits;
  const unsigned lane = threadIdx.x & (lanes - 1);
  const unsigned groups = axis_threads >> lane_bits;
  const std::size_t own_top = std::size_t{blockIdx.x} * groups * Rows;
  const std::size_t top =
      smaller(own_top, rows - std::size_t{groups} * Rows) + (threadIdx.x >> lane_bits);
  const auto column = [&](unsigned col) {
    pack<typename Reader::value_type, Rows> values;
    GPUKIT_UNROLL for (unsigned k = 0; k < Rows; ++k) {
      if constexpr (reads_by_row<Reader>) {
        values[k] = in.row(top + k * groups)[col];
      } else {
        values[k] = in[first + (top + k * groups) * cols + col];
      }
    }
    return values;
  };
  pack<typename Fold::total_type, Rows> totals;
  auto values = column(lane);
  GPUKIT_UNROLL for (unsigned k = 0; k < Rows; ++k)
    totals[k] = fold.start(values[k], lane);
  GPUKIT_NO_UNROLL for (unsigned col = lane + lanes; col < cols; col += lanes) {
    values = column(col);
    GPUKIT_UNROLL for (unsigned k = 0; k < Rows; ++k)
      totals[k] = fold.add(totals[k], values[k], col);
  }
  merge_lanes(totals, lanes, true, fold);
  GPUKIT_UNROLL for (unsigned k = 0; k < Rows; ++k) {
    if (lane == 0 && top + k * groups >= own_top) store(top + k * groups, totals[k]);
  }
}

/// Folds the rows of the matrix of `dims` that starts at index `first`. False, with nothing queued,
/// if they are too few or too long for this kernel.
template <class Reader, class Fold, class Store>
bool enqueue_row_groups(const operation& call, const Reader& in, std::size_t first,
                        const shape& dims, const Fold& fold, const Store& store) {
  constexpr unsigned each = rows_in_group<typename Reader::value_type, typename Fold::total_type>;
  const unsigned bits = group_lane_bits(dims.cols());
  if (dims.rows() << bits < least_threads_for_row_groups || dims.cols() > most_cols_in_group)
    return false;
  enqueue(call, row_group_kernel<each, Reader, Fold, Store>,
          divide_up(dims.rows(), std::size_t{axis_threads >> bits} * each), axis_threads, in, first,
          dims.rows(), static_cast<unsigned>(dims.cols()), bits, fold, store);
  return true;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
