/// \file
/// Multiplies by the Q of a very tall matrix, one Householder reflector at a time.
///
/// cuSOLVER's routine for this asks for over 200 elements of workspace for each row, however few
/// the columns, and so cannot take 10,000,000 rows.
#pragma once

#include <gpukit/algorithm/statistics.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/arithmetic.hpp>
#include <gpukit/libraries/linalg/problem.hpp>
#include <gpukit/memory/copy.hpp>
#include <gpukit/memory/device_span.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail::linalg {

/// Each pair of a reflector and a right-hand side waits for the device, so many pairs are worth it
/// only where the workspace would take gigabytes.
constexpr bool is_very_tall(std::size_t rows, std::size_t pairs) {
  return rows >= (pairs <= 256 ? std::size_t{1} << 16 : std::size_t{1} << 22);
}

/// Q is the product of I - scales[j] v v^H, where v is 1 and then column j below the diagonal.
template <class T>
void reflect_singly(form how, columns<T> qr, T* scales, columns<T> b, source_location caller) {
  for (std::size_t step = 0; step < qr.cols; ++step) {
    const std::size_t j = how == form::adjoint ? step : qr.cols - 1 - step;
    const std::size_t below = qr.rows - j - 1;
    const device_span<T> v(&qr(j, j) + 1, below);
    T scale = device_span<T>(scales + j, 1).get(0, caller);
    if constexpr (complex_number<T>) {
      if (how == form::adjoint) scale = T(scale.real(), -scale.imag());
    }
    for (std::size_t side = 0; side < b.cols; ++side) {
      const device_span<T> x(&b(j, side), below + 1);
      const device_span<T> rest = x.subspan(1, below);
      const T first = x.get(0, caller);
      const T weight = scale * (first + gpukit::dot(v, rest, caller));
      x.set(0, first - weight, caller);
      gpukit::copy(rest - weight * v, rest, caller);
    }
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::linalg
