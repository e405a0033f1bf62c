/// \file
/// The kernel that folds any set of axes. It reads runs of neighbouring elements whatever the shape
/// is, so short and odd rows cost no bandwidth. folding.hpp says how the work is cut up.
#pragma once

#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/folding.hpp>
#include <gpukit/algorithm/reduce/partial_totals.hpp>
#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Does `pass` on the first `count` totals of `from`, and returns how many it leaves.
template <unsigned Threads, class Total, class Fold, class Leave>
__device__ GPUKIT_INLINE unsigned fold_in_tile(const Total* from, unsigned count,
                                               const fold_pass& pass, const Fold& fold,
                                               const Leave& leave) {
  const auto step = static_cast<unsigned>(pass.step.cols);
  const unsigned left = count / pass.span * step + smaller(count % pass.span, step);
  for (unsigned item = threadIdx.x; item < left; item += Threads) {
    unsigned outer = item;
    const unsigned within = step == 1 ? 0 : pass.step.divide(outer);
    const unsigned end = smaller((outer + 1) * pass.span, count);
    unsigned slot = outer * pass.span + within;
    Total total = from[slot + (slot >> pass.pad_shift)];
    for (unsigned moved = pass.weight; (slot += step) < end; moved += pass.weight) {
      total = fold.merge(total, shifted(fold, from[slot + (slot >> pass.pad_shift)], moved));
    }
    leave(item, total);
  }
  return left;
}

/// How the totals that `pass` reads are padded. Those that the last pass leaves are not.
__device__ GPUKIT_INLINE unsigned pad_shift_of(const fold_tiling& plan, unsigned pass) {
  return pass < plan.pass_count ? plan.passes[pass].pad_shift : 31;
}

/// With one part it calls `store(result, total)`, and otherwise fills `partials`, parts x results.
template <class Tile, class Reader, class Fold, class Store>
__global__ void __launch_bounds__(Tile::threads, Tile::resident_blocks)
    tile_fold_kernel(const Reader in, std::size_t first, const fold_tiling plan, const Fold fold,
                     typename Fold::total_type* partials, const Store store) {
  using total_type = typename Fold::total_type;
  constexpr unsigned padded = Tile::elements + Tile::elements / 32;
  GPUKIT_SHARED_VARIABLE(slots, shared_array<total_type, padded + padded / 2 + 1>);
  std::size_t part = blockIdx.x;
  std::size_t outer = plan.blocks.divide(part);
  const std::size_t kept_tile = plan.kept_tiles.divide(outer);
  const std::size_t line = first + static_cast<std::size_t>(plan.kept.locate(outer).offset);
  const std::size_t first_result = outer * plan.line_results + kept_tile * plan.tile_results;

  auto totals = zero_bits<pack<total_type, Tile::each>>();
  unsigned filled = 0;
  const std::size_t end = smaller((part + 1) * plan.part_turns, plan.turns);
  GPUKIT_NO_UNROLL for (std::size_t turn = part * plan.part_turns; turn < end; ++turn) {
    std::size_t folded = turn;
    const std::size_t folded_tile = plan.folded_tiles.divide(folded);
    const std::size_t done = (kept_tile + folded_tile) * plan.tile;
    const auto count = static_cast<unsigned>(smaller<std::size_t>(plan.line - done, plan.tile));
    const std::size_t start =
        line + static_cast<std::size_t>(plan.folded.locate(folded).offset) + done;
    const std::size_t first_folded = folded * plan.line_folded + folded_tile * plan.tile_folded;
    auto values = zero_bits<pack<typename Reader::value_type, Tile::each>>();
    GPUKIT_UNROLL for (unsigned k = 0; k < Tile::each; ++k) {
      const unsigned slot = threadIdx.x + k * Tile::threads;
      if (slot < count) values[k] = in[start + slot];
    }
    GPUKIT_UNROLL for (unsigned k = 0; k < Tile::each; ++k) {
      const unsigned slot = threadIdx.x + k * Tile::threads;
      if (slot >= count) continue;
      totals[k] = slot < filled ? fold.add(totals[k], values[k], first_folded)
                                : fold.start(values[k], first_folded);
    }
    filled = larger(filled, count);
  }

  total_type* from = slots.data();
  GPUKIT_UNROLL for (unsigned k = 0; k < Tile::each; ++k) {
    const unsigned slot = threadIdx.x + k * Tile::threads;
    if (slot < filled) from[slot + (slot >> pad_shift_of(plan, 0))] = totals[k];
  }
  GPUKIT_NO_UNROLL for (unsigned pass = 0; pass < plan.pass_count; ++pass) {
    __syncthreads();
    total_type* const to = slots.data() + (pass % 2 == 0 ? padded : 0);
    const unsigned pad_shift = pad_shift_of(plan, pass + 1);
    filled = fold_in_tile<Tile::threads>(
        from, filled, plan.passes[pass], fold,
        [&](unsigned item, const total_type& total) { to[item + (item >> pad_shift)] = total; });
    from = to;
  }
  // Each thread finds here the totals that it left itself, so this needs no barrier.
  for (unsigned item = threadIdx.x; item < filled; item += Tile::threads) {
    if (plan.parts == 1) {
      store(first_result + item, from[item]);
    } else {
      partials[part * plan.results + first_result + item] = from[item];
    }
  }
}

/// Folds the indices from `first` on, which have the merged shape of `work`.
template <class Reader, class Fold, class Store>
partial_totals enqueue_tile_fold(const operation& call, const Reader& in, std::size_t first,
                                 const folding& work, const Fold& fold, const Store& store) {
  using total_type = typename Fold::total_type;
  using tile = fold_tile_for<typename Reader::value_type, total_type>;
  const fold_tiling plan = fold_tiling::of(work, tile::elements);
  partial_totals left = partial_totals::of<total_type>(plan.parts, plan.results, call.caller());
  enqueue(call, tile_fold_kernel<tile, Reader, Fold, Store>, plan.blocks.cols * plan.parts,
          tile::threads, in, first, plan, fold, left.data<total_type>(), store);
  return left;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
