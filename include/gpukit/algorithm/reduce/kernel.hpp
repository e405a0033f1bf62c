/// \file
/// The reduction kernel. Each block folds one stretch of the input, and the last to finish folds
/// their results in order. No step needs an identity, so the operator sees only real elements.
#pragma once

#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/algorithm/reduce/workspace.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/operands.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Folds a thread's part of a whole, aligned tile, which starts at `first`.
template <class Tile, class Total, class Reader, class Op>
__device__ GPUKIT_INLINE Total fold_packs(const Reader& in, std::size_t first, const Op& op) {
  pack<typename Reader::value_type, Tile::length> values[Tile::packs];
  GPUKIT_UNROLL for (unsigned p = 0; p < Tile::packs; ++p) {
    values[p] = in.template load<Tile::length>(first + p * Tile::step);
  }
  auto total = convert<Total>(values[0][0]);
  GPUKIT_UNROLL for (unsigned k = 1; k < Tile::packs * Tile::length; ++k) {
    total = convert<Total>(op(total, convert<Total>(values[k / Tile::length][k % Tile::length])));
  }
  return total;
}

/// The same elements in the same order, but only those before `end`, and at any alignment.
template <class Tile, class Total, class Reader, class Op>
__device__ GPUKIT_INLINE Total fold_singly(const Reader& in, std::size_t first, std::size_t end,
                                           const Op& op) {
  constexpr unsigned count = Tile::packs * Tile::length;
  const auto left = static_cast<unsigned>(smaller<std::size_t>(end - first, Tile::elements));
  pack<plain<decltype(in[0])>, count> values;
  values[0] = in[first];
  GPUKIT_UNROLL for (unsigned k = 1; k < count; ++k) {
    const unsigned offset = k / Tile::length * Tile::step + k % Tile::length;
    values[k] = offset < left ? in[first + offset] : values[0];
  }
  auto total = convert<Total>(values[0]);
  GPUKIT_UNROLL for (unsigned k = 1; k < count; ++k) {
    const unsigned offset = k / Tile::length * Tile::step + k % Tile::length;
    if (offset < left) total = convert<Total>(op(total, convert<Total>(values[k])));
  }
  return total;
}

/// Folds `fold_tile(i)` for i = `first`, a tile further, and so on before `end`.
template <class Tile, class Total, class Op, class FoldTile>
__device__ GPUKIT_INLINE Total fold_tiles(std::size_t first, std::size_t end, const Op& op,
                                          FoldTile fold_tile) {
  auto total = zero_bits<Total>();  // Never an operand: the first tile replaces it.
  std::size_t i = first;
  GPUKIT_NO_UNROLL do {  // NOLINT(cppcoreguidelines-avoid-do-while): there is always a first tile
    const Total part = fold_tile(i);
    total = i == first ? part : convert<Total>(op(total, part));
    i += Tile::elements;
  } while (i < end);
  return total;
}

/// A whole warp calls this, and lane 0 gets the fold of `count` values.
template <class Total, class Op>
__device__ GPUKIT_INLINE Total fold_by_warp(const Total* values, unsigned count, const Op& op) {
  using tile = partials_tile<Total>;
  const unsigned lane = threadIdx.x;
  if (lane >= count) return zero_bits<Total>();
  const Total own = fold_tiles<tile, Total>(lane, count, op, [&](std::size_t i) {
    return fold_singly<tile, Total>(values, i, count, op);
  });
  return fold_lanes(own, lane, smaller(count, 32U), op);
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

/// Warp 0 calls this with the block's total in lane 0. True in the block that finishes last.
template <class Total>
__device__ GPUKIT_INLINE bool hand_in(const Total& total, Total* partials,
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
  return true;
}

/// One thread calls `finish(total, op)`, after every element has been read.
template <class Tile, class Total, class Reader, class Op, class Finish>
__global__ void __launch_bounds__(Tile::threads)
    reduce_kernel(const Reader in, const reduce_plan plan, const Op op, const Finish finish) {
  static __shared__ shared_array<Total, Tile::threads> slots;
  const std::size_t begin = (plan.first_block + blockIdx.x) * plan.stretch;
  const std::size_t end = smaller(begin + plan.stretch, plan.size);
  const auto holders = static_cast<unsigned>(
      smaller<std::size_t>(divide_up(end - begin, Tile::length), Tile::threads));
  if (threadIdx.x < holders) {
    constexpr unsigned reach = (Tile::packs - 1) * Tile::step + Tile::length;
    slots[threadIdx.x] =
        fold_tiles<Tile, Total>(begin + threadIdx.x * Tile::length, end, op, [&](std::size_t i) {
          return plan.packed && i + reach <= end ? fold_packs<Tile, Total>(in, i, op)
                                                 : fold_singly<Tile, Total>(in, i, end, op);
        });
  }
  __syncthreads();
  if (threadIdx.x >= warp_lanes) return;

  Total total = fold_by_warp(slots.data(), holders, op);
  if (plan.blocks > 1) {
    auto* const partials = reinterpret_cast<Total*>(plan.workspace->partials);
    if (!hand_in(total, partials, plan)) return;
    total = fold_by_warp(partials, plan.blocks, op);
  }
  if (threadIdx.x == 0) finish(total, op);
}

/// Reduces the `size` elements of `node`, of which there is at least one. Chunks of a host range
/// are whole stretches, so they change nothing in the order of the operations.
template <class Tile, class Total, class Node, class Op, class Finish>
void enqueue_reduce(operation& call, const Node& node, std::size_t size, const Op& op,
                    const Finish& finish) {
  const std::size_t stretch = stretch_for<Tile, Total>(size);
  reduce_plan plan{size, stretch, static_cast<unsigned>(divide_up(size, stretch)),
                   0,    false,   nullptr};
  operands arrays(call);
  using reader = decltype(node.bind(arrays));
  node.bind(arrays);
  try {
    arrays.for_each_chunk(size, stretch, [&](std::size_t first, std::size_t end) {
      if (first == 0 && plan.blocks > 1) {
        plan.workspace = workspace_for(call, plan.blocks * sizeof(Total), end == size);
      }
      const reader in = node.bind(arrays);
      plan.first_block = static_cast<unsigned>(first / stretch);
      plan.packed = in.template can_pack<Tile::length>();
      enqueue(call, reduce_kernel<Tile, Total, reader, Op, Finish>, divide_up(end - first, stretch),
              Tile::threads, in, plan, op, finish);
    });
  } catch (const kernel_fault& fault) {
    if (!fault.must_restart() && plan.workspace != nullptr) {
      clear(plan.workspace, call.on(), call.caller());
    }
    throw;
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
