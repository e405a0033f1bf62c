/// \file
/// A complex number whose arithmetic works on the device.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/type_name.hpp>

#include <cmath>
#include <concepts>
#include <iosfwd>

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
    return a / scale * (conj(unit) / (unit.real_ * unit.real_ + unit.imag_ * unit.imag_));
  }
  /// Equal in both parts.
  GPUKIT_FN friend constexpr bool operator==(complex a, complex b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }
  /// The conjugate.
  GPUKIT_FN friend constexpr complex conj(complex z) { return {z.real_, -z.imag_}; }
  /// The magnitude.
  GPUKIT_FN friend T abs(complex z) { return std::hypot(z.real_, z.imag_); }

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

}  // namespace gpukit::inline GPUKIT_ABI
