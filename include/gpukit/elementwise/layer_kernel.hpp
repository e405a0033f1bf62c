/// \file
/// The kernel that assigns an expression with a stencil in it.
///
/// It sees an array as layers x rows x columns; a matrix has a layer for each of its rows. A thread
/// takes the same pack of several layers, whose windows share most of their elements, so it loads
/// those once.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/output.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The shape `dims`, of up to 3 axes, as layers x rows x columns.
inline shape as_layers(const shape& dims) {
  return {3, {dims.rank > 1 ? dims[0] : 1, dims.rank > 2 ? dims[1] : 1, dims.last()}};
}

/// An element's flat index, and its index along each of the three axes.
template <class Index>
struct layered_place {
  Index flat, layer, row, col;
};

/// A pack of `N` from each of `K` neighbouring layers.
template <class T, unsigned N, unsigned K>
using layer_packs = pack<pack<T, N>, K>;

/// The packs from `at` on, where a layer has `layer_size` elements. A stencil's reader has an
/// overload.
template <unsigned N, unsigned K, class Reader>
__device__ GPUKIT_INLINE layer_packs<typename Reader::value_type, N, K> load_layers(
    const Reader& in, const layered_place<unsigned>& at, unsigned layer_size) {
  layer_packs<typename Reader::value_type, N, K> values;
  GPUKIT_UNROLL for (unsigned k = 0; k < K; ++k)
    values[k] = read_pack<N>(in, at.flat + k * layer_size);
  return values;
}

template <unsigned N, unsigned K, class Map, class... Packs>
__device__ GPUKIT_INLINE layer_packs<typename Map::value_type, N, K> apply_to_layers(
    const Map& map, const Packs&... inputs) {
  layer_packs<typename Map::value_type, N, K> values;
  GPUKIT_UNROLL for (unsigned k = 0; k < K; ++k)
    values[k] = map.template apply_to_packs<N>(inputs[k]...);
  return values;
}

template <unsigned N, unsigned K, class Result, class F, std::size_t... I, class... Inputs>
__device__ GPUKIT_INLINE layer_packs<Result, N, K> load_layers(
    const map_reader<Result, F, std::index_sequence<I...>, Inputs...>& in,
    const layered_place<unsigned>& at, unsigned layer_size) {
  return apply_to_layers<N, K>(in, load_layers<N, K>(held_in<I>(in), at, layer_size)...);
}

/// Whether each stencil in the reader is over an array of the shape `layers`. One under a reshape
/// may not be.
template <class Reader>
bool has_layers(const Reader& /*in*/, const shape& /*layers*/) {
  return true;
}
template <class Result, class F, std::size_t... I, class... Inputs>
bool has_layers(const map_reader<Result, F, std::index_sequence<I...>, Inputs...>& in,
                const shape& layers) {
  return (has_layers(held_in<I>(in), layers) && ...);
}

/// How blocks cover an array of fewer than 2^31 elements. They see a layer as *lines*: its rows if
/// those are long, so that a block can take parts of several, and otherwise one line for the whole.
/// They go through all layers in one *strip* of those blocks before they begin the next.
struct layer_plan {
  unsigned layers, layer_size;
  unsigned lines, line_size;
  unsigned across_bits;  ///< 2^this threads of a block lie along a line.
  divider cols;
  divider line_blocks;   ///< The blocks along a line.
  divider strip_blocks;  ///< The blocks in one layer of a strip.
  divider strip_depth;   ///< The blocks that go through the layers at one place in a strip.
  unsigned strips;

  /// A thread takes `length` columns of `depth` layers.
  static layer_plan over(const shape& dims, unsigned length, unsigned depth,
                         std::size_t element_bytes) {
    const bool by_rows = dims[1] > 1 && dims[2] / length >= least_packs_to_tile;
    const std::size_t line_size = by_rows ? dims[2] : dims.size(1);
    const unsigned across = by_rows ? threads_along_row(length) : layer_threads;
    const std::size_t lines = dims.size(1) / line_size;
    const std::size_t line_blocks = divide_up(line_size, std::size_t{across} * length);
    const std::size_t layer_blocks = line_blocks * divide_up(lines, layer_threads / across);
    const std::size_t strips = divide_up(dims.size(1) * element_bytes, most_strip_bytes);
    return {static_cast<unsigned>(dims[0]),
            static_cast<unsigned>(dims.size(1)),
            static_cast<unsigned>(lines),
            static_cast<unsigned>(line_size),
            static_cast<unsigned>(__builtin_ctz(across)),
            divider::by(dims[2]),
            divider::by(line_blocks),
            divider::by(divide_up(layer_blocks, strips)),
            divider::by(divide_up(dims[0], depth)),
            static_cast<unsigned>(strips)};
  }
};

template <unsigned N, unsigned K, class Layout, class Reader>
__device__ GPUKIT_INLINE void assign_layers(const Layout& out, const Reader& in,
                                            const layered_place<unsigned>& at,
                                            unsigned layer_size) {
  const auto values = load_layers<N, K>(in, at, layer_size);
  GPUKIT_UNROLL for (unsigned k = 0; k < K; ++k) {
    if constexpr (N == 1) {
      detail::store(out, at.flat + k * layer_size, values[k][0]);
    } else {
      detail::store_pack(out, at.flat + k * layer_size, values[k]);
    }
  }
}

template <unsigned N, unsigned K, class Layout, class Reader>
__global__ void __launch_bounds__(layer_threads)
    layer_kernel(const Layout out, const Reader in, const layer_plan plan) {
  const auto take = [](const divider& by, unsigned& index) {
    return by.cols == 1 ? 0 : by.divide(index);
  };
  unsigned rest = blockIdx.x;
  const unsigned in_strip = take(plan.strip_blocks, rest);
  const unsigned depth = take(plan.strip_depth, rest);
  rest = rest * static_cast<unsigned>(plan.strip_blocks.cols) + in_strip;
  const unsigned in_line = take(plan.line_blocks, rest);
  const unsigned line =
      rest * (layer_threads >> plan.across_bits) + (threadIdx.x >> plan.across_bits);
  const unsigned along =
      ((in_line << plan.across_bits) + (threadIdx.x & ((1U << plan.across_bits) - 1))) * N;
  if (line >= plan.lines || along >= plan.line_size) return;
  layered_place<unsigned> at{0, depth * K, line * plan.line_size + along, 0};
  at.flat = at.layer * plan.layer_size + at.row;
  at.col = plan.cols.divide(at.row);
  if (at.layer + K <= plan.layers) return assign_layers<N, K>(out, in, at, plan.layer_size);
  if constexpr (K > 1) {
    GPUKIT_NO_UNROLL for (; at.layer < plan.layers; ++at.layer, at.flat += plan.layer_size) {
      assign_layers<N, 1>(out, in, at, plan.layer_size);
    }
  }
}

template <unsigned N, class Layout, class Reader>
void enqueue_layers_in_packs(const operation& call, const Layout& out, const Reader& in,
                             const shape& layers) {
  constexpr std::size_t value_bytes = sizeof(typename Reader::value_type);
  constexpr unsigned each = layers_in_thread(window_cells<Reader>, N, value_bytes);
  const layer_plan plan = layer_plan::over(layers, N, each, larger(Reader::widest, value_bytes));
  enqueue(call, layer_kernel<N, each, Layout, Reader>,
          plan.strips * plan.strip_depth.cols * plan.strip_blocks.cols, layer_threads, out, in,
          plan);
}

/// Assigns all of an array of `dims`. False, with nothing queued, if that shape does not suit this
/// kernel.
template <std::size_t Widest, class Layout, class Reader>
bool enqueue_layers(const operation& call, const Layout& out, const Reader& in, const shape& dims) {
  constexpr unsigned length = smaller(pack_length(Widest), most_cols_in_thread);
  const shape layers = as_layers(dims);
  if (dims.rank > 3 || layers.size(1) < least_layer_size || layers[2] < 2 ||
      layers.size() >= divider::small_limit || !has_layers(in, layers)) {
    return false;
  }
  if (layers[2] % length == 0 && out.template can_pack<length>() &&
      in.template can_pack<length>()) {
    enqueue_layers_in_packs<length>(call, out, in, layers);
  } else {
    enqueue_layers_in_packs<1>(call, out, in, layers);
  }
  return true;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
