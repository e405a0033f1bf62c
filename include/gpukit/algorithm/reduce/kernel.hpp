/// \file
/// The reduction kernel. Each block folds one stretch of the input, and the last to finish folds
/// their results in order. No step needs an identity, so the operator sees only real elements.
#pragma once

#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/algorithm/reduce/workspace.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Folds a thread's part of a whole, aligned tile, which starts at `first`. Counted from there, the
/// indices are constants, which argmax needs to keep up with memory.
template <class Tile, class Reader, class Fold>
__device__ GPUKIT_INLINE auto fold_packs(const Reader& in, std::size_t first, const Fold& fold) {
  pack<typename Reader::value_type, Tile::length> values[Tile::packs];
  GPUKIT_UNROLL for (unsigned p = 0; p < Tile::packs; ++p) {
    values[p] = in.template load<Tile::length>(first + p * Tile::step);
  }
  auto total = fold.start(values[0][0], 0);
  GPUKIT_UNROLL for (unsigned k = 1; k < Tile::packs * Tile::length; ++k) {
    total = fold.add(total, values[k / Tile::length][k % Tile::length], Tile::offset(k));
  }
  return shifted(fold, total, first);
}

/// Folds the elements of fold_packs() in the same order, but only those before `end`, and at any
/// alignment.
template <class Tile, class Reader, class Fold>
__device__ GPUKIT_INLINE auto fold_singly(const Reader& in, std::size_t first, std::size_t end,
                                          const Fold& fold) {
  constexpr unsigned count = Tile::packs * Tile::length;
  const auto left = static_cast<unsigned>(smaller<std::size_t>(end - first, Tile::elements));
  pack<plain<decltype(in[0])>, count> values;
  values[0] = in[first];
  GPUKIT_UNROLL for (unsigned k = 1; k < count; ++k) {
    values[k] = Tile::offset(k) < left ? in[first + Tile::offset(k)] : values[0];
  }
  auto total = fold.start(values[0], first);
  GPUKIT_UNROLL for (unsigned k = 1; k < count; ++k) {
    if (Tile::offset(k) < left) total = fold.add(total, values[k], first + Tile::offset(k));
  }
  return total;
}

/// Merges `fold_tile(i)` for i = `first`, a tile further, and so on before `end`.
template <class Tile, class Fold, class FoldTile>
__device__ GPUKIT_INLINE auto fold_tiles(std::size_t first, std::size_t end, const Fold& fold,
                                         FoldTile fold_tile) {
  auto total =
      zero_bits<typename Fold::total_type>();  // Never an operand: the first tile replaces it.
  std::size_t i = first;
  GPUKIT_NO_UNROLL do {  // NOLINT(cppcoreguidelines-avoid-do-while): there is always a first tile
    const auto part = fold_tile(i);
    total = i == first ? part : fold.merge(total, part);
    i += Tile::elements;
  } while (i < end);
  return total;
}

/// Merges every `Threads`th of `count` totals, from this thread's own, which must exist.
template <unsigned Threads, class Total, class Fold>
__device__ GPUKIT_INLINE Total fold_strided(const Total* values, unsigned count, const Fold& fold) {
  using tile = partials_tile<Threads, Total>;
  const merging<Fold> merge{fold};
  return fold_tiles<tile>(threadIdx.x, count, merge, [&](std::size_t i) {
    return fold_singly<tile>(values, i, count, merge);
  });
}

/// Warp 0 calls this, and lane 0 gets the `count` totals merged.
template <class Total, class Fold>
__device__ GPUKIT_INLINE Total fold_by_warp(const Total* values, unsigned count, const Fold& fold) {
  const unsigned lane = threadIdx.x;
  if (lane >= count) return zero_bits<Total>();
  const Total own = fold_strided<warp_lanes>(values, count, fold);
  return fold_lanes(own, lane, smaller(count, warp_lanes), merging<Fold>{fold});
}

/// How a reduction is cut into stretches, and which of them one launch folds.
struct reduce_plan {
  std::size_t size;
  std::size_t stretch;
  unsigned blocks;       ///< In all launches together.
  unsigned first_block;  ///< Of this launch.
  bool packed;
  reduce_workspace* workspace;  ///< Null if there is only one block.
};

/// Stores the block's total in `partials`. Warp 0 calls this with that total in lane 0. True in the
/// block that finishes last.
template <class Total>
__device__ GPUKIT_INLINE bool publish_partial(const Total& total, Total* partials,
                                              const reduce_plan& plan) {
  unsigned earlier = 0;
  if (threadIdx.x == 0) {
    partials[plan.first_block + blockIdx.x] = total;
    __threadfence();
    earlier = atomicAdd(&plan.workspace->finished_blocks, 1U);
  }
  if (__shfl_sync(~0U, earlier, 0) != plan.blocks - 1) return false;
  if (threadIdx.x == 0) plan.workspace->finished_blocks = 0;
  __threadfence();
  __syncwarp();  // Another lane reads this block's total, and a shuffle orders no memory.
  return true;
}

/// One thread calls `finish(result, fold)`, after every element has been read.
template <class Tile, class Reader, class Fold, class Finish>
__global__ void __launch_bounds__(Tile::threads)
    reduce_kernel(const Reader in, const reduce_plan plan, const Fold fold, const Finish finish) {
  using total_type = typename Fold::total_type;
  GPUKIT_SHARED_VARIABLE(slots, shared_array<total_type, Tile::threads>);
  const std::size_t begin = (plan.first_block + blockIdx.x) * plan.stretch;
  const std::size_t end = smaller(begin + plan.stretch, plan.size);
  const auto holders = static_cast<unsigned>(
      smaller<std::size_t>(divide_up(end - begin, Tile::length), Tile::threads));
  if (threadIdx.x < holders) {
    constexpr unsigned reach = (Tile::packs - 1) * Tile::step + Tile::length;
    slots[threadIdx.x] =
        fold_tiles<Tile>(begin + threadIdx.x * Tile::length, end, fold, [&](std::size_t i) {
          return plan.packed && i + reach <= end ? fold_packs<Tile>(in, i, fold)
                                                 : fold_singly<Tile>(in, i, end, fold);
        });
  }
  __syncthreads();
  const bool in_first_warp = threadIdx.x < warp_lanes;
  const bool needs_whole_block = plan.blocks > max_partials_for_a_warp;
  if (!in_first_warp && !needs_whole_block) return;

  auto total = zero_bits<total_type>();
  if (in_first_warp) total = fold_by_warp(slots.data(), holders, fold);
  if (plan.blocks > 1) {
    auto* partials = reinterpret_cast<total_type*>(plan.workspace->partials);
    unsigned count = plan.blocks;
    const bool finishes = in_first_warp && publish_partial(total, partials, plan);
    if (needs_whole_block) {
      static_assert(Tile::threads <= max_partials_for_a_warp);
      if (__syncthreads_or(finishes ? 1 : 0) == 0) return;
      slots[threadIdx.x] = fold_strided<Tile::threads>(partials, count, fold);
      __syncthreads();
      partials = slots.data();
      count = Tile::threads;
    }
    if (!finishes) return;
    total = fold_by_warp(partials, count, fold);
  }
  if (threadIdx.x == 0) finish(fold.finish(total, plan.size), fold);
}

/// Calls `enqueue_chunk(plan, first, end)` for each chunk of `size` indices, of which each block
/// folds a `stretch`. Chunks of a host range are whole stretches, so they change nothing in the
/// order of the operations.
template <class Total, class EnqueueChunk>
void for_each_stretch(operation& call, std::size_t size, std::size_t stretch,
                      const EnqueueChunk& enqueue_chunk) {
  reduce_plan plan{size, stretch, static_cast<unsigned>(divide_up(size, stretch)),
                   0,    false,   nullptr};
  try {
    call.for_each_chunk(size, [&](std::size_t first, std::size_t end) {
      if (first == 0 && plan.blocks > 1) {
        plan.workspace = workspace_for(call, plan.blocks * sizeof(Total), end == size);
      }
      plan.first_block = static_cast<unsigned>(first / stretch);
      enqueue_chunk(plan, first, end);
      return true;
    });
  } catch (const kernel_fault& fault) {
    if (!fault.must_restart() && plan.workspace != nullptr) {
      clear_workspace(plan.workspace, call.on(), call.caller());
    }
    throw;
  }
}

/// Reduces the `size` elements of `node`, of which there is at least one.
template <class Tile, class Node, class Fold, class Finish>
void enqueue_reduce(operation& call, const Node& node, std::size_t size, const Fold& fold,
                    const Finish& finish) {
  using total_type = typename Fold::total_type;
  for_each_stretch<total_type>(
      call, size, stretch_for<Tile, total_type>(size),
      [&](reduce_plan plan, std::size_t first, std::size_t end) {
        with_best_reader<Tile::length>(call, node, [&]<class Reader>(const Reader& in) {
          plan.packed = in.template can_pack<Tile::length>();
          enqueue(call, reduce_kernel<Tile, Reader, Fold, Finish>,
                  divide_up(end - first, plan.stretch), Tile::threads, in, plan, fold, finish);
        });
      });
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
