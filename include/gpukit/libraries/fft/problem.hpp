/// \file
/// Describes a Fourier transform: its types, its sizes, and the arrays that fit it.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

enum class fft_kind : std::uint8_t { complex_to_complex, real_to_complex, complex_to_real };
enum class fft_direction : std::uint8_t { forward, inverse };

/// cuFFT transforms at most this many axes at once.
inline constexpr int max_fft_axes = 3;

/// A signal as rows side by side. A vector is one row, and a tensor's rows lie along its last axis.
struct fft_extent {
  std::size_t rows = 1;
  std::size_t length = 0;
  /// One transform takes `depth` x `height` neighbouring rows, along all three of those axes.
  std::size_t depth = 1, height = 1;

  [[nodiscard]] std::size_t size() const { return rows * length; }
  /// The number of points in one transform.
  [[nodiscard]] std::size_t points() const { return depth * height * length; }
  /// The length of a real row's spectrum.
  [[nodiscard]] std::size_t bins() const { return length == 0 ? 0 : length / 2 + 1; }

  friend bool operator==(const fft_extent&, const fft_extent&) = default;
};

/// For transforms along the last `axes` of `dims`.
inline fft_extent fft_extent_of(const shape& dims, int axes = 1) {
  std::size_t rows = 1;
  for (int axis = 0; axis + 1 < dims.rank; ++axis) rows *= dims[axis];
  return {rows, dims.last(), axes > 2 ? dims[dims.rank - 3] : 1,
          axes > 1 ? dims[dims.rank - 2] : 1};
}

/// All that a back end needs to plan a transform.
struct fft_problem {
  fft_extent signal;
  fft_kind kind = fft_kind::complex_to_complex;
  bool is_double = false;

  [[nodiscard]] std::size_t input_length() const {
    return kind == fft_kind::complex_to_real ? signal.bins() : signal.length;
  }
  [[nodiscard]] std::size_t output_length() const {
    return kind == fft_kind::real_to_complex ? signal.bins() : signal.length;
  }

  /// The shape of the result for an input of the shape `dims`.
  [[nodiscard]] shape output_shape(shape dims) const {
    dims.extents[larger(dims.rank - 1, 0)] = output_length();
    return dims;
  }

  /// Whether a back end has anything to do: one point is its own transform.
  [[nodiscard]] bool needs_engine() const { return signal.rows != 0 && signal.points() > 1; }

  friend bool operator==(const fft_problem&, const fft_problem&) = default;
};

/// The transform from `From`s to `To`s.
template <class From, class To>
fft_problem fft_problem_for(const fft_extent& signal) {
  fft_problem problem{signal, fft_kind::complex_to_complex, std::is_same_v<real_part<To>, double>};
  if constexpr (!complex_number<From>) problem.kind = fft_kind::real_to_complex;
  if constexpr (!complex_number<To>) problem.kind = fft_kind::complex_to_real;
  return problem;
}

/// An equivalent problem with the axes of length 1 first, where a back end leaves them out. The
/// halved axis of a real transform must stay last.
inline fft_problem without_unit_axes(fft_problem problem) {
  fft_extent& signal = problem.signal;
  if (signal.height == 1) std::swap(signal.depth, signal.height);
  if (signal.length == 1 && problem.kind == fft_kind::complex_to_complex) {
    signal = {signal.rows / signal.height, signal.height, 1, signal.depth};
  }
  return problem;
}

/// The real signal whose spectrum has the shape `spectrum` and whose rows have `length` points.
inline fft_extent real_signal_of(const shape& spectrum, std::size_t length,
                                 source_location caller) {
  const fft_extent given = fft_extent_of(spectrum);
  const fft_extent signal{given.rows, length};
  if (signal.bins() != given.length) {
    refuse(caller, {"a real signal of length ", length, " has ", signal.bins(),
                    " frequency bins, but the spectrum has ", given.length});
  }
  return signal;
}

/// The length of the rows that irfft is to write to `out`. A vector holds them one after another.
inline std::size_t irfft_length_in(const shape& out, const shape& spectrum) {
  if (out.rank > 1 && spectrum.rank > 1) return out.last();
  const fft_extent given = fft_extent_of(spectrum);
  if (given.rows != 0) return out.size() / given.rows;
  return given.length == 0 ? 0
                           : 2 * given.length - 1;  // With no rows, any length that fits will do.
}

/// The length that irfft assumes when it is given none.
inline std::size_t even_length_for(const shape& spectrum, source_location caller) {
  const std::size_t bins = fft_extent_of(spectrum).length;
  if (bins == 1) {
    refuse(caller, {"no even length has a spectrum of 1 bin; call irfft(spectrum, 1)"});
  }
  return bins == 0 ? 0 : 2 * (bins - 1);
}

template <class T>
concept fft_real = std::is_same_v<T, float> || std::is_same_v<T, double>;

/// As in NumPy, integers are transformed as `double`s, and 16-bit floats as `float`s.
template <class A>
using fft_precision =
    std::conditional_t<std::is_integral_v<value_of<A>> || (sizeof(real_part<value_of<A>>) > 4),
                       double, float>;

}  // namespace gpukit::inline GPUKIT_ABI::detail
