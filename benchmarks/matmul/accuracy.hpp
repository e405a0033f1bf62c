// A result's error against sums carried to twice the precision of a double.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cmath>
#include <cstddef>
#include <vector>

#include "../support/device.hpp"

namespace bench {

// Each thread takes one random element, and adds its squared error and size to `squares`.
template <class T>
__global__ void add_squared_errors(gk::matrix_view<const T> a, gk::matrix_view<const T> b,
                                   const T* c, double* squares) {
  const std::size_t row = random_bits(gk::global_index(), 1) % a.rows();
  const std::size_t col = random_bits(gk::global_index(), 2) % b.cols();
  double high = 0;
  double low = 0;
  for (std::size_t k = 0; k < a.cols(); ++k) {
    const double x = a(row, k);
    const double y = b(k, col);
    const double term = __dmul_rn(x, y);
    const double next = high + term;
    const double taken = next - high;
    low += (high - (next - taken)) + (term - taken) + fma(x, y, -term);
    high = next;
  }
  const double error = static_cast<double>(c[row * b.cols() + col]) - high - low;
  atomicAdd(squares, error * error);
  atomicAdd(squares + 1, high * high);
}

// The norm of the error over the norm of the result, on 4,096 elements.
template <class T>
double relative_error(gk::matrix_view<const T> a, gk::matrix_view<const T> b, const T* c) {
  gk::device_vector<double> squares(2);
  add_squared_errors<<<128, 32>>>(a, b, c, squares.data());
  gk::check(cudaGetLastError());
  return std::sqrt(squares.get(0) / squares.get(1));
}

template <class T>
struct elements_agree {
  const T *c, *expected;
  double tolerance;

  __device__ bool operator()(std::size_t i) const {
    if constexpr (gk::detail::complex_number<T>) {
      return abs(c[i] - expected[i]) <= tolerance;
    } else {
      return fabs(static_cast<double>(c[i]) - static_cast<double>(expected[i])) <= tolerance;
    }
  }
};

}  // namespace bench
