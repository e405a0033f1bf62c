/// \file
/// The device side of an expression: small objects that give element `i`, or a pack from `i` on.
///
/// Each has a `value_type`; `widest`, the bytes of the largest element that it reads from memory;
/// `operator[]`; `load<N>(i)` for `i` a multiple of `N`; and `can_pack<N>()`, which tells
/// whether `load<N>` may be used. load_anywhere() has neither condition.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/tuple.hpp>
#include <gpukit/elementwise/layout.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/kernel/unaligned.hpp>
#include <gpukit/kernel/unpacking.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

template <unsigned N, class Reader>
__device__ GPUKIT_INLINE pack<typename Reader::value_type, N> load_singly(const Reader& in,
                                                                          std::size_t i) {
  pack<typename Reader::value_type, N> values;
  GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
    values[k] = in[i + k];
  return values;
}

/// `N` elements from `i` on. If `N` is 1, `i` needs no alignment.
template <unsigned N, class Reader>
__device__ GPUKIT_INLINE pack<typename Reader::value_type, N> read_pack(const Reader& in,
                                                                        std::size_t i) {
  if constexpr (N == 1) {
    pack<typename Reader::value_type, 1> one;
    one[0] = in[i];
    return one;
  } else {
    return in.template load<N>(i);
  }
}

/// load_singly() as a rolled loop, for rare paths. Unrolled, the addresses of 16 one-byte elements
/// would cost the kernel 80 more registers.
template <unsigned N, class Reader>
__device__ GPUKIT_INLINE pack<typename Reader::value_type, N> load_rolled(const Reader& in,
                                                                          std::size_t i) {
  auto values = zero_bits<pack<typename Reader::value_type, N>>();
  GPUKIT_NO_UNROLL for (unsigned k = 0; k < N; ++k) {
    GPUKIT_UNROLL for (unsigned j = 1; j < N; ++j)
      values[j - 1] = values[j];
    values[N - 1] = in[i + k];
  }
  return values;
}

/// `N` elements from any `i` on. A reader that can do better than one at a time has `load_from`.
template <unsigned N, class Reader>
__device__ GPUKIT_INLINE pack<typename Reader::value_type, N> load_anywhere(const Reader& in,
                                                                            std::size_t i) {
  if constexpr (requires { in.template load_from<N>(i); }) {
    return in.template load_from<N>(i);
  } else {
    return load_singly<N>(in, i);
  }
}

template <class T, int Axes>
struct memory_reader : layout<T, Axes> {
  using value_type = T;
  static constexpr std::size_t widest = sizeof(T);

  __device__ T operator[](std::size_t i) const { return *this->address(i); }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<T, N> load(std::size_t i) const {
    return pack<T, N>::load(this->address(i));
  }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<T, N> load_from(std::size_t i) const {
    const place_in_run<T> at = this->locate(i);
    if constexpr (Axes != 0) {
      if (at.onward < N) return load_rolled<N>(*this, i);
    }
    return load_unaligned<N>(at.address);
  }
};

/// A tensor's elements, with any strides. It can always give packs, so that a broadcast operand
/// never forces the other operands to load one element at a time.
template <class T, int Axes>
struct tensor_reader : memory_reader<T, Axes> {
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<T, N> load(std::size_t i) const {
    if (strided_layout<T, Axes>::template can_pack<N>()) return pack<T, N>::load(this->address(i));
    return load_from<N>(i, true);
  }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<T, N> load_from(std::size_t i, bool in_step = false) const {
    pack<T, N> values;
    if (this->map.template scatters<N>(in_step)) {
      const pack<int, N> offsets = this->map.template offsets<N>(i);
      GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
        values[k] = *bytes_past(this->data, offsets[k]);
      return values;
    }
    const auto at = this->map.locate(i);
    const T* const first = bytes_past(this->data, at.offset);
    if (at.onward < N) return load_rolled<N>(*this, i);
    if (is_narrow(sizeof(T)) && this->has_runs()) return load_unaligned<N>(first);
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
      values[k] = *bytes_past(first, k * this->map.step);
    return values;
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return true;
  }
};

/// Reads `Input` at the indices that a region of positions gives.
template <class Input, int Axes>
struct positioned_reader {
  using value_type = typename Input::value_type;
  static constexpr std::size_t widest = Input::widest;
  Input input;
  std::size_t start;
  index_map<Axes> map;

  __device__ GPUKIT_INLINE value_type operator[](std::size_t i) const {
    return input[start + static_cast<std::size_t>(map.locate(i).offset)];
  }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<value_type, N> load(std::size_t i) const {
    if (map.template scatters<N>(map.step == 1)) {
      const pack<int, N> offsets = map.template offsets<N>(i);
      pack<value_type, N> values;
      GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
        values[k] = input[start + static_cast<std::size_t>(offsets[k])];
      return values;
    }
    const auto at = map.locate(i);
    if (map.step != 1 || at.onward < N) return load_rolled<N>(*this, i);
    return load_anywhere<N>(input, start + static_cast<std::size_t>(at.offset));
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return true;
  }
};

/// `Reader` with packs at any alignment.
template <class Reader>
struct shifting_reader : Reader {
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<typename Reader::value_type, N> load(std::size_t i) const {
    return load_anywhere<N>(static_cast<const Reader&>(*this), i);
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return true;
  }
};

/// Calls `use` with `in`, or with a shifting_reader if `in` has narrow elements whose packs are not
/// aligned.
template <unsigned N, class Reader, class Use>
void with_best_loads(const Reader& in, const Use& use) {
  if constexpr (Reader::widest != 0 && is_narrow(Reader::widest)) {
    if (!in.template can_pack<N>()) return use(shifting_reader<Reader>{in});
  }
  use(in);
}

/// Whether `Generate` can make a whole pack at once. It is a concept because nvcc 13.0 wrongly
/// fails a requires-expression that names a data member.
template <class Generate, unsigned N>
concept generates_packs = requires(const Generate& rule) { rule.template load<N>(std::size_t{}); };

/// Elements that `Generate` works out from their index.
template <class T, class Generate>
struct generated_reader {
  using value_type = T;
  static constexpr std::size_t widest = 0;
  Generate generate;

  __device__ T operator[](std::size_t i) const { return generate(i); }
  template <unsigned N>
  __device__ GPUKIT_INLINE pack<T, N> load(std::size_t i) const {
    if constexpr (generates_packs<Generate, N>) {
      return generate.template load<N>(i);
    } else {
      pack<T, N> values;
      // Rounding `i` shows the compiler that neighbours share work, such as a block of random bits.
      GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
        values[k] = generate(i / N * N + k);
      return values;
    }
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return true;
  }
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
  __device__ GPUKIT_INLINE pack<Result, N> load_from(std::size_t i) const {
    return apply_to_packs<N>(load_anywhere<N>(slot<I, Inputs>::held, i)...);
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return (slot<I, Inputs>::held.template can_pack<N>() && ...);
  }

  __device__ GPUKIT_INLINE Result apply(const typename Inputs::value_type&... values) const {
    if constexpr (call_on<F, typename Inputs::value_type...>::is_possible) {
      return detail::call_with_elements<Result>(f, values...);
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

/// How many elements around index i `Reader` reads to make element i, or 0 if it has no stencil.
template <class Reader>
inline constexpr std::size_t window_cells = 0;
template <class Result, class F, class Indices, class... Inputs>
inline constexpr std::size_t window_cells<map_reader<Result, F, Indices, Inputs...>> =
    largest(window_cells<Inputs>...);
template <class Input, int Axes>
inline constexpr std::size_t window_cells<positioned_reader<Input, Axes>> = window_cells<Input>;

}  // namespace gpukit::inline GPUKIT_ABI::detail
