/// \file
/// A complex number whose arithmetic works on the device.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/type_name.hpp>

#include <cmath>
#include <concepts>
#include <iosfwd>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

// Told by name, since <complex> includes the stream headers.
template <class T>
concept std_complex = requires(const T& z) { z.imag(); } && type_name<T>().starts_with("std::") &&
                      type_name<T>().find("complex<") != std::string_view::npos;

template <class Z, class T>
concept std_complex_of = std_complex<Z> && std::same_as<typename Z::value_type, T>;

template <class Z, class T>
concept cuda_complex_of = std::same_as<decltype(Z::x), T> && std::same_as<decltype(Z::y), T> &&
                          sizeof(Z) == 2 * sizeof(T) && alignof(Z) == sizeof(Z);

}  // namespace detail

/// A complex number laid out like `std::complex<T>` and `cuComplex`, and convertible to both.
template <std::floating_point T>
class alignas(2 * sizeof(T)) complex {
 public:
  using value_type = T;  ///< The type of each part.

  /// `complex{}` is zero.
  complex() = default;
  /// From its parts.
  GPUKIT_FN constexpr complex(T real_part, T imaginary_part = 0)
      : real_(real_part), imag_(imaginary_part) {}
  /// From another precision; explicit if that narrows.
  template <class U>
  GPUKIT_FN constexpr explicit(sizeof(U) > sizeof(T)) complex(const complex<U>& z)
      : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}
  /// From `std::complex<T>`.
  template <detail::std_complex_of<T> Z>
  constexpr complex(const Z& z) : real_(z.real()), imag_(z.imag()) {}
  /// From `cuFloatComplex` or `cuDoubleComplex`.
  template <detail::cuda_complex_of<T> Z>
  GPUKIT_FN constexpr complex(const Z& z) : real_(z.x), imag_(z.y) {}
  /// To `std::complex<T>`, `cuFloatComplex` or `cuDoubleComplex`.
  template <class Z>
    requires detail::std_complex_of<Z, T> || detail::cuda_complex_of<Z, T>
  constexpr operator Z() const {
    return Z{real_, imag_};
  }

  /// The real part.
  [[nodiscard]] GPUKIT_FN constexpr T real() const { return real_; }
  /// The imaginary part.
  [[nodiscard]] GPUKIT_FN constexpr T imag() const { return imag_; }

  /// Adds `z`.
  GPUKIT_FN constexpr complex& operator+=(complex z) { return *this = *this + z; }
  /// Subtracts `z`.
  GPUKIT_FN constexpr complex& operator-=(complex z) { return *this = *this - z; }
  /// Multiplies by `z`.
  GPUKIT_FN constexpr complex& operator*=(complex z) { return *this = *this * z; }
  /// Divides by `z`.
  GPUKIT_FN constexpr complex& operator/=(complex z) { return *this = *this / z; }

  /// The negation.
  GPUKIT_FN friend constexpr complex operator-(complex z) { return {-z.real_, -z.imag_}; }
  /// The sum.
  GPUKIT_FN friend constexpr complex operator+(complex a, complex b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }
  /// The difference.
  GPUKIT_FN friend constexpr complex operator-(complex a, complex b) {
    return {a.real_ - b.real_, a.imag_ - b.imag_};
  }
  /// The product, by the textbook formula: an infinite operand may give NaN.
  GPUKIT_FN friend constexpr complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  /// The product with a real number.
  GPUKIT_FN friend constexpr complex operator*(complex z, T x) {
    return {z.real_ * x, z.imag_ * x};
  }
  /// The product with a real number.
  GPUKIT_FN friend constexpr complex operator*(T x, complex z) { return z * x; }
  /// The quotient by a real number.
  GPUKIT_FN friend constexpr complex operator/(complex z, T x) {
    return {z.real_ / x, z.imag_ / x};
  }
  /// The quotient, scaled so that large and small divisors do not overflow.
  GPUKIT_FN friend constexpr complex operator/(complex a, complex b) {
    const T across = b.real_ < 0 ? -b.real_ : b.real_;
    const T up = b.imag_ < 0 ? -b.imag_ : b.imag_;
    const T scale = across < up ? up : across;
    const complex unit = b / scale;
    return a / scale *
           (complex(unit.real_, -unit.imag_) / (unit.real_ * unit.real_ + unit.imag_ * unit.imag_));
  }
  /// Equal in both parts.
  GPUKIT_FN friend constexpr bool operator==(complex a, complex b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }

  /// Prints "(real,imag)".
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      complex z) {
    return stream << '(' << z.real_ << ',' << z.imag_ << ')';
  }

 private:
  T real_;
  T imag_;
};

/// The real part.
template <class T>
GPUKIT_FN constexpr T real(complex<T> z) {
  return z.real();
}

/// The imaginary part.
template <class T>
GPUKIT_FN constexpr T imag(complex<T> z) {
  return z.imag();
}

/// The conjugate.
template <class T>
GPUKIT_FN constexpr complex<T> conj(complex<T> z) {
  return {z.real(), -z.imag()};
}

/// The square of the magnitude.
template <class T>
GPUKIT_FN constexpr T abs2(complex<T> z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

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

/// e to the power `z`.
template <class T>
GPUKIT_FN complex<T> exp(complex<T> z) {
  return complex<T>(std::cos(z.imag()), std::sin(z.imag())) * std::exp(z.real());
}

/// The principal logarithm.
template <class T>
GPUKIT_FN complex<T> log(complex<T> z) {
  return {std::log(abs(z)), arg(z)};
}

/// The square root whose real part is not negative.
template <class T>
GPUKIT_FN complex<T> sqrt(complex<T> z) {
  const T large = std::sqrt(abs(z) / 2 + std::fabs(z.real()) / 2);
  const T small = large == 0 ? 0 : std::fabs(z.imag()) / (2 * large);
  return z.real() >= 0 ? complex<T>(large, std::copysign(small, z.imag()))
                       : complex<T>(small, std::copysign(large, z.imag()));
}

/// The sine.
template <class T>
GPUKIT_FN complex<T> sin(complex<T> z) {
  return {std::sin(z.real()) * std::cosh(z.imag()), std::cos(z.real()) * std::sinh(z.imag())};
}

/// The cosine.
template <class T>
GPUKIT_FN complex<T> cos(complex<T> z) {
  return {std::cos(z.real()) * std::cosh(z.imag()), -std::sin(z.real()) * std::sinh(z.imag())};
}

/// `z` to a real or complex power.
template <class T>
GPUKIT_FN complex<T> pow(complex<T> z, std::type_identity_t<complex<T>> power) {
  if (z == complex<T>{}) return power == complex<T>{} ? complex<T>(1) : z;
  return exp(power * log(z));
}

namespace detail {

template <class T>
struct real_part_of {
  using type = T;
};
template <class T>
struct real_part_of<complex<T>> {
  using type = T;
};

template <class T>
using real_part = typename real_part_of<T>::type;

template <class T>
concept complex_number = !std::is_same_v<real_part<T>, T>;

}  // namespace detail

}  // namespace gpukit::inline GPUKIT_ABI
