/// \file
/// A thread's place in the team that works on one row of a fused statement, and what the team does
/// together.
#pragma once

#include <gpukit/algorithm/reduce/row_kernel.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/execution/row_plan.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// `N` is the length of its packs. It remembers the results of the statement's `Folds` reductions.
template <unsigned N, std::size_t Folds>
struct row_team {
  const row_teams teams;
  const unsigned cols;  ///< In a reduction's input.
  const unsigned lane = threadIdx.x & (teams.lanes() - 1);
  const unsigned number = threadIdx.x >> teams.lane_bits;  ///< In the block.
  std::size_t row = 0;
  unsigned row_in_tile = 0;
  bool has_row = false;  ///< A team without one still takes part in shuffles and barriers.
  std::uint64_t results[Folds] = {};

  /// Calls `use(values, col, is_first)` for this thread's packs of a row of `count` elements, and
  /// then for its share of the rest, one at a time. Every pass gives a thread the same columns.
  template <class Reader, class Use>
  __device__ GPUKIT_INLINE void for_own(const Reader& in, unsigned count, const Use& use) const {
    const unsigned end = has_row ? count : 0;
    const unsigned first = lane * N;
    GPUKIT_NO_UNROLL for (unsigned col = first; col + N <= end; col += teams.lanes() * N) {
      use(read_pack<N>(in, col), col, col == first);
    }
    if constexpr (N > 1) {
      GPUKIT_NO_UNROLL for (unsigned col = end / N * N + lane; col < end; col += teams.lanes()) {
        use(read_pack<1>(in, col), col, col == 0);
      }
    }
  }

  /// The total of this thread's elements of a row, whose indices start at `first_index`.
  template <class Reader, class Fold>
  __device__ GPUKIT_INLINE typename Fold::total_type own_total(const Reader& in, unsigned count,
                                                               const Fold& fold,
                                                               std::size_t first_index) const {
    auto total = zero_bits<typename Fold::total_type>();
    for_own(
        in, count,
        [&]<class T, unsigned Length>(const pack<T, Length>& values, unsigned col, bool is_first) {
          const std::size_t i = first_index + col;
          total = is_first ? fold.start(values[0], i) : fold.add(total, values[0], i);
          GPUKIT_UNROLL for (unsigned k = 1; k < Length; ++k)
            total = fold.add(total, values[k], i + k);
        });
    return total;
  }

  /// Every thread of the block calls it, and gets the result for its team's row.
  template <class Reader, class Fold>
  __device__ GPUKIT_INLINE typename Fold::result_type fold_row(const Reader& in,
                                                               const Fold& fold) const {
    using total_type = typename Fold::total_type;
    pack<total_type, 1> total;
    total[0] = own_total(in, cols, fold, 0);
    unsigned lanes = smaller(teams.lanes(), warp_lanes);
    merge_lanes(total, lanes, has_row, fold);
    if (teams.lanes() > warp_lanes) {
      auto* const exchange = reinterpret_cast<total_type*>(backend::dynamic_shared_base());
      lanes = teams.lanes() / warp_lanes;
      __syncthreads();
      if (lane % warp_lanes == 0) exchange[lane / warp_lanes] = total[0];
      __syncthreads();
      total[0] = exchange[lane & (lanes - 1)];
      merge_lanes(total, lanes, has_row, fold);
    }
    const bool leads = has_row && (lane & (lanes - 1)) == 0;
    const auto result =
        leads ? fold.finish(total[0], cols) : zero_bits<typename Fold::result_type>();
    if (lanes == 1) return result;
    const auto leader = static_cast<int>(threadIdx.x % warp_lanes & ~(lanes - 1));
    return shuffled(result, [leader](unsigned word) { return __shfl_sync(~0U, word, leader); });
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
