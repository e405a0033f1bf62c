/// \file
/// A thread's place in the team that works on one row of a fused statement, and what the team does
/// together.
#pragma once

#include <gpukit/algorithm/reduce/row_kernel.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/execution/row_plan.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// What every kind of team knows. It remembers the results of the statement's `Folds` reductions.
template <std::size_t Folds>
struct team_base {
  const row_teams teams;
  const unsigned cols;  ///< In a reduction's input.
  std::size_t row = 0;
  unsigned row_in_tile = 0;
  bool has_row = false;  ///< A team without one still takes part in shuffles and barriers.
  std::uint64_t results[Folds] = {};
};

/// A team of one, for a few columns that are all in shared memory. On such rows, the branches of a
/// row_team would cost more than the arithmetic.
template <std::size_t Folds>
struct single_thread_team : team_base<Folds> {
  static constexpr bool is_alone = true;
  static constexpr unsigned lane = 0;
  const unsigned number = threadIdx.x;

  template <unsigned Batch, class Reader, class Use>
  __device__ GPUKIT_INLINE void for_each_own_pack(const Reader& in, unsigned count,
                                                  const Use& use) const {
    use(read_pack<1>(in, 0), 0, true);
    GPUKIT_NO_UNROLL for (unsigned col = 1; col < count; ++col)
      use(read_pack<1>(in, col), col, false);
  }

  template <class Fold>
  __device__ GPUKIT_INLINE typename Fold::result_type finish(const typename Fold::total_type& own,
                                                             const Fold& fold) const {
    return fold.finish(own, this->cols);
  }
};

/// The threads that share one row, in packs of `N`.
template <unsigned N, std::size_t Folds>
struct row_team : team_base<Folds> {
  using team_base<Folds>::teams, team_base<Folds>::has_row;
  static constexpr bool is_alone = false;
  const unsigned lane = threadIdx.x & (teams.lanes() - 1);
  const unsigned number = threadIdx.x >> teams.lane_bits;  ///< In the block.

  /// Calls `use(values, col, is_first)` for this thread's share of a row of `count` elements, in
  /// packs of `N` or of 1. Every pass gives a thread the same columns. It loads `Batch` packs
  /// before it uses any.
  template <unsigned Batch, class Reader, class Use>
  __device__ GPUKIT_INLINE void for_each_own_pack(const Reader& in, unsigned count,
                                                  const Use& use) const {
    const unsigned end = has_row ? count : 0;
    const bool in_packs = N > 1 && teams.in_packs;
    const unsigned first = in_packs ? lane * N : lane;
    unsigned col = first;
    if (in_packs) {
      if constexpr (Batch > 1) take_batches<N, Batch>(in, first, col, end, use);
      take_batches<N, 1>(in, first, col, end, use);
      col = end / N * N + lane;
    } else {
      take_batches<1, unpacked_batch>(in, first, col, end, use);
    }
    take_batches<1, 1>(in, first, col, end, use);
  }

  /// Moves `col` on while `Batch` more packs of `Length` end by `end`.
  template <unsigned Length, unsigned Batch, class Reader, class Use>
  __device__ GPUKIT_INLINE void take_batches(const Reader& in, unsigned first, unsigned& col,
                                             unsigned end, const Use& use) const {
    const unsigned step = teams.lanes() * Length;
    GPUKIT_NO_UNROLL for (; col + (Batch - 1) * step + Length <= end; col += Batch * step) {
      pack<pack<typename Reader::value_type, Length>, Batch> values;
      GPUKIT_UNROLL for (unsigned k = 0; k < Batch; ++k)
        values[k] = read_pack<Length>(in, col + k * step);
      GPUKIT_UNROLL for (unsigned k = 0; k < Batch; ++k)
        use(values[k], col + k * step, k == 0 && col == first);
    }
  }

  /// Every thread of the block calls it, and gets the result for its team's row.
  template <class Fold>
  __device__ GPUKIT_INLINE typename Fold::result_type finish(const typename Fold::total_type& own,
                                                             const Fold& fold) const {
    using result_type = typename Fold::result_type;
    pack<typename Fold::total_type, 1> total;
    total[0] = own;
    const unsigned lanes = teams.lanes();
    merge_lanes(total, smaller(lanes, warp_lanes), has_row, fold);
    if (lanes > warp_lanes) merge_warps(total, fold);
    const auto result =
        has_row && lane == 0 ? fold.finish(total[0], this->cols) : zero_bits<result_type>();
    if (lanes == 1) return result;
    if (lanes > warp_lanes) {
      auto* const slot = reinterpret_cast<result_type*>(backend::dynamic_shared_base());
      if (lane == 0) *slot = result;
      __syncthreads();
      return *slot;
    }
    const auto leader = static_cast<int>(threadIdx.x % warp_lanes - lane);
    return shuffled(result, [leader](unsigned word) { return __shfl_sync(~0U, word, leader); });
  }

  /// Leaves the row's total in the block's first thread.
  template <class Total, class Fold>
  __device__ GPUKIT_INLINE void merge_warps(pack<Total, 1>& total, const Fold& fold) const {
    const unsigned warps = teams.lanes() / warp_lanes;
    auto* const slots =
        reinterpret_cast<Total*>(backend::dynamic_shared_base() + max_fused_total_bytes);
    if (lane % warp_lanes == 0) slots[lane / warp_lanes] = total[0];
    __syncthreads();
    if (lane >= warp_lanes) return;
    total[0] = slots[lane & (warps - 1)];
    merge_lanes(total, warps, has_row, fold);
  }
};

/// The total of this thread's elements of a row, whose indices start at `first_index`.
template <class Team, class Reader, class Fold>
__device__ GPUKIT_INLINE typename Fold::total_type own_total(const Team& team, const Reader& in,
                                                             unsigned count, const Fold& fold,
                                                             std::size_t first_index) {
  auto total = zero_bits<typename Fold::total_type>();
  team.template for_each_own_pack<1>(
      in, count,
      [&]<class T, unsigned Length>(const pack<T, Length>& values, unsigned col, bool is_first) {
        const std::size_t i = first_index + col;
        total = is_first ? fold.start(values[0], i) : fold.add(total, values[0], i);
        GPUKIT_UNROLL for (unsigned k = 1; k < Length; ++k)
          total = fold.add(total, values[k], i + k);
      });
  return total;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
