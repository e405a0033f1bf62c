/// \file
/// The readers that take element `i` from some other place in their input.
///
/// A mapping gives its result's `rank` and shape, is made `of` its input's shape, and maps an
/// index. If `keeps_packs`, the N indices from a multiple of N map to one whole pack.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/execution/index_check.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

struct reversing {
  std::size_t size;

  static constexpr int rank(int input) { return input; }
  static shape result(const shape& in, std::size_t /*repeats*/, source_location /*caller*/) {
    return in;
  }
  static reversing of(const shape& in, std::size_t /*repeats*/) { return {in.size()}; }
  __device__ std::size_t operator()(std::size_t i) const { return size - 1 - i; }
  [[nodiscard]] __device__ bool keeps_packs(unsigned length) const { return size % length == 0; }
};

struct as_each_row {
  divider width;

  static constexpr int rank(int /*input*/) { return 2; }
  static shape result(const shape& in, std::size_t repeats, source_location caller) {
    checked_product(repeats, in.size(), "elements", caller);
    return matrix_shape(repeats, in.size());
  }
  static as_each_row of(const shape& in, std::size_t /*repeats*/) {
    return {divider::by(in.size())};
  }
  __device__ std::size_t operator()(std::size_t i) const { return width.split(i).col; }
  [[nodiscard]] __device__ bool keeps_packs(unsigned length) const {
    return width.cols % length == 0;
  }
};

struct as_each_column {
  divider width;

  static constexpr int rank(int /*input*/) { return 2; }
  static shape result(const shape& in, std::size_t repeats, source_location caller) {
    checked_product(in.size(), repeats, "elements", caller);
    return matrix_shape(in.size(), repeats);
  }
  static as_each_column of(const shape& /*in*/, std::size_t repeats) {
    return {divider::by(repeats)};
  }
  __device__ std::size_t operator()(std::size_t i) const { return width.split(i).row; }
  /// Whether the N indices from a multiple of N all map to one.
  [[nodiscard]] __device__ bool merges_packs(unsigned length) const {
    return width.cols % length == 0;
  }
};

struct as_every_element {
  static constexpr int rank(int /*input*/) { return 0; }
  static shape result(const shape& in, std::size_t /*repeats*/, source_location caller) {
    if (in.size() != 1) refuse(caller, {"scalar needs exactly 1 element, not ", shape_text(in)});
    return {};
  }
  static as_every_element of(const shape& /*in*/, std::size_t /*repeats*/) { return {}; }
  __device__ std::size_t operator()(std::size_t /*i*/) const { return 0; }
};

/// Reads `Input` at the indices that `Mapping` gives. It can always give packs, so that it never
/// forces the other operands to load one element at a time.
template <class Mapping, class Input>
struct remap_reader {
  using value_type = typename Input::value_type;
  static constexpr std::size_t widest = std::is_empty_v<Mapping> ? 0 : Input::widest;
  Input input;
  Mapping place;

  __device__ GPUKIT_INLINE value_type operator[](std::size_t i) const { return input[place(i)]; }

  template <unsigned N>
  __device__ GPUKIT_INLINE pack<value_type, N> load(std::size_t i) const {
    pack<value_type, N> values;
    if constexpr (requires { place.keeps_packs(N); }) {
      if (place.keeps_packs(N) && input.template can_pack<N>()) {
        constexpr bool backwards = std::is_same_v<Mapping, reversing>;
        const auto whole = input.template load<N>(place(backwards ? i + N - 1 : i));
        GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
          values[k] = whole[backwards ? N - 1 - k : k];
        return values;
      }
    } else if constexpr (requires { place.merges_packs(N); }) {
      if (place.merges_packs(N)) {
        const std::size_t only = place(i);
        GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
          values[k] = input[only];
        return values;
      }
    }
    return load_from<N>(i);
  }

  template <unsigned N>
  __device__ GPUKIT_INLINE pack<value_type, N> load_from(std::size_t i) const {
    if constexpr (std::is_same_v<Mapping, reversing>) {
      const auto whole = load_anywhere<N>(input, place(i + N - 1));
      pack<value_type, N> values;
      GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
        values[k] = whole[N - 1 - k];
      return values;
    } else {
      return load_singly<N>(*this, i);
    }
  }

  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return true;
  }
};

/// Reads `source[indices[i]]`. For an index that is out of range it reads element 0, so that later
/// steps see a real value.
template <class Source, class Indices>
struct gather_reader {
  using value_type = typename Source::value_type;
  static constexpr std::size_t widest = larger(Indices::widest, sizeof(value_type));
  Source source;
  Indices indices;
  index_guard guard;

  [[nodiscard]] __device__ GPUKIT_INLINE std::size_t checked(typename Indices::value_type i) const {
    return guard.admits(i) ? static_cast<std::size_t>(i) : 0;
  }

  __device__ GPUKIT_INLINE value_type operator[](std::size_t i) const {
    return source[checked(indices[i])];
  }

  template <unsigned N>
  __device__ GPUKIT_INLINE pack<value_type, N> load(std::size_t i) const {
    const auto wanted = indices.template load<N>(i);
    std::size_t places[N];
    pack<value_type, N> values;
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
      places[k] = checked(wanted[k]);
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
      values[k] = source[places[k]];
    return values;
  }

  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return indices.template can_pack<N>();
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
