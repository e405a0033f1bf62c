/// \file
/// The device side of a stencil. It loads a *patch*, the windows of some neighbouring elements,
/// into a local array. The compiler then drops the loads that the callable never uses.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/boundary.hpp>
#include <gpukit/elementwise/layer_kernel.hpp>
#include <gpukit/elementwise/layout.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/kernel/window.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Where the indices along one axis lie in the input, those up to `Radius` beyond its ends too.
template <int Radius>
struct stencil_axis {
  static constexpr std::size_t outside = SIZE_MAX;  ///< Stands for the boundary's constant.

  std::size_t extent, stride;
  std::size_t before[larger(Radius, 1)], after[larger(Radius, 1)];  ///< The nearest is first.

  template <class T>
  static stencil_axis of(std::size_t extent, std::size_t stride, const edge<T>& beyond) {
    stencil_axis made{extent, stride, {}, {}};
    const auto end = static_cast<std::ptrdiff_t>(extent);
    const auto offset_of = [&](std::ptrdiff_t index) {
      return beyond.is_constant ? outside
                                : static_cast<std::size_t>(beyond.inside(index, end)) * stride;
    };
    for (int k = 0; k < Radius && extent != 0; ++k) {
      made.before[k] = offset_of(-1 - k);
      made.after[k] = offset_of(end + k);
    }
    return made;
  }

  /// The offsets of the `Count` indices from `first` on, which exist, and of `Radius` more on each
  /// side.
  template <unsigned Count, class Index>
  [[nodiscard]] __device__ GPUKIT_INLINE pack<Index, Count + 2 * Radius> around(Index first,
                                                                                Index step) const {
    constexpr auto radius = static_cast<unsigned>(Radius);
    pack<Index, Count + 2 * radius> offsets;
    GPUKIT_UNROLL for (unsigned k = 0; k < Count + 2 * radius; ++k)
      offsets[k] = (first + k - radius) * step;
    const Index room_after = static_cast<Index>(extent) - first - Count;
    GPUKIT_UNROLL for (unsigned far = 0; far != radius; ++far) {
      GPUKIT_UNROLL for (unsigned room = 0; room <= far; ++room) {
        if (first == room) offsets[radius - 1 - far] = static_cast<Index>(before[far - room]);
        if (room_after == room)
          offsets[radius + Count + far] = static_cast<Index>(after[far - room]);
      }
    }
    return offsets;
  }
};

template <class Result, class F, class Input, int Rank, int Radius, bool HasConstant>
struct stencil_reader {
  using value_type = Result;
  using element = typename Input::value_type;
  static constexpr std::size_t widest = Input::widest;
  static constexpr int layer_radius = Rank > 1 ? Radius : 0;
  static constexpr int row_radius = Rank > 2 ? Radius : 0;

  Input input;
  F f;
  element constant;
  coordinates<Rank> indices;
  stencil_axis<layer_radius> layers;
  stencil_axis<row_radius> rows;
  stencil_axis<Radius> cols;

  __device__ GPUKIT_INLINE Result operator[](std::size_t i) const { return load<1>(i)[0]; }

  template <unsigned N>
  [[nodiscard]] __device__ GPUKIT_INLINE pack<Result, N> load(std::size_t i) const {
    std::ptrdiff_t index[Rank];
    indices.split(i, index);
    const auto along = [&](int axis) { return static_cast<std::size_t>(index[axis]); };
    return from_patch<N, 1>(layered_place<std::size_t>{
        i, Rank > 1 ? along(0) : 0, Rank > 2 ? along(Rank / 2) : 0, along(Rank - 1)})[0];
  }

  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return cols.extent % N == 0 && input.template can_pack<N>();
  }

  template <unsigned N, unsigned K, class Index>
  [[nodiscard]] __device__ GPUKIT_INLINE layer_packs<Result, N, K> from_patch(
      const layered_place<Index>& at) const {
    constexpr unsigned height = 1 + 2 * row_radius;
    constexpr unsigned width = N + 2 * Radius;
    constexpr unsigned lines = (K + 2 * layer_radius) * height;
    const auto layer_offsets =
        layers.template around<K>(at.layer, static_cast<Index>(layers.stride));
    const auto row_offsets = rows.template around<1>(at.row, static_cast<Index>(rows.stride));
    const auto col_offsets = cols.template around<N>(at.col, Index{1});
    pack<element, lines * width> patch;
    GPUKIT_UNROLL for (unsigned line = 0; line < lines; ++line) {
      const Index layer = layer_offsets[line / height];
      const Index row = row_offsets[line % height];
      const pack<element, N> middle = fetch<N>(layer, row, at.col);
      GPUKIT_UNROLL for (unsigned k = 0; k < width; ++k) {
        patch[line * width + k] =
            k - Radius < N ? middle[k - Radius] : fetch<1>(layer, row, col_offsets[k])[0];
      }
    }
    layer_packs<Result, N, K> results;
    GPUKIT_UNROLL for (unsigned k = 0; k < K * N; ++k) {
      const unsigned centre =
          ((k / N + layer_radius) * height + row_radius) * width + Radius + k % N;
      results[k / N][k % N] = f(window<element, Rank, Radius>(&patch[centre], height, width));
    }
    return results;
  }

  /// Any of the three offsets may be `outside`, which has the top bit set.
  template <unsigned N, class Index>
  [[nodiscard]] __device__ GPUKIT_INLINE pack<element, N> fetch(Index layer, Index row,
                                                                Index col) const {
    if constexpr (HasConstant) {
      if (static_cast<std::make_signed_t<Index>>(layer | row | col) < 0) {
        pack<element, N> values;
        GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
          values[k] = constant;
        return values;
      }
    }
    return read_pack<N>(input, layer + row + col);
  }
};

/// The elements in a window.
constexpr std::size_t cells_within(int radius, int rank) {
  std::size_t cells = 1;
  for (int axis = 0; axis < rank; ++axis) cells *= 2 * static_cast<std::size_t>(radius) + 1;
  return cells;
}

template <class Result, class F, class Input, int Rank, int Radius, bool HasConstant>
inline constexpr std::size_t
    window_cells<stencil_reader<Result, F, Input, Rank, Radius, HasConstant>> =
        cells_within(Radius, Rank) * larger<std::size_t>(window_cells<Input>, 1);

template <unsigned N, unsigned K, class Result, class F, class Input, int Rank, int Radius,
          bool HasConstant>
__device__ GPUKIT_INLINE layer_packs<Result, N, K> load_layers(
    const stencil_reader<Result, F, Input, Rank, Radius, HasConstant>& in,
    const layered_place<unsigned>& at, unsigned /*layer_size*/) {
  return in.template from_patch<N, K>(at);
}

template <class Result, class F, class Input, int Rank, int Radius, bool HasConstant>
bool has_layers(const stencil_reader<Result, F, Input, Rank, Radius, HasConstant>& in,
                const shape& layers) {
  return Rank > 1 && layers == shape{3, {in.layers.extent, in.rows.extent, in.cols.extent}};
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
