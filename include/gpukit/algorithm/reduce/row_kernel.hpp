/// \file
/// The kernel that folds each row of a matrix. From 1 to 32 lanes share a row, or a part of a long
/// one.
#pragma once

#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/for_each_pack.hpp>
#include <gpukit/algorithm/reduce/partial_totals.hpp>
#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A reader whose `row(i)` gives a reader of that row, indexed by column, which saves dividing flat
/// indices.
template <class Reader>
concept reads_by_row = requires { typename Reader::row_reader; };

struct row_plan {
  std::size_t rows, cols;
  std::size_t parts;  ///< Each row is cut into this many.
  divider by_rows;
  std::size_t part_cols;  ///< The last part also takes what is left over.
  unsigned lane_bits;     ///< 2^this lanes share a part.

  static row_plan over(std::size_t rows, std::size_t cols, unsigned length) {
    const std::size_t packs = cols / length;
    unsigned bits = 0;
    while (bits < 5 && std::size_t{2} << bits <= (packs >= 4 ? packs / 4 : packs)) ++bits;
    const auto wanted =
        larger<std::size_t>(smaller(axis_threads_wanted / (rows << bits), packs / (32 * 32)), 1);
    // Whole multiples of 32 packs keep a warp's loads on whole cache lines.
    const std::size_t part_packs = wanted == 1 ? packs : packs / wanted / 32 * 32;
    return {rows, cols, packs / part_packs, divider::by(rows), part_packs * length, bits};
  }
};

/// Leaves in the first of every `lanes` lanes the totals of them all. A whole warp calls it.
template <class Total, unsigned Count, class Fold>
__device__ GPUKIT_INLINE void merge_lanes(pack<Total, Count>& totals, unsigned lanes,
                                          bool is_active, const Fold& fold) {
  GPUKIT_NO_UNROLL for (unsigned distance = 1; distance < lanes; distance *= 2) {
    const bool merges = is_active && (threadIdx.x & (2 * distance - 1)) == 0;
    GPUKIT_UNROLL for (unsigned k = 0; k < Count; ++k) {
      const Total other = shuffled(
          totals[k], [distance](unsigned word) { return __shfl_down_sync(~0U, word, distance); });
      if (merges) totals[k] = fold.merge(totals[k], other);
    }
  }
}

/// With one part a row it calls `store(row, total)`, and otherwise fills `partials`, parts x rows.
/// Neighbouring warps take the same part of different rows, so a vector that all rows use stays in
/// cache.
template <unsigned N, bool Batched, class Reader, class Fold, class Store>
__global__ void __launch_bounds__(axis_threads)
    row_kernel(const Reader in, std::size_t first, const row_plan plan, const Fold fold,
               typename Fold::total_type* partials, const Store store) {
  using total_type = typename Fold::total_type;
  const unsigned lanes = 1U << plan.lane_bits;
  const unsigned lane = threadIdx.x & (lanes - 1);
  const std::size_t item = global_index() >> plan.lane_bits;
  const bool active = item < plan.parts * plan.rows;
  auto totals = zero_bits<pack<total_type, 1>>();
  total_type& total = totals[0];
  if (active) {
    const row_and_col at = plan.parts == 1 ? row_and_col{0, item} : plan.by_rows.split(item);
    const std::size_t part = at.row;
    const std::size_t row = at.col;
    const std::size_t begin = part * plan.part_cols;
    const std::size_t end = part + 1 == plan.parts ? plan.cols : begin + plan.part_cols;
    const auto add = [&](const auto& values, std::size_t col, bool is_first) {
      total = is_first ? fold.start(values[0], col) : fold.add(total, values[0], col);
      GPUKIT_UNROLL for (unsigned k = 1; k < N; ++k)
        total = fold.add(total, values[k], col + k);
    };
    if constexpr (reads_by_row<Reader>) {
      for_each_pack<N, Batched>(in.row(row), 0, 1, begin + lane * N, lanes * N, end, add);
    } else {
      for_each_pack<N, Batched>(in, first + row * plan.cols, 1, begin + lane * N, lanes * N, end,
                                add);
    }
  }
  merge_lanes(totals, lanes, active, fold);
  if (!active || lane != 0) return;
  if (plan.parts == 1) {
    store(item, total);
  } else {
    partials[item] = total;
  }
}

/// Folds the rows of the matrix of `dims` that starts at index `first`. Both that and the number of
/// columns are multiples of `N`.
template <unsigned N, class Reader, class Fold, class Store>
partial_totals enqueue_rows(const operation& call, const Reader& in, std::size_t first,
                            const shape& dims, const Fold& fold, const Store& store) {
  using total_type = typename Fold::total_type;
  const row_plan plan = row_plan::over(dims.rows(), dims.cols(), N);
  partial_totals left = partial_totals::of<total_type>(plan.parts, plan.rows, call.caller());
  // Rows too short for a batch need many threads instead, which its registers would prevent.
  const auto kernel = dims.cols() < 4 * N ? row_kernel<N, N == 1, Reader, Fold, Store>
                                          : row_kernel<N, true, Reader, Fold, Store>;
  enqueue(call, kernel, divide_up(dims.rows() * plan.parts, axis_threads >> plan.lane_bits),
          axis_threads, in, first, plan, fold, left.data<total_type>(), store);
  return left;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
