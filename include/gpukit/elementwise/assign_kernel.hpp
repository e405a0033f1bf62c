/// \file
/// The kernel that writes a reader's elements to memory.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/output.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/execution/traversal.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Layout, class Reader>
__device__ GPUKIT_INLINE void assign_singly(const Layout& out, const Reader& in, std::size_t first,
                                            std::size_t step, std::size_t size) {
  if (first + (unpacked_batch - 1) * step < size) {
    pack<typename Reader::value_type, unpacked_batch> values;
    GPUKIT_UNROLL for (unsigned k = 0; k < unpacked_batch; ++k)
      values[k] = in[first + k * step];
    GPUKIT_UNROLL for (unsigned k = 0; k < unpacked_batch; ++k)
      detail::store(out, first + k * step, values[k]);
  } else {
    GPUKIT_NO_UNROLL for (std::size_t i = first; i < size; i += step)
      detail::store(out, i, in[i]);
  }
}

/// Blocks take the tiles in order.
struct tiles_in_order {
  static tiles_in_order of(const repetition& /*repeats*/, std::size_t /*tile*/,
                           std::size_t /*tiles*/) {
    return {};
  }
  __device__ unsigned operator()(unsigned block) const { return block; }
};

/// Neighbouring blocks take the tiles that read the same part of a repeated operand, so that it
/// comes from memory once. The period is rounded to whole tiles; the cache absorbs the error.
struct tiles_by_repeat {
  divider count, period;
  unsigned blocks;  ///< How many blocks are reordered. Later ones take their tiles in order.

  static tiles_by_repeat of(const repetition& repeats, std::size_t tile, std::size_t tiles) {
    const std::size_t period = repeats.period / tile;
    if (period < 2) return {};
    const std::size_t group = period * repeats.count;
    return {divider::by(repeats.count), divider::by(period),
            static_cast<unsigned>(tiles / group * group)};
  }
  __device__ GPUKIT_INLINE unsigned operator()(unsigned block) const {
    if (block >= blocks) return block;
    const unsigned repeat = count.divide(block);
    const unsigned within = period.divide(block);
    return (block * static_cast<unsigned>(count.cols) + repeat) *
               static_cast<unsigned>(period.cols) +
           within;
  }
};

/// The first `tiles` blocks take a tile each. The others share what is left, an element at a time.
template <class Tile, class Order, class Layout, class Reader>
__global__ void __launch_bounds__(Tile::threads)
    assign_kernel(const Layout out, const Reader in, std::size_t begin, std::size_t end,
                  unsigned tiles, const Order order) {
  if (blockIdx.x < tiles) {
    const std::size_t first =
        begin + order(blockIdx.x) * Tile::elements + threadIdx.x * Tile::length;
    detail::store_pack(out, first, in.template load<Tile::length>(first));
  } else {
    const std::size_t rank = std::size_t{blockIdx.x - tiles} * Tile::threads + threadIdx.x;
    assign_singly(out, in, begin + tiles * Tile::elements + rank,
                  std::size_t{gridDim.x - tiles} * Tile::threads, end);
  }
}

template <class Tile, class Layout, class Reader>
bool packs_line_up(const Layout& out, const Reader& in) {
  return out.template can_pack<Tile::length>() && in.template can_pack<Tile::length>();
}

/// Assigns the indices from `begin`, a multiple of the tile, up to `end`.
template <class Tile, class Order = tiles_in_order, class Layout, class Reader>
void enqueue_assign(const operation& call, const Layout& out, const Reader& in, std::size_t begin,
                    std::size_t end, const repetition& repeats = {}) {
  const std::size_t size = end - begin;
  const bool large = size >= least_elements_to_share_threads;
  const bool packed = large && packs_line_up<Tile>(out, in);
  const std::size_t tiles = packed ? size / Tile::elements : 0;
  const std::size_t each = large && !packed ? unpacked_batch : 1;
  const std::size_t others = divide_up(size - tiles * Tile::elements, each * Tile::threads);
  enqueue(call, assign_kernel<Tile, Order, Layout, Reader>, tiles + others, Tile::threads, out, in,
          begin, end, static_cast<unsigned>(tiles), Order::of(repeats, Tile::elements, tiles));
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
