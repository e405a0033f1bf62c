/// \file
/// The frequency of each bin of a spectrum, and moving frequency 0 to the middle and back.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/generators.hpp>
#include <gpukit/elementwise/shift.hpp>
#include <gpukit/libraries/fft/along_axes.hpp>
#include <gpukit/libraries/fft/problem.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class T>
struct frequency_at {
  std::size_t length, first_negative;
  double step;

  __device__ T operator()(std::size_t bin) const {
    const auto cycles = static_cast<std::int64_t>(bin < first_negative ? bin : bin - length);
    return static_cast<T>(static_cast<double>(cycles) * step);
  }
};

template <class T>
auto frequencies(any_size points, double spacing, bool is_real, source_location caller) {
  const std::size_t length = points.checked("length", caller);
  if (!(spacing > 0)) refuse(caller, {"the spacing is ", spacing, ", but must be above 0"});
  const frequency_at<T> rule{length, is_real ? length : divide_up(length, 2),
                             1 / (static_cast<double>(length) * spacing)};
  return generated_vector<T>(is_real ? fft_extent{1, length}.bins() : length, rule, caller);
}

/// The type of fftshift and ifftshift. It rolls each axis by half its extent, forwards if `Sign` is
/// 1.
template <int Sign>
struct half_roll_function {
  template <array In, int Count>
  auto operator()(In&& in, const axis_list<Count>& chosen,
                  source_location caller = source_location::current()) const {
    const shape dims = shape_of(in, caller);
    const axis_set rolled = checked_axes(chosen.axes, dims.rank, caller);
    std::array<std::int64_t, rank_of<In>()> offsets{};
    for (int axis = 0; axis < dims.rank; ++axis) {
      if (has_axis(rolled, axis))
        offsets.data()[axis] = Sign * static_cast<std::int64_t>(dims[axis] / 2);
    }
    return gpukit::shift(std::forward<In>(in), offsets, boundary::wrap, caller);
  }

  template <array In>
  auto operator()(In&& in, source_location caller = source_location::current()) const {
    return (*this)(std::forward<In>(in), every_axis<rank_of<In>()>{}, caller);
  }
};

}  // namespace detail

/// The expression with the frequency of each bin that fft() gives for `length` points that are
/// `spacing` apart: those from 0 up, and then the negative ones. Throws argument_error unless
/// `spacing` is positive.
/// ```cpp
/// const gk::device_vector<float> hertz = gk::fftfreq<float>(4, 0.25);  // {0, 1, -2, -1}
/// ```
template <detail::real_number T = double>
auto fftfreq(any_size length, double spacing = 1,
             source_location caller = source_location::current()) {
  return detail::frequencies<T>(length, spacing, false, caller);
}

/// As fftfreq(), for the `length / 2 + 1` bins of rfft(), of which none is negative.
template <detail::real_number T = double>
auto rfftfreq(any_size length, double spacing = 1,
              source_location caller = source_location::current()) {
  return detail::frequencies<T>(length, spacing, true, caller);
}

/// `fftshift(x)` is the tensor expression that has frequency 0 in the middle of every axis, or with
/// `along(...)` of those axes.
/// ```cpp
/// const gk::device_vector<float> hertz = gk::fftfreq<float>(4, 0.25);  // {0, 1, -2, -1}
/// const gk::device_vector<float> centred = gk::fftshift(hertz);        // {-2, -1, 0, 1}
/// ```
inline constexpr detail::half_roll_function<1> fftshift{};

/// `ifftshift(x)` undoes fftshift. The two differ where an extent is odd.
inline constexpr detail::half_roll_function<-1> ifftshift{};

}  // namespace gpukit::inline GPUKIT_ABI
