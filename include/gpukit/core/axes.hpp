/// \file
/// How users name a tensor's axes, and give a number for each: extents, indices or offsets.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// `Count` axes of a tensor, as along gives them. `Keep` is set by keep().
template <int Count, bool Keep = false>
struct axis_list {
  static constexpr int count = Count;  ///< The number of axes.
  static constexpr bool keeps = Keep;  ///< Whether a reduction leaves them, with extent 1.
  std::int64_t axes[Count];            ///< As written: negative ones count from the end.

  /// Makes a reduction leave these axes with extent 1, so that its result broadcasts with its
  /// input, as in `x - mean(x, along(-1).keep())`.
  [[nodiscard]] constexpr axis_list<Count, true> keep() const {
    axis_list<Count, true> kept{};
    for (int i = 0; i < Count; ++i) kept.axes[i] = axes[i];
    return kept;
  }
};

namespace detail {

/// Use as `static_assert(valid_rank<Rank>())`, to fail with a message that names the rule.
template <int Rank>
constexpr bool valid_rank() {
  static_assert(Rank >= 1 && Rank <= max_rank, "gpukit: a tensor has from 1 to 8 axes");
  return true;
}

/// Use as `static_assert(one_for_each_axis<Count, Rank>())`, to fail with a clear message.
template <int Count, int Rank>
constexpr bool one_for_each_axis() {
  static_assert(Count == Rank, "gpukit: give one number for each axis of the tensor");
  return true;
}

/// A parameter that takes `{i, j, k}` or a `std::array`. Without `TakesOne`, a lone number is left
/// to another overload.
template <int Rank, bool TakesOne = true>
struct per_axis {
  template <class... Numbers>
    requires(sizeof...(Numbers) > (TakesOne ? 0 : 1) &&
             ((integer<Numbers> || std::floating_point<Numbers>) && ...))
  constexpr per_axis(Numbers... numbers) : per_axis(std::array{any_size(numbers).as_signed()...}) {}

  template <integer Number, std::size_t Count>
  constexpr per_axis(const std::array<Number, Count>& numbers) {
    static_assert(one_for_each_axis<static_cast<int>(Count), Rank>());
    for (std::size_t i = 0; i < smaller<std::size_t>(Count, Rank); ++i) {
      values[i] = static_cast<std::int64_t>(numbers[i]);
    }
  }

  std::int64_t values[larger(Rank, 1)] = {};
};

/// A parameter for the extents of a tensor whose rank is known.
template <int Rank>
using extents_of = per_axis<Rank, Rank == 1>;

template <class Number>
shape checked_extents(const Number* extents, std::size_t count, source_location caller) {
  shape dims;
  for (std::size_t i = 0; i < smaller<std::size_t>(count, max_rank); ++i) {
    dims.append(any_size(extents[i]).checked("extent", caller));
  }
  return checked_shape(dims, caller);
}

/// `{extents}`, as the array that another tensor's `shape()` would give.
template <std::size_t Rank>
std::array<std::size_t, Rank> extent_array(const any_size (&extents)[Rank],
                                           source_location caller) {
  std::array<std::size_t, Rank> all_extents{};
  for (std::size_t i = 0; i < Rank; ++i) all_extents[i] = extents[i].checked("extent", caller);
  return all_extents;
}

template <int Rank>
std::array<std::size_t, Rank> extent_array(const shape& dims) {
  std::array<std::size_t, Rank> all_extents{};
  for (int axis = 0; axis < dims.rank; ++axis) all_extents.data()[axis] = dims[axis];
  return all_extents;
}

/// `extents` as a shape. It runs several times a call, so it initialises the result without a loop.
template <std::size_t Rank>
shape shape_from(const std::array<std::size_t, Rank>& extents) {
  return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
    return shape{static_cast<int>(Rank), {extents[Axis]...}};
  }(std::make_index_sequence<Rank>{});
}

/// `axis` counted from the front. On the host, throws unless it is from `-rank` to `rank - 1`.
GPUKIT_FN constexpr int checked_axis(std::int64_t axis, int rank,
                                     [[maybe_unused]] source_location caller) {
#ifndef __CUDA_ARCH__
  if (axis < -rank || axis >= rank) {
    refuse(caller, {"axis ", axis, " is out of range: with ", rank, " axes it must be from ", -rank,
                    " to ", rank - 1});
  }
#endif
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

/// A set of axes, with axis k as bit k.
using axis_set = unsigned;

constexpr bool has_axis(axis_set set, int axis) { return (set >> axis & 1) != 0; }

template <std::size_t Count>
axis_set checked_axes(const std::int64_t (&axes)[Count], int rank, source_location caller) {
  axis_set set = 0;
  for (const std::int64_t given : axes) {
    const int axis = checked_axis(given, rank, caller);
    if (has_axis(set, axis)) refuse(caller, {"axis ", axis, " of ", rank, " is named twice"});
    set |= 1U << axis;
  }
  return set;
}

/// The axis of a function that takes only one.
template <int Count, bool Keep>
int only_axis(const axis_list<Count, Keep>& chosen, int rank, source_location caller) {
  static_assert(Count == 1, "gpukit: this function works along one axis at a time");
  return checked_axis(chosen.axes[0], rank, caller);
}

struct along_function {
  template <integer... Axes>
    requires(sizeof...(Axes) > 0)
  constexpr axis_list<sizeof...(Axes)> operator()(Axes... axes) const {
    return {{static_cast<std::int64_t>(axes)...}};
  }
};

}  // namespace detail

/// `along(axes...)` names the axes that a function works along, as NumPy's `axis=` does. Negative
/// ones count from the end. The function throws argument_error for one that is out of range or
/// repeated.
/// ```cpp
/// gk::device_tensor<float, 1> means = gk::mean(u, gk::along(0, 1));  // {3, 35, 400}
/// ```
inline constexpr detail::along_function along{};

}  // namespace gpukit::inline GPUKIT_ABI
