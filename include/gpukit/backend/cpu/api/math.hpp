/// \file
/// The maths that CUDA adds to the C library: global `min` and `max`, and the fast forms, which
/// here are as accurate as the ordinary ones.
#pragma once

#include <gpukit/backend/cpu/api/saturation.hpp>

// NOLINTBEGIN(modernize-deprecated-headers): only these put `abs(float)` in the global namespace.
// nvcc includes <limits.h> and <stdio.h> in every file too.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
// NOLINTEND(modernize-deprecated-headers)

/// \cond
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
GPUKIT_TO_INTEGER(__float2int, int, float)
GPUKIT_TO_INTEGER(__float2uint, unsigned, float)
GPUKIT_TO_INTEGER(__double2int, int, double)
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
#undef GPUKIT_UNFUSED

inline float __int2float_rn(int x) { return static_cast<float>(x); }
inline float __uint2float_rn(unsigned x) { return static_cast<float>(x); }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

// macOS has these only under the names that CUDA gives to their fast forms.
#ifdef __APPLE__
inline double exp10(double x) { return __exp10(x); }
inline float exp10f(float x) { return __exp10f(x); }
inline void sincos(double x, double* sine, double* cosine) { __sincos(x, sine, cosine); }
inline void sincosf(float x, float* sine, float* cosine) { __sincosf(x, sine, cosine); }
#endif

// glibc declares most of these names without exporting them, so the definitions must match.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define GPUKIT_FAST_FORM inline __attribute__((always_inline))
extern "C" {
GPUKIT_FAST_FORM float __expf(float x) noexcept { return expf(x); }
GPUKIT_FAST_FORM float __logf(float x) noexcept { return logf(x); }
GPUKIT_FAST_FORM float __log2f(float x) noexcept { return log2f(x); }
GPUKIT_FAST_FORM float __log10f(float x) noexcept { return log10f(x); }
GPUKIT_FAST_FORM float __sinf(float x) noexcept { return sinf(x); }
GPUKIT_FAST_FORM float __cosf(float x) noexcept { return cosf(x); }
GPUKIT_FAST_FORM float __tanf(float x) noexcept { return tanf(x); }
GPUKIT_FAST_FORM float __powf(float x, float y) noexcept { return powf(x, y); }
#ifndef __APPLE__
GPUKIT_FAST_FORM float __exp10f(float x) noexcept { return exp10f(x); }
GPUKIT_FAST_FORM void __sincosf(float x, float* sine, float* cosine) noexcept {
  sincosf(x, sine, cosine);
}
#endif
GPUKIT_FAST_FORM double rsqrt(double x) noexcept { return 1 / sqrt(x); }
GPUKIT_FAST_FORM float rsqrtf(float x) noexcept { return 1 / sqrtf(x); }
}
#undef GPUKIT_FAST_FORM
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

inline float rsqrt(float x) { return rsqrtf(x); }
inline float __frsqrt_rn(float x) { return static_cast<float>(rsqrt(static_cast<double>(x))); }
/// \endcond
