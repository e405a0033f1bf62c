/// \file
/// The device side of an expression: small objects that give element `i`, or a pack from `i` on.
///
/// Each has a `value_type`; `widest`, the bytes of the largest element that it reads from memory;
/// `operator[]`; `load<N>(i)` for `i` a multiple of `N`; and `can_pack<N>()`, which tells
/// whether `load<N>` may be used.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/memory/region.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Elements side by side.
template <class T>
struct linear_layout {
  T* data;

  static linear_layout of(const region& r) { return {r.data_as<T>()}; }
  __device__ T* address(std::size_t i) const { return data + i; }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return pack<T, N>::is_aligned(data);
  }
};

/// Elements of any view. With a width of 1 it need not split an index.
template <class T>
struct strided_layout {
  T* data;
  divider width;
  std::size_t row_stride, col_stride;

  static strided_layout of(const region& r) {
    if (r.contiguous()) return {r.data_as<T>(), divider::by(1), 1, 0};
    if (r.dims.rows == 1) return {r.data_as<T>(), divider::by(1), r.col_stride, 0};
    return {r.data_as<T>(), divider::by(r.dims.cols), r.row_stride, r.col_stride};
  }
  __device__ GPUKIT_INLINE T* address(std::size_t i) const {
    if (width.cols == 1) return data + i * row_stride;
    const row_and_col at = width.split(i);
    return data + at.row * row_stride + at.col * col_stride;
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    const bool whole_packs_in_rows = col_stride == 1 && width.cols % N == 0 &&
                                     row_stride * sizeof(T) % pack<T, N>::alignment == 0;
    return pack<T, N>::is_aligned(data) &&
           (width.cols == 1 ? row_stride == 1 : whole_packs_in_rows);
  }
};

template <class T, bool Strided>
using layout = std::conditional_t<Strided, strided_layout<T>, linear_layout<T>>;

template <class T, bool Strided>
struct memory_reader : layout<T, Strided> {
  using value_type = T;
  static constexpr std::size_t widest = sizeof(T);

  __device__ T operator[](std::size_t i) const { return *this->address(i); }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<T, N> load(std::size_t i) const {
    return pack<T, N>::load(this->address(i));
  }
};

/// Elements that `Generate` works out from their index.
template <class T, class Generate>
struct generated_reader {
  using value_type = T;
  static constexpr std::size_t widest = 0;
  Generate generate;

  __device__ T operator[](std::size_t i) const { return generate(i); }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<T, N> load(std::size_t i) const {
    pack<T, N> values;
    // Rounding `i` shows the compiler that neighbours share work, such as a block of random bits.
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
      values[k] = generate(i / N * N + k);
    return values;
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return true;
  }
};

/// One of several bases that together stand in for a tuple.
template <std::size_t I, class T>
struct slot {
  T held;
};

template <class... Sizes>
constexpr std::size_t largest(Sizes... sizes) {
  std::size_t most = 0;
  ((most = larger(most, sizes)), ...);
  return most;
}

template <class Result, class F, class Indices, class... Inputs>
struct map_reader;

/// `f` of its inputs' elements.
template <class Result, class F, std::size_t... I, class... Inputs>
struct map_reader<Result, F, std::index_sequence<I...>, Inputs...> : slot<I, Inputs>... {
  using value_type = Result;
  static constexpr std::size_t widest = largest(Inputs::widest...);
  F f;

  __device__ GPUKIT_INLINE Result operator[](std::size_t i) const {
    return apply(slot<I, Inputs>::held[i]...);
  }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<Result, N> load(std::size_t i) const {
    return apply_to_packs<N>(slot<I, Inputs>::held.template load<N>(i)...);
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return (slot<I, Inputs>::held.template can_pack<N>() && ...);
  }

  __device__ GPUKIT_INLINE Result apply(const typename Inputs::value_type&... values) const {
    if constexpr (device_can_call<F, typename Inputs::value_type...>) {
      static_assert(std::is_convertible_v<decltype(f(values...)), Result>,
                    "gpukit: what the callable returns does not convert to the output's elements");
      return convert<Result>(f(values...));
    } else {
      static_assert(std::is_base_of_v<library_operator, F>,
                    "gpukit: the callable must be const, and take one element of each input by "
                    "value or const reference");
      return zero_bits<Result>();  // The library's own operators were refused when they were
                                   // applied.
    }
  }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<Result, N> apply_to_packs(
      const pack<typename Inputs::value_type, N>&... values) const {
    pack<Result, N> results;
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
      results[k] = apply(values[k]...);
    return results;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
