/// \file
/// The maths that CUDA adds to the C library: global `min` and `max`, and the fast forms, which
/// here are as accurate as the ordinary ones.
#pragma once

#include <gpukit/core/config.hpp>

// NOLINTBEGIN(modernize-deprecated-headers): only these put `abs(float)` in the global namespace.
// nvcc gives every file the others too.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
// NOLINTEND(modernize-deprecated-headers)

#include <limits>

/// \cond
namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// A whole number as an `Integer`. As on a GPU, it saturates, and a `float` NaN gives 0 but a
/// `double` one the least value.
template <class Integer, class Real>
Integer saturating_cast(Real whole) {
  using limits = std::numeric_limits<Integer>;
  if (isnan(whole)) return sizeof(Real) == 4 ? 0 : limits::min();
  if (whole <= static_cast<double>(limits::min())) return limits::min();
  return whole >= static_cast<double>(limits::max()) ? limits::max() : static_cast<Integer>(whole);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
// Overloads rather than templates, so that they win over std::min under `using namespace std`.
#define GPUKIT_MIN_MAX(Result, A, B)                                                 \
  inline Result min(A a, B b) {                                                      \
    return static_cast<Result>(b) < static_cast<Result>(a) ? static_cast<Result>(b)  \
                                                           : static_cast<Result>(a); \
  }                                                                                  \
  inline Result max(A a, B b) {                                                      \
    return static_cast<Result>(a) < static_cast<Result>(b) ? static_cast<Result>(b)  \
                                                           : static_cast<Result>(a); \
  }
#define GPUKIT_INTEGER_MIN_MAX(T)                    \
  GPUKIT_MIN_MAX(T, T, T)                            \
  GPUKIT_MIN_MAX(unsigned T, unsigned T, unsigned T) \
  GPUKIT_MIN_MAX(unsigned T, T, unsigned T)          \
  GPUKIT_MIN_MAX(unsigned T, unsigned T, T)
#define GPUKIT_REAL_MIN_MAX(Result, A, B)                                                      \
  inline Result min(A a, B b) { return fmin(static_cast<Result>(a), static_cast<Result>(b)); } \
  inline Result max(A a, B b) { return fmax(static_cast<Result>(a), static_cast<Result>(b)); }
#define GPUKIT_ROUNDINGS(name, Integer, Real)          \
  GPUKIT_ROUNDING(name##_rn, Integer, Real, nearbyint) \
  GPUKIT_ROUNDING(name##_rz, Integer, Real, trunc)     \
  GPUKIT_ROUNDING(name##_ru, Integer, Real, ceil)      \
  GPUKIT_ROUNDING(name##_rd, Integer, Real, floor)
#define GPUKIT_ROUNDING(name, Integer, Real, round)                     \
  inline Integer name(Real x) {                                         \
    return gpukit::detail::backend::saturating_cast<Integer>(round(x)); \
  }
// The volatile keeps the compiler from fusing the result into a multiply-add.
#define GPUKIT_UNFUSED(name, Real, op)   \
  inline Real name(Real a, Real b) {     \
    const volatile Real result = a op b; \
    return result;                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPUKIT_INTEGER_MIN_MAX(int)
GPUKIT_INTEGER_MIN_MAX(long)
GPUKIT_INTEGER_MIN_MAX(long long)
GPUKIT_REAL_MIN_MAX(float, float, float)
GPUKIT_REAL_MIN_MAX(double, double, double)
GPUKIT_REAL_MIN_MAX(double, float, double)
GPUKIT_REAL_MIN_MAX(double, double, float)
GPUKIT_ROUNDINGS(__float2int, int, float)
GPUKIT_ROUNDINGS(__float2uint, unsigned, float)
GPUKIT_ROUNDINGS(__double2int, int, double)
GPUKIT_UNFUSED(__fadd_rn, float, +)
GPUKIT_UNFUSED(__fsub_rn, float, -)
GPUKIT_UNFUSED(__fmul_rn, float, *)
GPUKIT_UNFUSED(__fdiv_rn, float, /)
GPUKIT_UNFUSED(__dadd_rn, double, +)
GPUKIT_UNFUSED(__dsub_rn, double, -)
GPUKIT_UNFUSED(__dmul_rn, double, *)
GPUKIT_UNFUSED(__ddiv_rn, double, /)
#undef GPUKIT_MIN_MAX
#undef GPUKIT_INTEGER_MIN_MAX
#undef GPUKIT_REAL_MIN_MAX
#undef GPUKIT_ROUNDINGS
#undef GPUKIT_ROUNDING
#undef GPUKIT_UNFUSED

inline float __int2float_rn(int x) { return static_cast<float>(x); }
inline float __uint2float_rn(unsigned x) { return static_cast<float>(x); }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

// glibc declares most of these names without exporting them, so the definitions must match.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
GPUKIT_INLINE float __expf(float x) noexcept { return expf(x); }
GPUKIT_INLINE float __exp10f(float x) noexcept { return exp10f(x); }
GPUKIT_INLINE float __logf(float x) noexcept { return logf(x); }
GPUKIT_INLINE float __log2f(float x) noexcept { return log2f(x); }
GPUKIT_INLINE float __log10f(float x) noexcept { return log10f(x); }
GPUKIT_INLINE float __sinf(float x) noexcept { return sinf(x); }
GPUKIT_INLINE float __cosf(float x) noexcept { return cosf(x); }
GPUKIT_INLINE float __tanf(float x) noexcept { return tanf(x); }
GPUKIT_INLINE float __powf(float x, float y) noexcept { return powf(x, y); }
GPUKIT_INLINE void __sincosf(float x, float* sine, float* cosine) noexcept {
  sincosf(x, sine, cosine);
}
GPUKIT_INLINE double rsqrt(double x) noexcept { return 1 / sqrt(x); }
GPUKIT_INLINE float rsqrtf(float x) noexcept { return 1 / sqrtf(x); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

inline float rsqrt(float x) { return rsqrtf(x); }
inline float __frsqrt_rn(float x) { return static_cast<float>(rsqrt(static_cast<double>(x))); }
/// \endcond
