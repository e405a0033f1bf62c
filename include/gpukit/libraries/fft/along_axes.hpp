/// \file
/// Transforms along any axes, by viewing the arrays with those axes last.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/views.hpp>
#include <gpukit/libraries/fft/cache.hpp>
#include <gpukit/libraries/fft/call.hpp>
#include <gpukit/libraries/fft/problem.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Every axis of an array of `Rank`. Unlike an axis_list, it compiles no kernel that permutes.
template <int Rank>
struct every_axis : axis_list<Rank> {
  constexpr every_axis() : axis_list<Rank>{} {
    for (int axis = 0; axis < Rank; ++axis) this->axes[axis] = axis;
  }
};

/// The axis along which a real signal's spectrum is cut in half.
template <int Rank, int Count>
int halved_axis(const axis_list<Count>& chosen, source_location caller) {
  static_assert(Count <= Rank, "gpukit: along names more axes than the array has");
  checked_axes(chosen.axes, Rank, caller);
  return checked_axis(chosen.axes[Count - 1], Rank, caller);
}

/// The other axes, and then the chosen ones as they were written.
template <int Rank, int Count>
std::array<int, Rank> with_axes_last(const axis_list<Count>& chosen, source_location caller) {
  const axis_set moved = checked_axes(chosen.axes, Rank, caller);
  std::array<int, Rank> order{};
  std::size_t filled = 0;
  for (int axis = 0; axis < Rank; ++axis) {
    if (!has_axis(moved, axis)) order[filled++] = axis;
  }
  for (const std::int64_t axis : chosen.axes) order[filled++] = checked_axis(axis, Rank, caller);
  return order;
}

template <int First, int Count, int All>
axis_list<Count> part_of_axes(const axis_list<All>& all_axes) {
  axis_list<Count> some{};
  for (int i = 0; i < Count; ++i) some.axes[i] = all_axes.axes[First + i];
  return some;
}

/// Transforms along the last `count` axes, with one plan. The shapes have been checked.
template <class From, class To, class In, class Out>
void transform_last_axes(fft_direction direction, const In& x, Out&& out, int count,
                         source_location caller) {
  const shape signal = complex_number<To> ? shape_of(x, caller) : shape_of(out, caller);
  detail::run_fft<From, To>(
      cached_fft(fft_problem_for<From, To>(fft_extent_of(signal, count)), caller), direction, x,
      out, caller);
}

/// Transforms along `chosen`, in several steps if one plan cannot take them all. The shapes have
/// been checked.
template <class From, class To, class In, class Out, class Axes>
void transform_axes(fft_direction direction, const In& x, Out& out, const Axes& chosen,
                    source_location caller) {
  constexpr int rank = rank_of<In>();
  if constexpr (Axes::count > max_fft_axes) {
    // The real step takes the last axes. It comes first going forward, and last going back.
    using spectrum = complex<real_part<To>>;
    constexpr int more = Axes::count - max_fft_axes;
    const auto early = part_of_axes<0, more>(chosen);
    const auto late = part_of_axes<more, max_fft_axes>(chosen);
    auto between = make_container<spectrum, rank, In>(
        complex_number<To> ? shape_of(out, caller) : shape_of(x, caller), caller);
    if constexpr (complex_number<To>) {
      detail::transform_axes<From, To>(direction, x, between, late, caller);
      detail::transform_axes<To, To>(direction, between, out, early, caller);
    } else {
      detail::transform_axes<From, From>(direction, x, between, early, caller);
      detail::transform_axes<From, To>(direction, between, out, late, caller);
    }
  } else if constexpr (rank == 1 || std::is_same_v<Axes, every_axis<rank>>) {
    detail::transform_last_axes<From, To>(direction, x, out, Axes::count, caller);
  } else {
    const std::array<int, rank> order = with_axes_last<rank>(chosen, caller);
    detail::transform_last_axes<From, To>(direction, gpukit::permute(x, order, caller),
                                          gpukit::permute(out, order, caller), Axes::count, caller);
  }
}

/// The calls of one kind of transform.
template <fft_kind Kind, fft_direction Direction>
struct transform_along {
  template <class Real>
  using from = std::conditional_t<Kind == fft_kind::real_to_complex, Real, complex<Real>>;
  template <class Real>
  using to = std::conditional_t<Kind == fft_kind::complex_to_real, Real, complex<Real>>;

  /// The shape of the result. `length` is that of a real result's halved axis.
  static shape result_shape(shape dims, int axis, std::size_t length, source_location caller) {
    std::size_t& extent = dims.extents[axis];
    if (Kind == fft_kind::real_to_complex) extent = fft_extent{1, extent}.bins();
    if (Kind == fft_kind::complex_to_real) {
      extent = real_signal_of(vector_shape(extent), length, caller).length;
    }
    return dims;
  }

  template <class In, class Out, class Axes>
  static void write(const In& x, Out& out, const Axes& chosen, source_location caller) {
    using real = real_part<value_of<Out>>;
    static_assert(same_rank<rank_of<Out>(), rank_of<In>()>());
    const int axis = halved_axis<rank_of<In>()>(chosen, caller);
    const shape given = shape_of(out, caller);
    const shape wanted = result_shape(shape_of(x, caller), axis, given[axis], caller);
    if (given != wanted) refuse_sizes(wanted, given, caller, nullptr);
    detail::transform_axes<from<real>, to<real>>(Direction, x, out, chosen, caller);
  }

  template <class In, class Axes>
  static auto make(const In& x, std::size_t length, const Axes& chosen, source_location caller) {
    const int axis = halved_axis<rank_of<In>()>(chosen, caller);
    auto out = make_container<to<fft_precision<In>>, rank_of<In>(), In>(
        result_shape(shape_of(x, caller), axis, length, caller), caller);
    write(x, out, chosen, caller);
    return out;
  }

  /// A real result gets the even length.
  template <class In, class Axes>
  static auto make(const In& x, const Axes& chosen, source_location caller) {
    const std::size_t bins = shape_of(x, caller)[halved_axis<rank_of<In>()>(chosen, caller)];
    const bool is_real = Kind == fft_kind::complex_to_real;
    return make(x, is_real ? even_length_for(vector_shape(bins), caller) : 0, chosen, caller);
  }
};

using forward_along = transform_along<fft_kind::complex_to_complex, fft_direction::forward>;
using inverse_along = transform_along<fft_kind::complex_to_complex, fft_direction::inverse>;
using real_forward_along = transform_along<fft_kind::real_to_complex, fft_direction::forward>;
using real_inverse_along = transform_along<fft_kind::complex_to_real, fft_direction::inverse>;

/// The type of fftn, ifftn and rfftn. Given no axes, a call transforms along all of them.
template <class Transform>
struct all_axes_function {
  const char* name;

  template <array In>
  [[nodiscard]] auto operator()(const In& x,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE(name);
    return Transform::make(x, every_axis<rank_of<In>()>{}, caller);
  }

  template <array In, int Count>
  [[nodiscard]] auto operator()(const In& x, const axis_list<Count>& chosen,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE(name);
    return Transform::make(x, chosen, caller);
  }

  template <array In, array Out>
  void operator()(const In& x, Out&& out,
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE(name);
    Transform::write(x, out, every_axis<rank_of<In>()>{}, caller);
  }

  template <array In, array Out, int Count>
  void operator()(const In& x, Out&& out, const axis_list<Count>& chosen,
                  source_location caller = source_location::current()) const {
    GPUKIT_TRACE(name);
    Transform::write(x, out, chosen, caller);
  }
};

struct irfftn_function : all_axes_function<real_inverse_along> {
  using all_axes_function::operator();

  template <array In>
  [[nodiscard]] auto operator()(const In& spectrum, any_size length,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE(name);
    return real_inverse_along::make(spectrum, length.checked("length", caller),
                                    every_axis<rank_of<In>()>{}, caller);
  }

  template <array In, int Count>
  [[nodiscard]] auto operator()(const In& spectrum, any_size length, const axis_list<Count>& chosen,
                                source_location caller = source_location::current()) const {
    GPUKIT_TRACE(name);
    return real_inverse_along::make(spectrum, length.checked("length", caller), chosen, caller);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
