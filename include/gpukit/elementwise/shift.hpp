/// \file
/// Expressions that reach beyond an array's edges: shifts and padding.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/boundary.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/view_node.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Where the result's indices fall in the input.
template <class T, int Rank>
struct frame {
  coordinates<Rank> result;
  std::ptrdiff_t extents[Rank];
  std::ptrdiff_t offsets[Rank];  ///< The result's index of the input's first element.
  edge<T> beyond;
};

/// Reads a shifted or padded array: the input where it lies, and the boundary elsewhere.
template <class Input, int Rank>
struct framed_reader {
  using value_type = typename Input::value_type;
  static constexpr std::size_t widest = Input::widest;
  Input input;
  frame<value_type, Rank> window;

  __device__ GPUKIT_INLINE value_type operator[](std::size_t i) const {
    std::size_t onward = 0;
    const std::ptrdiff_t place = locate(i, onward);
    return place < 0 ? window.beyond.value : input[static_cast<std::size_t>(place)];
  }

  template <unsigned N>
  __device__ GPUKIT_INLINE pack<value_type, N> load(std::size_t i) const {
    std::size_t onward = 0;
    const std::ptrdiff_t place = locate(i, onward);
    if (place >= 0 && onward >= N) return load_anywhere<N>(input, static_cast<std::size_t>(place));
    return load_rolled<N>(*this, i);
  }

  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return true;
  }

  /// The input's index for `i`, or -1 for the boundary's constant. `onward` is how many elements
  /// from there on are consecutive in both the input and the result.
  __device__ GPUKIT_INLINE std::ptrdiff_t locate(std::size_t i, std::size_t& onward) const {
    std::ptrdiff_t index[Rank];
    window.result.split(i, index);
    std::ptrdiff_t place = 0;
    GPUKIT_UNROLL for (int axis = 0; axis < Rank; ++axis) {
      const std::ptrdiff_t extent = window.extents[axis];
      std::ptrdiff_t own = index[axis] - window.offsets[axis];
      if (own < 0 || own >= extent) {
        if (window.beyond.is_constant) return -1;
        own = window.beyond.inside(own, extent);
      } else if (axis == Rank - 1) {
        onward = smaller(static_cast<std::size_t>(extent - own),
                         window.result.extents[axis].cols - static_cast<std::size_t>(index[axis]));
      }
      place = place * extent + own;
    }
    return place;
  }
};

template <class Input>
struct framed_node {
  using value_type = typename Input::value_type;
  static constexpr int rank = Input::rank;
  static constexpr bool is_tensor = true;
  static constexpr bool is_transparent = false;
  static constexpr bool runs_user_code = Input::runs_user_code;
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = Input::operand_count;
  Input input;
  shape from, to;
  frame<value_type, rank> window;

  [[nodiscard]] shape dims(source_location caller) const {
    require_unchanged(from, input.dims(caller), caller);
    return to;
  }
  void describe(statement& work) const { describe_at_random(input, work); }
  template <int Mode>
  framed_reader<reader_of<Input>, rank> bind(const region* regions) const {
    return {input.template bind<own_layouts>(regions), window};
  }
};

/// The expression of the shape `to`, in which `in` starts at `offsets`.
template <class In>
auto framed(In&& in, const shape& to, const std::int64_t* offsets, const edge<value_of<In>>& beyond,
            source_location caller) {
  constexpr int rank = rank_of<In>();
  static_assert(valid_rank<rank>());
  const shape from = shape_of(in, caller);
  if (from.size() == 0 && to.size() != 0 && !beyond.is_constant) {
    refuse(caller, {"an array of ", shape_text(from),
                    " has no elements to repeat; pad it with boundary::constant"});
  }
  frame<value_of<In>, rank> window{coordinates<rank>::of(to), {}, {}, beyond};
  for (int axis = 0; axis < rank; ++axis) {
    const auto extent = static_cast<std::ptrdiff_t>(from[axis]);
    const auto most = static_cast<std::ptrdiff_t>(to[axis]);
    const std::ptrdiff_t period = beyond.period(extent);
    window.extents[axis] = extent;
    window.offsets[axis] = larger(-most, smaller<std::ptrdiff_t>(offsets[axis], most));
    if (period > 0 && window.offsets[axis] != offsets[axis]) {
      window.offsets[axis] = offsets[axis] % period;
    }
  }
  auto input = node_of(std::forward<In>(in));
  return expression(framed_node<decltype(input)>{input, from, to, window});
}

struct shift_function {
  template <array In>
  auto operator()(In&& in, const per_axis<rank_of<In>()>& offsets, const edge<value_of<In>>& beyond,
                  source_location caller = source_location::current()) const {
    const shape dims = shape_of(in, caller);
    return detail::framed(std::forward<In>(in), dims, offsets.values, beyond, caller);
  }
};

struct pad_function {
  template <array In>
  auto operator()(In&& in, const per_axis<rank_of<In>(), false>& widths,
                  const edge<value_of<In>>& beyond,
                  source_location caller = source_location::current()) const {
    shape dims = shape_of(in, caller);
    for (int axis = 0; axis < dims.rank; ++axis) {
      const std::size_t width = any_size(widths.values[axis]).checked("width", caller);
      dims.extents[axis] = any_size(dims[axis] + checked_product(2, width, "elements", caller))
                               .checked("extent", caller);
    }
    return detail::framed(std::forward<In>(in), checked_shape(dims, caller), widths.values, beyond,
                          caller);
  }

  template <array In>
  auto operator()(In&& in, any_size width, const edge<value_of<In>>& beyond,
                  source_location caller = source_location::current()) const {
    std::array<std::int64_t, rank_of<In>()> widths{};
    widths.fill(width.as_signed());
    return (*this)(std::forward<In>(in), widths, beyond, caller);
  }
};

}  // namespace detail

/// `shift(x, {offsets}, boundary)` is the tensor expression in which the elements of `x` have moved
/// that far towards higher indices along each axis, and the boundary fills the gap. With
/// boundary::wrap it is NumPy's `roll`.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto y = gk::shift(x, {1}, gk::boundary::wrap);  // {3, 1, 2}
/// ```
inline constexpr detail::shift_function shift{};

/// `pad(x, width, boundary)` is the tensor expression with `width` more indices at both ends of
/// every axis. `{widths}` gives one for each axis. Throws argument_error for a negative width, or
/// if the boundary would repeat the elements of an empty array.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto y = gk::pad(x, 1, gk::boundary::constant(0));  // {0, 1, 2, 3, 0}
/// ```
inline constexpr detail::pad_function pad{};

}  // namespace gpukit::inline GPUKIT_ABI
