/// \file
/// Fourier transforms of any length, with NumPy's signs and scaling. They need cuFFT, or Eigen on
/// the CPU back end.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/core/trace.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/libraries/fft/along_axes.hpp>
#include <gpukit/libraries/fft/cache.hpp>
#include <gpukit/libraries/fft/call.hpp>
#include <gpukit/libraries/fft/frequencies.hpp>
#include <gpukit/libraries/fft/plan.hpp>
#include <gpukit/libraries/fft/problem.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class Out>
using complex_like = complex<real_part<value_of<Out>>>;

template <class From, class To, class In, class Out>
void fft_into(const fft_extent& signal, fft_direction direction, const In& x, Out& out,
              source_location caller) {
  const fft_problem problem = fft_problem_for<From, To>(signal);
  // Before planning, so that a refused call evicts no plan.
  common_shape(problem.output_shape(shape_of(x, caller)), shape_of(out, caller), caller);
  detail::run_fft<From, To>(cached_fft(problem, caller), direction, x, out, caller);
}

template <class From, class To, class In>
auto fft_of(const fft_extent& signal, fft_direction direction, const In& x,
            source_location caller) {
  return detail::new_fft<From, To>(cached_fft(fft_problem_for<From, To>(signal), caller), direction,
                                   x, caller);
}

template <class In>
fft_extent each_row_of(const In& x, source_location caller) {
  return fft_extent_of(shape_of(x, caller));
}

template <class In>
fft_extent both_axes_of(const In& x, source_location caller) {
  static_assert(rank_of<In>() == 2,
                "gpukit: fft2 and ifft2 need a matrix; see a vector as one with as_matrix(x, rows, "
                "cols), or transform each frame of a tensor with fftn(x, along(-2, -1))");
  return fft_extent_of(shape_of(x, caller), 2);
}

}  // namespace detail

/// Writes the transform of the vector `x`, or of each row of the matrix `x`, to `out`: bin k is the
/// sum over j of `x[j] * exp(-2 pi i j k / n)`.
///
/// `x` is a real or complex container, view, expression or host range. `out` is complex, sets the
/// precision, and may alias `x`. The call waits if the host can touch an operand or an expression
/// runs your code, and may wait if its plan is not among the device's 16 latest. Throws
/// argument_error if the shapes differ, if a size is past the back end's limit, or if a graph is
/// being recorded, which needs an fft_plan.
template <detail::array In, detail::array Out>
void fft(const In& x, Out&& out, source_location caller = source_location::current()) {
  GPUKIT_TRACE("fft");
  using element = detail::complex_like<Out>;
  detail::fft_into<element, element>(detail::each_row_of(x, caller), detail::fft_direction::forward,
                                     x, out, caller);
}

/// The transform of the vector `x`, or of each row, in a new container. Its elements are
/// `complex<double>` if `x` has double precision or holds integers, and otherwise `complex<float>`.
/// ```cpp
/// const gk::device_vector<float> x{1, 2, 0, 0};
/// auto spectrum = gk::fft(x);  // {3, 1 - 2i, -1, 1 + 2i}
/// ```
template <detail::array In>
[[nodiscard]] auto fft(const In& x, source_location caller = source_location::current()) {
  GPUKIT_TRACE("fft");
  using element = complex<detail::fft_precision<In>>;
  return detail::fft_of<element, element>(detail::each_row_of(x, caller),
                                          detail::fft_direction::forward, x, caller);
}

/// Undoes fft(): the exponent is positive, and the sum is divided by n. Otherwise as fft().
template <detail::array In, detail::array Out>
void ifft(const In& spectrum, Out&& out, source_location caller = source_location::current()) {
  GPUKIT_TRACE("ifft");
  using element = detail::complex_like<Out>;
  detail::fft_into<element, element>(detail::each_row_of(spectrum, caller),
                                     detail::fft_direction::inverse, spectrum, out, caller);
}

/// Undoes fft(), and returns the result in a new container.
/// ```cpp
/// auto again = gk::ifft(spectrum);
/// ```
template <detail::array In>
[[nodiscard]] auto ifft(const In& spectrum, source_location caller = source_location::current()) {
  GPUKIT_TRACE("ifft");
  using element = complex<detail::fft_precision<In>>;
  return detail::fft_of<element, element>(detail::each_row_of(spectrum, caller),
                                          detail::fft_direction::inverse, spectrum, caller);
}

/// As fft() for a real `x`, but it writes only each row's first `n / 2 + 1` bins. The others are
/// their conjugates.
template <detail::array In, detail::array Out>
void rfft(const In& x, Out&& out, source_location caller = source_location::current()) {
  GPUKIT_TRACE("rfft");
  using part = detail::real_part<detail::value_of<Out>>;
  detail::fft_into<part, complex<part>>(detail::each_row_of(x, caller),
                                        detail::fft_direction::forward, x, out, caller);
}

/// The first `n / 2 + 1` bins of each row's transform, for a real `x`, in a new container.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 0, 0};
/// auto spectrum = gk::rfft(x);  // 3 complex<float>
/// ```
template <detail::array In>
[[nodiscard]] auto rfft(const In& x, source_location caller = source_location::current()) {
  GPUKIT_TRACE("rfft");
  using part = detail::fft_precision<In>;
  return detail::fft_of<part, complex<part>>(detail::each_row_of(x, caller),
                                             detail::fft_direction::forward, x, caller);
}

/// Undoes rfft(). `out` is real, and its rows give the length n.
///
/// It leaves `spectrum` unchanged, and ignores the imaginary part of bin 0 and, if n is even, of
/// bin `n / 2`. Throws argument_error unless a row has `n / 2 + 1` bins. Otherwise as fft().
template <detail::array In, detail::array Out>
void irfft(const In& spectrum, Out&& out, source_location caller = source_location::current()) {
  GPUKIT_TRACE("irfft");
  using part = detail::real_part<detail::value_of<Out>>;
  const detail::shape dims = detail::shape_of(spectrum, caller);
  const std::size_t length = detail::irfft_length_in(detail::shape_of(out, caller), dims);
  detail::fft_into<complex<part>, part>(detail::real_signal_of(dims, length, caller),
                                        detail::fft_direction::inverse, spectrum, out, caller);
}

/// Undoes rfft(), and returns a new container whose rows have `length` points.
template <detail::array In>
[[nodiscard]] auto irfft(const In& spectrum, any_size length,
                         source_location caller = source_location::current()) {
  GPUKIT_TRACE("irfft");
  using part = detail::fft_precision<In>;
  const detail::fft_extent signal = detail::real_signal_of(
      detail::shape_of(spectrum, caller), length.checked("length", caller), caller);
  return detail::fft_of<complex<part>, part>(signal, detail::fft_direction::inverse, spectrum,
                                             caller);
}

/// Undoes rfft() for a signal of the even length `2 * (bins - 1)`. Throws argument_error if there
/// is just one bin.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 0, 0};
/// auto spectrum = gk::rfft(x);  // 3 complex<float>
/// auto autocorrelation = gk::irfft(gk::abs2(spectrum));  // {5, 2, 0, 2}
/// ```
template <detail::array In>
[[nodiscard]] auto irfft(const In& spectrum, source_location caller = source_location::current()) {
  return gpukit::irfft(spectrum,
                       detail::even_length_for(detail::shape_of(spectrum, caller), caller), caller);
}

/// As fft(), but along both axes of the matrix `x`.
template <detail::array In, detail::array Out>
void fft2(const In& x, Out&& out, source_location caller = source_location::current()) {
  GPUKIT_TRACE("fft2");
  using element = detail::complex_like<Out>;
  detail::fft_into<element, element>(detail::both_axes_of(x, caller),
                                     detail::fft_direction::forward, x, out, caller);
}

/// The transform along both axes of the matrix `x`, in a new container.
template <detail::array In>
[[nodiscard]] auto fft2(const In& x, source_location caller = source_location::current()) {
  GPUKIT_TRACE("fft2");
  using element = complex<detail::fft_precision<In>>;
  return detail::fft_of<element, element>(detail::both_axes_of(x, caller),
                                          detail::fft_direction::forward, x, caller);
}

/// Undoes fft2(), dividing by the number of elements. Otherwise as fft().
template <detail::array In, detail::array Out>
void ifft2(const In& spectrum, Out&& out, source_location caller = source_location::current()) {
  GPUKIT_TRACE("ifft2");
  using element = detail::complex_like<Out>;
  detail::fft_into<element, element>(detail::both_axes_of(spectrum, caller),
                                     detail::fft_direction::inverse, spectrum, out, caller);
}

/// Undoes fft2(), and returns the result in a new container.
template <detail::array In>
[[nodiscard]] auto ifft2(const In& spectrum, source_location caller = source_location::current()) {
  GPUKIT_TRACE("ifft2");
  using element = complex<detail::fft_precision<In>>;
  return detail::fft_of<element, element>(detail::both_axes_of(spectrum, caller),
                                          detail::fft_direction::inverse, spectrum, caller);
}

/// `fftn(x)` is the transform along every axis, and `fftn(x, along(...))` along some. Put an output
/// of the same rank after `x` to have it written there. Otherwise it is like fft().
inline constexpr detail::all_axes_function<detail::forward_along> fftn{"fftn"};

/// `ifftn(spectrum)` undoes fftn, and has the same forms.
inline constexpr detail::all_axes_function<detail::inverse_along> ifftn{"ifftn"};

/// `rfftn(x)` is fftn for a real `x`, with only `n / 2 + 1` bins along the last of the axes.
inline constexpr detail::all_axes_function<detail::real_forward_along> rfftn{"rfftn"};

/// `irfftn(spectrum, length)` undoes rfftn, where the last of the axes had `length` points. Pass an
/// output instead of the length to have it written there. With neither, the length is
/// `2 * (bins - 1)`. `along(...)` comes last.
/// ```cpp
/// return gk::irfftn(-gk::rfftn(f) / squares, n);
/// ```
inline constexpr detail::irfftn_function irfftn{{"irfftn"}};

/// fft() along the axis that `along(k)` names.
template <detail::array In>
[[nodiscard]] auto fft(const In& x, const axis_list<1>& axes,
                       source_location caller = source_location::current()) {
  return fftn(x, axes, caller);
}

/// fft() along the axis that `along(k)` names, written to `out`.
template <detail::array In, detail::array Out>
void fft(const In& x, Out&& out, const axis_list<1>& axes,
         source_location caller = source_location::current()) {
  fftn(x, out, axes, caller);
}

/// ifft() along the axis that `along(k)` names.
template <detail::array In>
[[nodiscard]] auto ifft(const In& x, const axis_list<1>& axes,
                        source_location caller = source_location::current()) {
  return ifftn(x, axes, caller);
}

/// ifft() along the axis that `along(k)` names, written to `out`.
template <detail::array In, detail::array Out>
void ifft(const In& x, Out&& out, const axis_list<1>& axes,
          source_location caller = source_location::current()) {
  ifftn(x, out, axes, caller);
}

/// rfft() along the axis that `along(k)` names.
template <detail::array In>
[[nodiscard]] auto rfft(const In& x, const axis_list<1>& axes,
                        source_location caller = source_location::current()) {
  return rfftn(x, axes, caller);
}

/// rfft() along the axis that `along(k)` names, written to `out`.
template <detail::array In, detail::array Out>
void rfft(const In& x, Out&& out, const axis_list<1>& axes,
          source_location caller = source_location::current()) {
  rfftn(x, out, axes, caller);
}

/// irfft() along the axis that `along(k)` names.
template <detail::array In>
[[nodiscard]] auto irfft(const In& x, const axis_list<1>& axes,
                         source_location caller = source_location::current()) {
  return irfftn(x, axes, caller);
}

/// irfft() along the axis that `along(k)` names, written to `out`.
template <detail::array In, detail::array Out>
void irfft(const In& x, Out&& out, const axis_list<1>& axes,
           source_location caller = source_location::current()) {
  irfftn(x, out, axes, caller);
}

/// fft2() along the two axes that `along(j, k)` names.
template <detail::array In>
[[nodiscard]] auto fft2(const In& x, const axis_list<2>& axes,
                        source_location caller = source_location::current()) {
  return fftn(x, axes, caller);
}

/// fft2() along the two axes that `along(j, k)` names, written to `out`.
template <detail::array In, detail::array Out>
void fft2(const In& x, Out&& out, const axis_list<2>& axes,
          source_location caller = source_location::current()) {
  fftn(x, out, axes, caller);
}

/// ifft2() along the two axes that `along(j, k)` names.
template <detail::array In>
[[nodiscard]] auto ifft2(const In& x, const axis_list<2>& axes,
                         source_location caller = source_location::current()) {
  return ifftn(x, axes, caller);
}

/// ifft2() along the two axes that `along(j, k)` names, written to `out`.
template <detail::array In, detail::array Out>
void ifft2(const In& x, Out&& out, const axis_list<2>& axes,
           source_location caller = source_location::current()) {
  ifftn(x, out, axes, caller);
}

/// irfft() along the axis that `along(k)` names, which gets `length` points.
template <detail::array In>
[[nodiscard]] auto irfft(const In& spectrum, any_size length, const axis_list<1>& axes,
                         source_location caller = source_location::current()) {
  return irfftn(spectrum, length, axes, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI

#include <gpukit/core/restore_macros.hpp>
