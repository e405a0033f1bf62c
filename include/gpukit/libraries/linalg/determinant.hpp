/// \file
/// Determinants, from the pivots of an LU factorization.
#pragma once

#include <gpukit/algorithm/reduce/statistics_folds.hpp>
#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/libraries/linalg/decompositions.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {

/// What log_determinant() gives. The determinant is `sign * exp(log_abs)`.
template <class T>
struct log_determinant_result {
  T sign;                        ///< 1, -1 or a complex number of modulus 1, or 0 if singular.
  detail::real_part<T> log_abs;  ///< The natural logarithm of the absolute value.
};

namespace detail::linalg {

/// `sign * fraction * 2^exponent`, so that no part of a long product overflows or vanishes.
template <class T>
struct scaled_product {
  exact_of<T> sign{1};
  double fraction = 1;
  int exponent = 0;

  void multiply_by(const T& factor) {
    using std::abs;
    const auto wide = convert<exact_of<T>>(factor);
    const double size = abs(wide);
    int of_factor = 0, of_product = 0;
    fraction = std::frexp(fraction * std::frexp(size, &of_factor), &of_product);
    exponent += of_factor + of_product;
    sign = size == 0 ? exact_of<T>{} : sign * (wide / size);
  }
};

template <class T, class A>
scaled_product<T> product_of_pivots(const A& a, source_location caller) {
  const std::size_t n = side_of_square(decomposed_shape(a, caller), "", caller);
  scaled_product<T> total;
  if (n == 0) return total;
  decomposition<T> job(a, part::whole, false, caller);
  const auto swaps = scratch_span<std::int64_t>(job.call(), n);
  job.steps().factor_lu(job.work(), swaps.data(), job.info());
  if (job.status() != 0) return {{}, 0, 0};  // It met a pivot of zero.

  std::vector<T> pivots(n);
  copy_region(make_region(job.work().data, vector_shape(n), n + 1, 1, swaps.memory_region().tag),
              region_of(pivots), caller);
  if (solver<T>::is_odd(swaps.to_host(caller))) total.sign = -total.sign;
  for (const T& pivot : pivots) total.multiply_by(pivot);
  if (!std::isfinite(total.fraction)) {
    refuse<numerical_error>(
        caller, {"the ", n, " x ", n, " matrix is too large in scale: a pivot overflowed"});
  }
  return total;
}

}  // namespace detail::linalg

/// The determinant of `a`. That of a singular matrix is zero to within rounding, and that of a
/// large one can overflow or vanish, which log_determinant() avoids. It waits, and throws as eigh()
/// does.
/// ```cpp
/// float det = gk::determinant(a);  // 8
/// ```
template <detail::array A>
[[nodiscard]] auto determinant(const A& a, source_location caller = source_location::current()) {
  GPUKIT_TRACE("determinant");
  using number = detail::linalg::number_for<A>;
  const auto pivots = detail::linalg::product_of_pivots<number>(a, caller);
  const auto scaled = [&](double part) {
    return static_cast<detail::real_part<number>>(
        std::ldexp(part * pivots.fraction, pivots.exponent));
  };
  if constexpr (detail::complex_number<number>) {
    return number(scaled(pivots.sign.real()), scaled(pivots.sign.imag()));
  } else {
    return scaled(pivots.sign);
  }
}

/// The sign of the determinant of `a` and the logarithm of its absolute value, as NumPy's `slogdet`
/// gives them. It waits, and throws as eigh() does.
template <detail::array A>
[[nodiscard]] auto log_determinant(const A& a,
                                   source_location caller = source_location::current()) {
  GPUKIT_TRACE("log_determinant");
  using number = detail::linalg::number_for<A>;
  const auto pivots = detail::linalg::product_of_pivots<number>(a, caller);
  const double size = std::log(pivots.fraction) + pivots.exponent * std::numbers::ln2;
  return log_determinant_result<number>{detail::convert<number>(pivots.sign),
                                        static_cast<detail::real_part<number>>(size)};
}

}  // namespace gpukit::inline GPUKIT_ABI
