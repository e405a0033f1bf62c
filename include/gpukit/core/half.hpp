/// \file
/// The two 16-bit floating-point types, on the host and the device.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/float16_bits.hpp>
#include <gpukit/core/type_name.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

// Recognised by its name, so that CUDA's headers for these types need not be included.
template <class T, int ExponentBits>
concept cuda_float16 =
    std::is_class_v<T> && type_name<T>() == (ExponentBits == 5 ? "__half" : "__nv_bfloat16");

template <class A, class B, class Self>
concept result_is_float16 =
    (std::same_as<A, Self> && (std::same_as<B, Self> || std::integral<B>)) ||
    (std::integral<A> && std::same_as<B, Self>);

}  // namespace detail

/// A 16-bit floating-point number. Use half or bfloat16.
///
/// It converts from any number, rounding to nearest, and to `float` exactly. Arithmetic with its
/// own type or an integer is done in `float` and rounded back; with any other type it is `float`'s.
template <int ExponentBits>
class basic_float16 {
 public:
  /// `basic_float16{}` is zero.
  basic_float16() = default;

  /// The nearest to `value`.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  GPUKIT_FN constexpr basic_float16(Number value)
      : bits_(detail::round_to_16_bits<ExponentBits>(
            static_cast<std::conditional_t<std::same_as<Number, float>, float, double>>(value))) {}

  /// The nearest to a number of the other 16-bit type.
  template <int Other>
  GPUKIT_FN constexpr basic_float16(basic_float16<Other> value)
      : basic_float16(static_cast<float>(value)) {}

  /// From CUDA's `__half` or `__nv_bfloat16`.
  template <detail::cuda_float16<ExponentBits> Cuda>
  GPUKIT_FN basic_float16(const Cuda& value)
      : bits_(*reinterpret_cast<const std::uint16_t*>(&value)) {}

  /// To CUDA's `__half` or `__nv_bfloat16`.
  template <detail::cuda_float16<ExponentBits> Cuda>
  GPUKIT_FN operator Cuda() const {
    Cuda value;
    __builtin_memcpy(static_cast<void*>(&value), &bits_, sizeof bits_);
    return value;
  }

  /// The exact value.
  GPUKIT_FN constexpr operator float() const { return detail::widen_16_bits<ExponentBits>(bits_); }

  /// The number that has these bits.
  GPUKIT_FN static constexpr basic_float16 from_bits(std::uint16_t bits) {
    basic_float16 value{};
    value.bits_ = bits;
    return value;
  }

  /// Its bits.
  [[nodiscard]] GPUKIT_FN constexpr std::uint16_t bits() const { return bits_; }

  /// The negation.
  GPUKIT_FN constexpr basic_float16 operator-() const { return from_bits(bits_ ^ 0x8000U); }

  /// \cond
  // NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define GPUKIT_FLOAT16_OPERATOR(op)                                 \
  template <class A, class B>                                       \
    requires detail::result_is_float16<A, B, basic_float16>         \
  GPUKIT_FN friend constexpr basic_float16 operator op(A a, B b) {  \
    return static_cast<float>(a) op static_cast<float>(b);          \
  }                                                                 \
  template <class B>                                                \
  GPUKIT_FN constexpr basic_float16& operator op## = (const B& b) { \
    return *this = *this op b;                                      \
  }

  GPUKIT_FLOAT16_OPERATOR(+)
  GPUKIT_FLOAT16_OPERATOR(-)
  GPUKIT_FLOAT16_OPERATOR(*)
  GPUKIT_FLOAT16_OPERATOR(/)
#undef GPUKIT_FLOAT16_OPERATOR

  // Left to the conversion to `float`, these would be ambiguous wherever CUDA's own types are
  // known.
#define GPUKIT_FLOAT16_COMPARISON(op)                           \
  template <std::same_as<basic_float16> Same>                   \
  GPUKIT_FN friend constexpr bool operator op(Same a, Same b) { \
    return static_cast<float>(a) op static_cast<float>(b);      \
  }
  GPUKIT_FLOAT16_COMPARISON(==)
  GPUKIT_FLOAT16_COMPARISON(!=)
  GPUKIT_FLOAT16_COMPARISON(<)
  GPUKIT_FLOAT16_COMPARISON(<=)
  GPUKIT_FLOAT16_COMPARISON(>)
  GPUKIT_FLOAT16_COMPARISON(>=)
#undef GPUKIT_FLOAT16_COMPARISON
  // NOLINTEND(bugprone-macro-parentheses)
  /// \endcond

 private:
  std::uint16_t bits_;
};

/// IEEE binary16, laid out like `__half`: 11 bits of precision, up to 65,504.
/// ```cpp
/// gk::half h = 2049;  // rounds to 2048
/// ```
using half = basic_float16<5>;

/// Laid out like `__nv_bfloat16`: 8 bits of precision, and the range of `float`.
using bfloat16 = basic_float16<8>;

namespace detail {

template <class T>
concept float16 = std::same_as<T, half> || std::same_as<T, bfloat16>;

template <class T>
concept real_number = std::floating_point<T> || float16<T>;

template <class T>
concept plain_number = std::is_arithmetic_v<T> || float16<T>;

/// The type in which arithmetic on a `T` is done.
template <class T>
using widened = std::conditional_t<float16<T>, float, T>;

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI

/// \cond
template <int ExponentBits>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): the standard invites this specialisation
class std::numeric_limits<gpukit::basic_float16<ExponentBits>> : public std::numeric_limits<float> {
  using number = gpukit::basic_float16<ExponentBits>;
  static constexpr int fraction = 15 - ExponentBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int all_ones = ((1 << ExponentBits) - 1) << fraction;

 public:
  static constexpr int digits = fraction + 1;
  static constexpr int digits10 = fraction * 301 / 1000;
  static constexpr int max_digits10 = digits * 301 / 1000 + 2;
  static constexpr int min_exponent = 2 - bias;
  static constexpr int max_exponent = bias + 1;
  static constexpr int min_exponent10 = (1 - bias) * 301 / 1000;
  static constexpr int max_exponent10 = max_exponent * 301 / 1000;
  static constexpr number min() noexcept { return number::from_bits(1 << fraction); }
  static constexpr number max() noexcept { return number::from_bits(all_ones - 1); }
  static constexpr number lowest() noexcept { return -max(); }
  static constexpr number epsilon() noexcept { return 1.0 / (1 << fraction); }
  static constexpr number round_error() noexcept { return 0.5; }
  static constexpr number denorm_min() noexcept { return number::from_bits(1); }
  static constexpr number infinity() noexcept { return number::from_bits(all_ones); }
  static constexpr number quiet_NaN() noexcept { return number::from_bits(0x7fff); }
  static constexpr number signaling_NaN() noexcept { return number::from_bits(all_ones + 1); }
};
/// \endcond
