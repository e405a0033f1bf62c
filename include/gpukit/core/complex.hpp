/// \file
/// A complex number whose arithmetic works on the device.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/type_name.hpp>

#include <concepts>
#include <iosfwd>
#include <limits>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

// Recognised by its name, since <complex> would include the stream headers.
template <class T>
concept std_complex = requires(const T& z) { z.imag(); } && type_name<T>().starts_with("std::") &&
                      type_name<T>().find("complex<") != std::string_view::npos;

template <class Z, class T>
concept std_complex_of = std_complex<Z> && std::same_as<typename Z::value_type, T>;

template <class Z, class T>
concept cuda_complex_of = std::same_as<decltype(Z::x), T> && std::same_as<decltype(Z::y), T> &&
                          sizeof(Z) == 2 * sizeof(T) && alignof(Z) == sizeof(Z);

// Unlike those of <cmath>, these are constexpr.
template <class T>
GPUKIT_FN constexpr bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class T>
GPUKIT_FN constexpr T magnitude_of(T x) {
  return x < 0 ? -x : x;
}

template <class T>
GPUKIT_FN constexpr bool is_infinite(T x) {
  return magnitude_of(x) > std::numeric_limits<T>::max();
}

template <class T>
GPUKIT_FN constexpr bool is_finite_number(T x) {
  return magnitude_of(x) <= std::numeric_limits<T>::max();
}

}  // namespace detail

/// A complex number laid out like `std::complex<T>` and `cuComplex`, and convertible to both.
/// Its arithmetic treats infinities, NaNs and division by zero as `std::complex`'s does.
/// ```cpp
/// gk::complex<float> z(3, 4);
/// float length = gk::abs(z);  // 5
/// ```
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

  /// Adds a real number.
  GPUKIT_FN constexpr complex& operator+=(T x) { return *this = *this + x; }
  /// Subtracts a real number.
  GPUKIT_FN constexpr complex& operator-=(T x) { return *this = *this - x; }
  /// Multiplies by a real number.
  GPUKIT_FN constexpr complex& operator*=(T x) { return *this = *this * x; }
  /// Divides by a real number.
  GPUKIT_FN constexpr complex& operator/=(T x) { return *this = *this / x; }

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
  /// The sum with a real number.
  GPUKIT_FN friend constexpr complex operator+(complex z, T x) { return {z.real_ + x, z.imag_}; }
  /// The sum with a real number.
  GPUKIT_FN friend constexpr complex operator+(T x, complex z) { return z + x; }
  /// The difference from a real number.
  GPUKIT_FN friend constexpr complex operator-(complex z, T x) { return {z.real_ - x, z.imag_}; }
  /// The difference from a real number.
  GPUKIT_FN friend constexpr complex operator-(T x, complex z) { return -z + x; }
  /// The product.
  GPUKIT_FN friend constexpr complex operator*(complex a, complex b) {
    const complex plain_product = a.textbook_product(b);
    if (!plain_product.is_all_nan()) return plain_product;
    const bool overflowed = complex(a.real_ * b.real_, a.imag_ * b.imag_).is_infinite() ||
                            complex(a.real_ * b.imag_, a.imag_ * b.real_).is_infinite();
    if (!a.is_infinite() && !b.is_infinite() && !overflowed) return plain_product;
    return a.direction().textbook_product(b.direction()) * infinity;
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
    const T real_magnitude = detail::magnitude_of(b.real_);
    const T imag_magnitude = detail::magnitude_of(b.imag_);
    const T scale = real_magnitude < imag_magnitude ? imag_magnitude : real_magnitude;
    const complex unit = b / scale;
    // One part of `unit` is 1 or -1, so the cross terms of z / z cancel even in a fused
    // multiply-add.
    const complex conjugate(unit.real_, -unit.imag_);
    const T norm = unit.real_ * unit.real_ + unit.imag_ * unit.imag_;
    const complex quotient = (a / scale).textbook_product(conjugate) / norm;
    if (quotient.is_finite()) return quotient;

    if (b == complex{}) return a * (1 / b.real_);
    const complex quotient_direction =
        a.direction().textbook_product({b.direction().real_, -b.direction().imag_});
    if (a.is_finite() && b.is_infinite())
      return {quotient_direction.real_ < 0 ? -T{} : 0, quotient_direction.imag_ < 0 ? -T{} : 0};
    if (!b.is_finite()) return quotient;
    if (a.is_infinite()) return quotient_direction * infinity;
    return a.textbook_product(conjugate / norm) / scale;  // Dividing first overflowed.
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

  /// \cond
  // The product without operator*'s recovery of infinities. It suits sums of many products, where
  // infinities give NaN in any case.
  [[nodiscard]] GPUKIT_FN constexpr complex textbook_product(complex z) const {
    return {real_ * z.real_ - imag_ * z.imag_, real_ * z.imag_ + imag_ * z.real_};
  }
  /// \endcond

 private:
  static constexpr T infinity = std::numeric_limits<T>::infinity();

  [[nodiscard]] GPUKIT_FN constexpr bool is_all_nan() const {
    return detail::is_nan(real_) && detail::is_nan(imag_);
  }

  [[nodiscard]] GPUKIT_FN constexpr bool is_infinite() const {
    return detail::is_infinite(real_) || detail::is_infinite(imag_);
  }

  [[nodiscard]] GPUKIT_FN constexpr bool is_finite() const {
    return detail::is_finite_number(real_) && detail::is_finite_number(imag_);
  }

  /// A finite number that points the same way as this one. A NaN part counts as 0.
  [[nodiscard]] GPUKIT_FN constexpr complex direction() const {
    return {direction_of(real_), direction_of(imag_)};
  }

  [[nodiscard]] GPUKIT_FN constexpr T direction_of(T part) const {
    if (detail::is_infinite(part)) return part < 0 ? -1 : 1;
    return is_infinite() || detail::is_nan(part) ? 0 : part;
  }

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
