/// \file
/// A Fourier transform that is planned once and run many times.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/libraries/fft/cache.hpp>
#include <gpukit/libraries/fft/call.hpp>
#include <gpukit/libraries/fft/problem.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// A Fourier transform of one size and its inverse, on the device that was current when it was
/// made.
///
/// `T` is the type of the signal. With `complex<float>` or `complex<double>` the plan does what
/// fft() and ifft() do; with `float` or `double`, what rfft() and irfft() do. Unlike them, it can
/// be used while a graph is recorded, and the graph then keeps what it needs. Threads and streams
/// may share a plan. Destroying one waits for its device.
/// ```cpp
/// const gk::fft_plan<float> plan(x.size());
/// plan.forward(x, spectrum);
/// auto again = plan.inverse(spectrum);
/// ```
template <class T>
class fft_plan {
  static_assert(detail::fft_real<detail::real_part<T>>,
                "gpukit: an fft_plan is for float, double, complex<float> or complex<double>");

 public:
  using value_type = T;                                 ///< An element of the signal.
  using spectrum_type = complex<detail::real_part<T>>;  ///< An element of the spectrum.

  /// A plan for an empty vector.
  fft_plan() = default;

  /// A plan for a vector of `length` points. Throws argument_error if that is past the back end's
  /// limit, or if a graph is being recorded.
  explicit fft_plan(any_size length, source_location caller = source_location::current())
      : fft_plan(1, length, caller) {}

  /// A plan for each row of a `rows` x `length` matrix. Throws argument_error if that is past the
  /// back end's limit, or if a graph is being recorded.
  explicit fft_plan(any_size rows, any_size length,
                    source_location caller = source_location::current()) {
    prepare({rows.checked("row count", caller), length.checked("length", caller)}, caller);
  }

  /// A plan that does what fft2() and ifft2() do. `T` must be complex.
  [[nodiscard]] static fft_plan two_dimensional(
      any_size rows, any_size cols, source_location caller = source_location::current()) {
    static_assert(detail::complex_number<T>,
                  "gpukit: a two-dimensional fft_plan is for complex<float> or complex<double>; it "
                  "takes real input too");
    fft_plan made;
    const std::size_t height = rows.checked("row count", caller);
    made.prepare({height, cols.checked("column count", caller), 1, height}, caller);
    return made;
  }

  fft_plan(const fft_plan&) = delete;
  fft_plan& operator=(const fft_plan&) = delete;
  /// Takes `other`'s plan and leaves it one for an empty vector.
  fft_plan(fft_plan&& other) noexcept
      : forward_(std::exchange(other.forward_, {})), inverse_(std::exchange(other.inverse_, {})) {}
  /// Takes `other`'s plan and leaves it one for an empty vector.
  fft_plan& operator=(fft_plan&& other) noexcept {
    forward_ = std::exchange(other.forward_, {});
    inverse_ = std::exchange(other.inverse_, {});
    return *this;
  }

  /// The number of rows, which is 1 for a vector.
  [[nodiscard]] std::size_t rows() const { return forward_.problem.signal.rows; }
  /// The number of points in a row of the signal.
  [[nodiscard]] std::size_t length() const { return forward_.problem.signal.length; }
  /// The number of bins in a row of the spectrum: length(), or `length() / 2 + 1` if `T` is real.
  [[nodiscard]] std::size_t bins() const { return forward_.problem.output_length(); }

  /// Writes the transform of `signal` to `spectrum`, which may alias it.
  ///
  /// It waits only if the host can touch an operand, or an expression runs your code. Throws
  /// argument_error if a shape is not the plan's, or if another device is current.
  template <detail::array In, detail::array Out>
  void forward(const In& signal, Out&& spectrum,
               source_location caller = source_location::current()) const {
    GPUKIT_TRACE("fft_plan::forward");
    detail::run_fft<T, spectrum_type>(forward_, detail::fft_direction::forward, signal, spectrum,
                                      caller);
  }

  /// The transform of `signal`, as a new device_vector, or a device_matrix if it is a matrix.
  template <detail::array In>
  [[nodiscard]] auto forward(const In& signal,
                             source_location caller = source_location::current()) const {
    GPUKIT_TRACE("fft_plan::forward");
    return detail::new_fft<T, spectrum_type>(forward_, detail::fft_direction::forward, signal,
                                             caller);
  }

  /// Undoes forward(), scale included, and waits and throws as it does.
  template <detail::array In, detail::array Out>
  void inverse(const In& spectrum, Out&& signal,
               source_location caller = source_location::current()) const {
    GPUKIT_TRACE("fft_plan::inverse");
    detail::run_fft<spectrum_type, T>(inverse_, detail::fft_direction::inverse, spectrum, signal,
                                      caller);
  }

  /// Undoes forward(), as a new device_vector, or a device_matrix if `spectrum` is a matrix.
  template <detail::array In>
  [[nodiscard]] auto inverse(const In& spectrum,
                             source_location caller = source_location::current()) const {
    GPUKIT_TRACE("fft_plan::inverse");
    return detail::new_fft<spectrum_type, T>(inverse_, detail::fft_direction::inverse, spectrum,
                                             caller);
  }

 private:
  void prepare(const detail::fft_extent& signal, source_location caller) {
    GPUKIT_TRACE("fft_plan");
    const std::size_t size =
        detail::checked_product(signal.rows, signal.length, "elements", caller);
    detail::checked_product(size, sizeof(spectrum_type), "bytes", caller);
    forward_ = detail::plan_fft(detail::fft_problem_for<T, spectrum_type>(signal), caller);
    if constexpr (detail::complex_number<T>) {
      inverse_ = forward_;
    } else {
      inverse_ = detail::plan_fft(detail::fft_problem_for<spectrum_type, T>(signal), caller);
    }
  }

  detail::planned_fft forward_;
  detail::planned_fft inverse_;
};

}  // namespace gpukit::inline GPUKIT_ABI
