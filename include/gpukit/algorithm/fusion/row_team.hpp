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

  /// Calls `use(values, col, is_first)` for this thread's share of a row of `count` elements, in
  /// packs of `N` or of 1. Every pass gives a thread the same columns.
  template <class Reader, class Use>
  __device__ GPUKIT_INLINE void for_own(const Reader& in, unsigned count, const Use& use) const {
    const unsigned end = has_row ? count : 0;
    const unsigned lanes = teams.lanes();
    if constexpr (N > 1) {
      if (teams.in_packs && count != 1) {
        GPUKIT_NO_UNROLL for (unsigned col = lane * N; col < end; col += lanes * N)
          use(read_pack<N>(in, col), col, col == lane * N);
        return;
      }
    }
    unsigned col = lane;
    GPUKIT_NO_UNROLL for (; col + (unpacked_batch - 1) * lanes < end;
                          col += unpacked_batch * lanes) {
      pack<pack<typename Reader::value_type, 1>, unpacked_batch> values;
      GPUKIT_UNROLL for (unsigned k = 0; k < unpacked_batch; ++k)
        values[k] = read_pack<1>(in, col + k * lanes);
      GPUKIT_UNROLL for (unsigned k = 0; k < unpacked_batch; ++k)
        use(values[k], col + k * lanes, k == 0 && col == lane);
    }
    GPUKIT_NO_UNROLL for (; col < end; col += lanes)
      use(read_pack<1>(in, col), col, col == lane);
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
    using result_type = typename Fold::result_type;
    pack<total_type, 1> total;
    total[0] = own_total(in, cols, fold, 0);
    const unsigned lanes = teams.lanes();
    unsigned char* const exchange = backend::dynamic_shared_base();
    merge_lanes(total, smaller(lanes, warp_lanes), has_row, fold);
    if (lanes > warp_lanes) {
      auto* const totals = reinterpret_cast<total_type*>(exchange + max_fused_total_bytes);
      const unsigned warps = lanes / warp_lanes;
      if (lane % warp_lanes == 0) totals[lane / warp_lanes] = total[0];
      __syncthreads();
      if (lane < warp_lanes) {
        total[0] = totals[lane & (warps - 1)];
        merge_lanes(total, warps, has_row, fold);
      }
    }
    const auto result =
        has_row && lane == 0 ? fold.finish(total[0], cols) : zero_bits<result_type>();
    if (lanes == 1) return result;
    if (lanes > warp_lanes) {
      if (lane == 0) *reinterpret_cast<result_type*>(exchange) = result;
      __syncthreads();
      return *reinterpret_cast<const result_type*>(exchange);
    }
    const auto leader = static_cast<int>(threadIdx.x % warp_lanes - lane);
    return shuffled(result, [leader](unsigned word) { return __shfl_sync(~0U, word, leader); });
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
