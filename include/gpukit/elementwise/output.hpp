/// \file
/// How a kernel writes element `i` of an assignment's output, which is one array or a zip of
/// several.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/tuple.hpp>
#include <gpukit/elementwise/layout.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Layout, class T>
__device__ GPUKIT_INLINE void store(const Layout& out, std::size_t i, const T& value) {
  *out.address(i) = value;
}

/// `i` is a multiple of `N`, and `out` can_pack().
template <class Layout, class T, unsigned N>
__device__ GPUKIT_INLINE void store_pack(const Layout& out, std::size_t i,
                                         const pack<T, N>& values) {
  values.template store<true>(out.address(i));
}

/// Value number `I` of each of `tuples`.
template <std::size_t I, class Tuple, unsigned N>
__device__ GPUKIT_INLINE pack<std::tuple_element_t<I, Tuple>, N> parts_of(
    const pack<Tuple, N>& tuples) {
  pack<std::tuple_element_t<I, Tuple>, N> parts;
  GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
    parts[k] = tuples[k].template get<I>();
  return parts;
}

template <class Tuple, int Axes, class Indices = std::make_index_sequence<std::tuple_size_v<Tuple>>>
struct zip_layout;

/// Each value of a tuple goes to an array of its own.
template <class... T, int Axes, std::size_t... I>
struct zip_layout<tuple<T...>, Axes, std::index_sequence<I...>> : slot<I, layout<T, Axes>>... {
  template <unsigned N>
  [[nodiscard]] bool can_pack() const {
    return (held_in<I>(*this).template can_pack<N>() && ...);
  }
  static zip_layout of(const region* arrays) { return {{layout<T, Axes>::of(arrays[I])}...}; }
};

template <class Tuple, int Axes, std::size_t... I>
__device__ GPUKIT_INLINE void store(const zip_layout<Tuple, Axes, std::index_sequence<I...>>& out,
                                    std::size_t i, const Tuple& value) {
  (detail::store(held_in<I>(out), i, value.template get<I>()), ...);
}

template <class Tuple, int Axes, std::size_t... I, unsigned N>
__device__ GPUKIT_INLINE void store_pack(
    const zip_layout<Tuple, Axes, std::index_sequence<I...>>& out, std::size_t i,
    const pack<Tuple, N>& values) {
  (detail::store_pack(held_in<I>(out), i, parts_of<I>(values)), ...);
}

/// What is known of an output before the program runs.
struct output_kind {
  int rank;
  bool is_strided = false;
  bool may_broadcast = false;
  std::size_t zipped = 0;  ///< The arrays in it if it is a zip, and otherwise 0.

  [[nodiscard]] constexpr std::size_t arrays() const { return larger<std::size_t>(zipped, 1); }
};

template <output_kind Out>
struct output_tag {};

/// The bytes of the largest element that goes to memory.
template <class T, bool IsZip>
inline constexpr std::size_t widest_stored = sizeof(T);
template <class... T>
inline constexpr std::size_t widest_stored<tuple<T...>, true> = largest(sizeof(T)...);

/// The layout of the `T`s of an output whose arrays are `arrays`.
template <class T, int Axes, output_kind Out>
auto output_layout(const region* arrays) {
  if constexpr (Out.zipped != 0) {
    return zip_layout<T, Axes>::of(arrays);
  } else {
    return layout<T, Axes>::of(*arrays);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
