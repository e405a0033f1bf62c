/// \file
/// Moves operands to and from column-major order. The same pass converts and checks the elements.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/complex.hpp>
#include <gpukit/core/complex_functions.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/transposing_kernel.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/libraries/linalg/problem.hpp>

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::linalg {

/// Finds a region's elements by their row-major index.
template <class T>
struct strided_cells {
  explicit strided_cells(const region& r)
      : data(r.data_as<T>()),
        cols(r.dims.cols()),
        row_stride(r.row_stride()),
        col_stride(r.col_stride()) {}

  [[nodiscard]] __device__ T* address(row_and_col at) const {
    return data + at.row * row_stride + at.col * col_stride;
  }
  [[nodiscard]] __device__ T* address(std::size_t index) const {
    return address(split_index(index, cols));
  }

  T* data;
  std::size_t cols, row_stride, col_stride;
};

template <class T, class From>
__device__ T converted(From x) {
  if constexpr (complex_number<From>) {
    return T(x);
  } else {
    return T(static_cast<real_part<T>>(x));
  }
}

template <class T>
__device__ bool is_finite(T x) {
  if constexpr (complex_number<T>) {
    return std::isfinite(x.real()) && std::isfinite(x.imag());
  } else {
    return std::isfinite(x);
  }
}

template <class T>
inline constexpr double epsilon = std::is_same_v<real_part<T>, float> ? FLT_EPSILON : DBL_EPSILON;

template <class T>
__device__ double magnitude(T x) {
  if constexpr (complex_number<T>) {
    return gpukit::abs(complex<double>(x));
  } else {
    return std::fabs(static_cast<double>(x));
  }
}

template <class T, class From>
struct converting_reader {
  using value_type = T;
  strided_cells<const From> cells;

  __device__ T operator[](std::size_t index) const { return converted<T>(*cells.address(index)); }
};

enum class part : std::uint8_t { whole, conjugated, hermitian_lower };

/// Reads a matrix that is to be factored. An element that is not finite is reported and read as
/// zero, since the libraries do not say what they would do with it.
template <class T, class From>
struct screening_reader {
  using value_type = T;
  strided_cells<const From> cells;
  part wanted;
  faults* found;

  __device__ T operator[](std::size_t index) const {
    const row_and_col at = split_index(index, cells.cols);
    if (wanted == part::hermitian_lower && at.col > at.row) return T{};
    T x = converted<T>(*cells.address(at));
    if constexpr (complex_number<T>) {
      if (wanted == part::conjugated) x = T(x.real(), -x.imag());
      if (wanted == part::hermitian_lower && at.col == at.row) x = T(x.real());
    }
    if (is_finite(x)) return x;
    gpukit::atomic_max(&found->element, ~std::uint64_t{index});
    return T{};
  }
};

/// Writes `in`'s elements to `to`, which has its shape and is not empty.
template <class Reader>
void rearrange(const operation& call, const Reader& in, const region& to) {
  enqueue_transposing(call, strided_cells<typename Reader::value_type>(to), in, to.dims);
}

/// Copies `From`s to `T`s.
template <class T, class From>
void rearrange_elements(const operation& call, const region& from, const region& to) {
  linalg::rearrange(call, converting_reader<T, From>{strided_cells<const From>(from)}, to);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::linalg
