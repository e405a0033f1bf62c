/// \file
/// Where a kernel finds element `i` of an array, counting row after row.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Turns a flat index into a sum of strides, for a region of at most `Axes` axes once merged.
template <int Axes>
struct index_map {
  /// An offset, and how many indices from it on are a `step` apart. That may pass the last index.
  struct place {
    std::ptrdiff_t offset;
    std::size_t onward;
  };

  int inner_axes;  ///< All but the outermost, which needs no division. The fastest is first.
  bool is_small;   ///< Whether 32 bits hold every index and offset.
  divider extents[larger(Axes - 1, 1)];
  std::size_t jumps[larger(Axes - 1, 1)];  ///< What an offset gains, beyond its steps, at a carry.
  std::ptrdiff_t step;

  static index_map of(const region& whole) {
    const region r = whole.empty() ? whole.by_rows(vector_shape(0)) : merged(whole);
    const int last = r.dims.rank - 1;
    index_map map{
        last, larger(r.size(), r.footprint()) < divider::small_limit, {}, {}, r.strides[last]};
    for (int inner = 0; inner < smaller(last, Axes - 1); ++inner) {
      const int axis = last - inner;
      map.extents[inner] = divider::by(r.dims[axis]);
      map.jumps[inner] = static_cast<std::size_t>(r.strides[axis - 1]) -
                         static_cast<std::size_t>(r.strides[axis]) * r.dims[axis];
    }
    return map;
  }

  [[nodiscard]] GPUKIT_FN bool is_linear() const { return Axes == 1 || inner_axes == 0; }

  [[nodiscard]] __device__ GPUKIT_INLINE place locate(std::size_t i) const {
    if (is_linear()) return {static_cast<std::ptrdiff_t>(i) * step, SIZE_MAX};
    return is_small ? locate_as(static_cast<unsigned>(i)) : locate_as(i);
  }

  /// Whether packs of `N` cross the ends of rows so often that offsets() should locate each
  /// element. Packs that start at multiples of `N` are `in_step`.
  template <unsigned N>
  [[nodiscard]] __device__ GPUKIT_INLINE bool scatters(bool in_step) const {
    // A warp takes both paths if one of its packs crosses, as half of them do at this length.
    constexpr unsigned long_row = N * 64;
    const auto row = static_cast<unsigned>(extents[0].cols);
    return !is_linear() && is_small && row < long_row && (!in_step || row % N != 0);
  }

  /// The offsets of the `N` indices from `i` on, in a map that scatters().
  template <unsigned N>
  [[nodiscard]] __device__ GPUKIT_INLINE pack<int, N> offsets(std::size_t i) const {
    unsigned rows[N];
    pack<int, N> sums;
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k) {
      rows[k] = static_cast<unsigned>(i) + k;
      sums[k] = static_cast<int>(rows[k] * static_cast<unsigned>(step));
    }
    GPUKIT_UNROLL for (int axis = 0; axis < Axes - 1; ++axis) {
      if (axis != 0 && axis >= inner_axes) break;
      GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k) {
        extents[axis].divide(rows[k]);
        sums[k] = static_cast<int>(static_cast<unsigned>(sums[k]) +
                                   rows[k] * static_cast<unsigned>(jumps[axis]));
      }
    }
    return sums;
  }

  /// locate() in the unsigned type `Index`. Intermediate sums may wrap, but the final offset is
  /// exact.
  template <class Index>
  [[nodiscard]] __device__ GPUKIT_INLINE place locate_as(Index i) const {
    Index offset = i * static_cast<Index>(step);
    Index onward = 0;
    GPUKIT_UNROLL for (int axis = 0; axis < Axes - 1; ++axis) {
      if (axis != 0 && axis >= inner_axes) break;
      const Index own = extents[axis].divide(i);
      offset += i * static_cast<Index>(jumps[axis]);
      if (axis == 0) onward = static_cast<Index>(extents[0].cols) - own;
    }
    return {static_cast<std::make_signed_t<Index>>(offset), onward};
  }
};

/// An element, and how many lie side by side from it on. That may reach past the array's end.
template <class T>
struct place_in_run {
  T* address;
  std::size_t onward;
};

/// Elements side by side.
template <class T>
struct linear_layout {
  T* data;

  static linear_layout of(const region& r) { return {r.data_as<T>()}; }
  __device__ T* address(std::size_t i) const { return data + i; }
  [[nodiscard]] __device__ place_in_run<T> locate(std::size_t i) const {
    return {data + i, SIZE_MAX};
  }
  [[nodiscard]] GPUKIT_FN std::size_t run_length() const { return SIZE_MAX; }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return pack<T, N>::is_aligned(data);
  }
};

/// Elements of any view of at most `Axes` axes.
template <class T, int Axes>
struct strided_layout {
  T* data;
  index_map<Axes> map;
  unsigned run_bits;      ///< A pack's length must divide this.
  unsigned address_bits;  ///< A pack's alignment must divide this.

  static strided_layout of(const region& r) {
    strided_layout made{r.data_as<T>(), index_map<Axes>::of(r), 0, 0};
    std::size_t bits = r.address();
    for (const std::size_t jump : made.map.jumps) bits |= jump;
    made.address_bits = static_cast<unsigned>(bits);
    made.run_bits = made.run_length() == SIZE_MAX ? 0 : static_cast<unsigned>(made.run_length());
    return made;
  }
  __device__ GPUKIT_INLINE T* address(std::size_t i) const {
    return bytes_past(data, map.locate(i).offset);
  }
  [[nodiscard]] __device__ GPUKIT_INLINE place_in_run<T> locate(std::size_t i) const {
    const auto at = map.locate(i);
    return {bytes_past(data, at.offset), has_runs() ? at.onward : 1};
  }
  [[nodiscard]] GPUKIT_FN bool has_runs() const { return map.step == std::ptrdiff_t{sizeof(T)}; }
  [[nodiscard]] GPUKIT_FN std::size_t run_length() const {
    if (!has_runs()) return 1;
    return map.inner_axes == 0 ? SIZE_MAX : map.extents[0].cols;
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return (run_bits % N | address_bits % pack<T, N>::alignment) == 0;
  }
};

/// With no `Axes`, the elements have no gaps.
template <class T, int Axes>
using layout = std::conditional_t<Axes == 0, linear_layout<T>, strided_layout<T, larger(Axes, 1)>>;

/// Splits a flat index into one for each axis.
template <int Rank>
struct coordinates {
  divider extents[Rank];

  static coordinates of(const shape& dims) {
    coordinates made{};
    for (int axis = 0; axis < dims.rank; ++axis) made.extents[axis] = divider::by(dims[axis]);
    return made;
  }

  __device__ GPUKIT_INLINE void split(std::size_t i, std::ptrdiff_t (&index)[Rank]) const {
    GPUKIT_UNROLL for (int axis = Rank - 1; axis > 0; --axis)
      index[axis] = static_cast<std::ptrdiff_t>(extents[axis].divide(i));
    index[0] = static_cast<std::ptrdiff_t>(i);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
