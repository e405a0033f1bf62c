/// \file
/// What CUDA's two 16-bit floating-point types share. Arithmetic is in `double`, rounded once.
#pragma once

#include <gpukit/backend/cpu/api/atomics.hpp>
#include <gpukit/backend/cpu/api/collectives.hpp>
#include <gpukit/backend/cpu/api/saturation.hpp>
#include <gpukit/backend/cpu/api/vector_types.hpp>
#include <gpukit/toolkit/detail/numbers.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

/// \cond
// NOLINTBEGIN(modernize-*, bugprone-crtp-*): it is C++14, and constructors are inherited.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators.
namespace gpukit_cpu {

template <class T, class Wanted>
using if_same = std::enable_if_t<std::is_same<T, Wanted>::value, int>;

/// The base of the 16-bit type `Self`. In arithmetic with any other type, it converts to `float`.
template <class Self, int ExponentBits>
struct float16 {
  std::uint16_t bits;

  float16() = default;
  template <class Number, std::enable_if_t<std::is_arithmetic<Number>::value, int> = 0>
  float16(Number value, rounding way = rounding::nearest)
      : bits(narrow(static_cast<double>(value), ExponentBits, way)) {}

  operator float() const { return widen(bits, ExponentBits); }
  Self operator-() const { return same_bits<Self>(static_cast<std::uint16_t>(bits ^ 0x8000U)); }

#define GPUKIT_OPERATOR(op)                                  \
  template <class T, if_same<T, Self> = 0>                   \
  friend Self operator op(const T& a, const T& b) {          \
    return static_cast<double>(a) op static_cast<double>(b); \
  }                                                          \
  friend Self& operator op## = (Self & a, const Self& b) { return a = a op b; }
  GPUKIT_OPERATOR(+)
  GPUKIT_OPERATOR(-)
  GPUKIT_OPERATOR(*)
  GPUKIT_OPERATOR(/)
#undef GPUKIT_OPERATOR
};

/// The base of `Self`, a pair of `Part`s.
template <class Self, class Part>
struct alignas(4) float16_pair {
  Part x, y;

  float16_pair() = default;
  float16_pair(const Part& low, const Part& high) : x(low), y(high) {}

  Self operator-() const { return {-x, -y}; }
  friend bool operator==(const Self& a, const Self& b) { return a.x == b.x && a.y == b.y; }

#define GPUKIT_OPERATOR(op)                                                                  \
  friend Self operator op(const Self& a, const Self& b) { return {a.x op b.x, a.y op b.y}; } \
  friend Self& operator op## = (Self & a, const Self& b) { return a = a op b; }
  GPUKIT_OPERATOR(+)
  GPUKIT_OPERATOR(-)
  GPUKIT_OPERATOR(*)
  GPUKIT_OPERATOR(/)
#undef GPUKIT_OPERATOR
};

}  // namespace gpukit_cpu

// clang-format off
#define GPUKIT_16_UNARY(T, single, both, value)             \
  inline T single(T given) { const double x = given; return value; } \
  inline T##2 both(T##2 a) { return {single(a.x), single(a.y)}; }
#define GPUKIT_16_MATHS(T, name, value) GPUKIT_16_UNARY(T, h##name, h2##name, value)
#define GPUKIT_16_BINARY(T, single, both, value)            \
  inline T single(T a, T b) { return value; }               \
  inline T##2 both(T##2 a, T##2 b) { return {single(a.x, b.x), single(a.y, b.y)}; }
#define GPUKIT_16_COMPARISON(T, name, value)                \
  inline bool __h##name(T a, T b) { return value; }         \
  inline T##2 __h##name##2(T##2 a, T##2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  inline bool __hb##name##2(T##2 a, T##2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define GPUKIT_16_FROM(T, function, From)                                              \
  inline T function##_rn(From x) { return x; }                                         \
  inline T function##_rz(From x) { return {x, gpukit_cpu::rounding::toward_zero}; }    \
  inline T function##_ru(From x) { return {x, gpukit_cpu::rounding::up}; }             \
  inline T function##_rd(From x) { return {x, gpukit_cpu::rounding::down}; }
#define GPUKIT_16_SHUFFLE(T, function, Lane)                                           \
  inline T function(unsigned mask, T value, Lane lane, int width = warpSize) {         \
    return gpukit_cpu::same_bits<T>(function(mask, gpukit_cpu::same_bits<unsigned>(value), lane, width)); \
  }
#define GPUKIT_16_IN_KERNELS(T, Bits)                                                  \
  GPUKIT_16_SHUFFLE(T, __shfl_sync, int)                                               \
  GPUKIT_16_SHUFFLE(T, __shfl_up_sync, unsigned)                                       \
  GPUKIT_16_SHUFFLE(T, __shfl_down_sync, unsigned)                                     \
  GPUKIT_16_SHUFFLE(T, __shfl_xor_sync, int)                                           \
  inline T atomicAdd(T* cell, T value) {                                               \
    using gpukit_cpu::same_bits;                                                       \
    const auto add = [value](Bits old) { return same_bits<Bits>(same_bits<T>(old) + value); }; \
    return same_bits<T>(gpukit_cpu::atomic_update(reinterpret_cast<Bits*>(cell), same_bits<Bits>(value), add)); \
  }

// Defines the types `T` and `T##2`, which are called `name` in the names of their functions.
#define GPUKIT_16_BIT_TYPE(T, name, exponent_bits)                                     \
  struct T : gpukit_cpu::float16<T, exponent_bits> { using float16::float16; };        \
  struct T##2 : gpukit_cpu::float16_pair<T##2, T> { using float16_pair::float16_pair; }; \
  inline T __float2##name(float x) { return x; }                                       \
  inline T __double2##name(double x) { return x; }                                     \
  inline float __##name##2float(T x) { return x; }                                     \
  GPUKIT_16_FROM(T, __float2##name, float)                                             \
  GPUKIT_16_FROM(T, __int2##name, int)                                                 \
  GPUKIT_16_FROM(T, __uint2##name, unsigned)                                           \
  GPUKIT_16_FROM(T, __short2##name, short)                                             \
  GPUKIT_16_FROM(T, __ll2##name, long long)                                            \
  inline short __##name##_as_short(T x) { return gpukit_cpu::same_bits<short>(x); }    \
  inline unsigned short __##name##_as_ushort(T x) { return x.bits; }                   \
  inline T __short_as_##name(short x) { return gpukit_cpu::same_bits<T>(x); }          \
  inline T __ushort_as_##name(unsigned short x) { return gpukit_cpu::same_bits<T>(x); } \
  inline T##2 make_##name##2(T low, T high) { return {low, high}; }                    \
  inline T##2 __halves2##name##2(T low, T high) { return {low, high}; }                \
  inline T##2 __##name##2##name##2(T x) { return {x, x}; }                             \
  inline T##2 __float2##name##2_rn(float x) { return {x, x}; }                         \
  inline T##2 __floats2##name##2_rn(float low, float high) { return {low, high}; }     \
  inline T##2 __float22##name##2_rn(float2 a) { return {a.x, a.y}; }                   \
  inline float2 __##name##22float2(T##2 a) { return {a.x, a.y}; }                      \
  inline T __low2##name(T##2 a) { return a.x; }                                        \
  inline T __high2##name(T##2 a) { return a.y; }                                       \
  inline float __low2float(T##2 a) { return a.x; }                                     \
  inline float __high2float(T##2 a) { return a.y; }                                    \
  inline T##2 __low2##name##2(T##2 a) { return {a.x, a.x}; }                           \
  inline T##2 __high2##name##2(T##2 a) { return {a.y, a.y}; }                          \
  inline T##2 __lows2##name##2(T##2 a, T##2 b) { return {a.x, b.x}; }                  \
  inline T##2 __highs2##name##2(T##2 a, T##2 b) { return {a.y, b.y}; }                 \
  inline T##2 __lowhigh2highlow(T##2 a) { return {a.y, a.x}; }                         \
  GPUKIT_16_BINARY(T, __hadd, __hadd2, a + b)                                          \
  GPUKIT_16_BINARY(T, __hsub, __hsub2, a - b)                                          \
  GPUKIT_16_BINARY(T, __hmul, __hmul2, a * b)                                          \
  GPUKIT_16_BINARY(T, __hdiv, __h2div, a / b)                                          \
  GPUKIT_16_BINARY(T, __hmax, __hmax2, ::fmaxf(a, b))                                  \
  GPUKIT_16_BINARY(T, __hmin, __hmin2, ::fminf(a, b))                                  \
  inline T __hfma(T a, T b, T c) { return static_cast<double>(a) * static_cast<double>(b) + static_cast<double>(c); } \
  inline T##2 __hfma2(T##2 a, T##2 b, T##2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; } \
  GPUKIT_16_COMPARISON(T, eq, a == b)                                                  \
  GPUKIT_16_COMPARISON(T, ne, a < b || b < a)                                          \
  GPUKIT_16_COMPARISON(T, lt, a < b)                                                   \
  GPUKIT_16_COMPARISON(T, le, a <= b)                                                  \
  GPUKIT_16_COMPARISON(T, gt, a > b)                                                   \
  GPUKIT_16_COMPARISON(T, ge, a >= b)                                                  \
  inline bool __hisnan(T x) { return std::isnan(static_cast<float>(x)); }              \
  inline int __hisinf(T x) { return __builtin_isinf_sign(static_cast<float>(x)); }     \
  GPUKIT_16_UNARY(T, __hneg, __hneg2, -x)                                              \
  GPUKIT_16_UNARY(T, __habs, __habs2, std::fabs(x))                                    \
  GPUKIT_16_MATHS(T, sqrt, std::sqrt(x))                                               \
  GPUKIT_16_MATHS(T, rsqrt, 1 / std::sqrt(x))                                          \
  GPUKIT_16_MATHS(T, rcp, 1 / x)                                                       \
  GPUKIT_16_MATHS(T, exp, std::exp(x))                                                 \
  GPUKIT_16_MATHS(T, exp2, std::exp2(x))                                               \
  GPUKIT_16_MATHS(T, exp10, std::pow(10.0, x))                                         \
  GPUKIT_16_MATHS(T, log, std::log(x))                                                 \
  GPUKIT_16_MATHS(T, log2, std::log2(x))                                               \
  GPUKIT_16_MATHS(T, log10, std::log10(x))                                             \
  GPUKIT_16_MATHS(T, sin, std::sin(x))                                                 \
  GPUKIT_16_MATHS(T, cos, std::cos(x))                                                 \
  GPUKIT_16_MATHS(T, tanh, std::tanh(x))                                               \
  GPUKIT_16_MATHS(T, ceil, std::ceil(x))                                               \
  GPUKIT_16_MATHS(T, floor, std::floor(x))                                             \
  GPUKIT_16_MATHS(T, trunc, std::trunc(x))                                             \
  GPUKIT_16_MATHS(T, rint, std::nearbyint(x))                                          \
  GPUKIT_TO_INTEGER(__##name##2int, int, float)                                        \
  GPUKIT_TO_INTEGER(__##name##2uint, unsigned, float)                                  \
  GPUKIT_TO_INTEGER(__##name##2short, short, float)                                    \
  GPUKIT_16_IN_KERNELS(T, std::uint16_t)                                               \
  GPUKIT_16_IN_KERNELS(T##2, std::uint32_t)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
// NOLINTEND(modernize-*, bugprone-crtp-*)
/// \endcond
