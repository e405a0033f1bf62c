/// \file
/// The maths functions of complex numbers. Infinities, NaNs and signed zeros give what they do in
/// `std::complex`, and a part overflows only if its true value does.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/opaque.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// The magnitude.
template <class T>
GPUKIT_FN T abs(complex<T> z) {
  return std::hypot(z.real(), z.imag());
}

/// The angle, from -pi to pi.
template <class T>
GPUKIT_FN T arg(complex<T> z) {
  return std::atan2(z.imag(), z.real());
}

namespace detail {

/// `exp` of up to this does not overflow.
template <class T>
// NOLINTNEXTLINE(bugprone-integer-division): a whole number is meant
inline constexpr T safe_exponent = std::numeric_limits<T>::max_exponent * 2 / 3;

/// `factor * exp(x)`, which may be finite where `exp(x)` is not. A zero `factor` gives zero.
template <class T>
GPUKIT_FN T times_exp(T factor, T x) {
  if (factor == 0) return factor;
  if (x <= safe_exponent<T>) return factor * std::exp(x);
  const T root = std::exp(x / 4);
  return opaque(opaque(opaque(factor * root) * root) * root) * root;
}

/// `(even * cosh(y), odd * sinh(y))`, which may be finite where `cosh(y)` is not.
template <class T>
GPUKIT_FN complex<T> times_cosh_and_sinh(T even, T odd, T y) {
  if (std::fabs(y) <= safe_exponent<T>) {
    return {even * std::cosh(y), y == 0 && is_nan(odd) ? y : odd * std::sinh(y)};
  }
  return {times_exp(even / 2, std::fabs(y)), times_exp(y < 0 ? -odd / 2 : odd / 2, std::fabs(y))};
}

/// A power of two whose square, times `z`, has a magnitude that neither overflows nor is subnormal.
template <class T>
GPUKIT_FN T root_of_safe_scale(complex<T> z) {
  using limits = std::numeric_limits<T>;
  const T size = std::fmax(std::fabs(z.real()), std::fabs(z.imag()));
  if (size > limits::max() / 2) return T(0.5);
  return size < 4 * limits::min() ? 1 / limits::epsilon() : 1;
}

template <class T>
GPUKIT_FN bool is_whole(T x) {
  return std::trunc(x) == x;
}

/// `z` to the power `n`, by multiplication. It is exact for integer parts that fit the significand.
template <class T>
GPUKIT_FN complex<T> repeated_product(complex<T> z, unsigned n) {
  complex<T> multiplied = z;
  for (--n; n != 0; n /= 2, z *= z) {
    if (n % 2 != 0) multiplied *= z;
  }
  return multiplied;
}

}  // namespace detail

/// e to the power `z`.
template <class T>
GPUKIT_FN complex<T> exp(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (detail::is_infinite(x) && !detail::is_finite_number(y)) {
    return x < 0 ? complex<T>(0, std::copysign(T(0), y)) : complex<T>(x, std::cos(y));
  }
  return {detail::times_exp(std::cos(y), x), detail::times_exp(std::sin(y), x)};
}

/// The principal logarithm.
template <class T>
GPUKIT_FN complex<T> log(complex<T> z) {
  const T root = detail::root_of_safe_scale(z);
  const T size = std::log(abs(z * (root * root)));
  return {root == 1 ? size : size - 2 * std::log(root), arg(z)};
}

/// The square root whose real part is not negative.
template <class T>
GPUKIT_FN complex<T> sqrt(complex<T> z) {
  if (detail::is_infinite(z.imag())) return {std::fabs(z.imag()), z.imag()};
  const T root = detail::root_of_safe_scale(z);
  const complex<T> scaled = z * (root * root);
  const T large = std::sqrt(abs(scaled) / 2 + std::fabs(scaled.real()) / 2) / root;
  const T small = large == 0 ? 0 : std::fabs(z.imag()) / (2 * large);
  return z.real() >= 0 ? complex<T>(large, std::copysign(small, z.imag()))
                       : complex<T>(small, std::copysign(large, z.imag()));
}

/// The sine.
template <class T>
GPUKIT_FN complex<T> sin(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (detail::is_infinite(y) && !detail::is_finite_number(x)) return {std::sin(x), y};
  return detail::times_cosh_and_sinh(std::sin(x), std::cos(x), y);
}

/// The cosine.
template <class T>
GPUKIT_FN complex<T> cos(complex<T> z) {
  const T x = z.real(), y = z.imag();
  if (detail::is_infinite(y) && !detail::is_finite_number(x)) return {std::fabs(y), std::sin(x)};
  return detail::times_cosh_and_sinh(std::cos(x), -std::sin(x), y);
}

/// `z` to a real or complex power. Anything to the power 0 is 1, and a positive whole power of
/// whole parts is exact while they fit the significand.
template <class T>
GPUKIT_FN complex<T> pow(complex<T> z, std::type_identity_t<complex<T>> power) {
  if (power == complex<T>{}) return 1;
  const T n = power.real();
  if (power.imag() == 0 && n > 0 && n <= 1024 && detail::is_whole(n) &&
      detail::is_whole(z.real()) && detail::is_whole(z.imag())) {
    const complex<T> multiplied = detail::repeated_product(z, static_cast<unsigned>(n));
    if (detail::is_finite_number(multiplied.real()) &&
        detail::is_finite_number(multiplied.imag())) {
      return multiplied;
    }
  }
  return exp(power * log(z));
}

}  // namespace gpukit::inline GPUKIT_ABI
