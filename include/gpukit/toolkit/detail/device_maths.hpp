/// \file
/// The floating-point functions of device code that gpukit.hpp leaves out. The `float` forms are
/// worked out in `double`.
#pragma once

#include <gpukit/backend/cpu/api/math.hpp>
#include <gpukit/toolkit/detail/numbers.hpp>

/// \cond
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and lists.
// A newer C library declares some of these too, so they have its linkage.
#define GPUKIT_FUNCTION(name, value)                                                        \
  extern "C" inline double name(double x) noexcept { return value; }                        \
  extern "C" inline float name##f(float x) noexcept { return static_cast<float>(name(x)); } \
  inline float name(float x) { return name##f(x); }
GPUKIT_FUNCTION(sinpi, gpukit_cpu::sine_of_half_turns(x, 0))
GPUKIT_FUNCTION(cospi, gpukit_cpu::sine_of_half_turns(x, 1))
GPUKIT_FUNCTION(rcbrt, 1 / cbrt(x))
GPUKIT_FUNCTION(erfinv, gpukit_cpu::inverse_erf(x))
GPUKIT_FUNCTION(erfcinv, gpukit_cpu::inverse_erfc(x))
GPUKIT_FUNCTION(erfcx, gpukit_cpu::scaled_erfc(x))
GPUKIT_FUNCTION(normcdf, erfc(-x* M_SQRT1_2) / 2)
GPUKIT_FUNCTION(normcdfinv, -M_SQRT2* gpukit_cpu::inverse_erfc(2 * x))
#undef GPUKIT_FUNCTION

#define GPUKIT_FUNCTIONS_OF_SEVERAL(Real, f)                                                   \
  inline void sincospi##f(Real x, Real* sine, Real* cosine) {                                  \
    *sine = sinpi(x);                                                                          \
    *cosine = cospi(x);                                                                        \
  }                                                                                            \
  inline Real rhypot##f(Real a, Real b) { return 1 / hypot(a, b); }                            \
  inline Real norm3d##f(Real a, Real b, Real c) { return hypot(hypot(a, b), c); }              \
  inline Real rnorm3d##f(Real a, Real b, Real c) { return 1 / norm3d##f(a, b, c); }            \
  inline Real norm4d##f(Real a, Real b, Real c, Real d) {                                      \
    return hypot(hypot(a, b), hypot(c, d));                                                    \
  }                                                                                            \
  inline Real rnorm4d##f(Real a, Real b, Real c, Real d) { return 1 / norm4d##f(a, b, c, d); } \
  inline Real norm##f(int dimensions, const Real* parts) {                                     \
    Real total = 0;                                                                            \
    for (int i = 0; i < dimensions; ++i) total = hypot(total, parts[i]);                       \
    return total;                                                                              \
  }                                                                                            \
  inline Real rnorm##f(int dimensions, const Real* parts) { return 1 / norm##f(dimensions, parts); }
GPUKIT_FUNCTIONS_OF_SEVERAL(float, f)
GPUKIT_FUNCTIONS_OF_SEVERAL(double, )
#undef GPUKIT_FUNCTIONS_OF_SEVERAL

inline void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline float fdividef(float a, float b) { return a / b; }
inline double __drcp_rn(double x) { return 1 / x; }
inline double __dsqrt_rn(double x) { return sqrt(x); }
inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

#define GPUKIT_ROUNDED(name, way, parameters, value)                              \
  inline auto name parameters {                                                   \
    return gpukit_cpu::rounded(gpukit_cpu::rounding::way, [&] { return value; }); \
  }
#define GPUKIT_DIRECTED(name, parameters, value)            \
  GPUKIT_ROUNDED(name##_rz, toward_zero, parameters, value) \
  GPUKIT_ROUNDED(name##_ru, up, parameters, value)          \
  GPUKIT_ROUNDED(name##_rd, down, parameters, value)
#define GPUKIT_DIRECTED_ARITHMETIC(prefix, Real)        \
  GPUKIT_DIRECTED(prefix##add, (Real a, Real b), a + b) \
  GPUKIT_DIRECTED(prefix##sub, (Real a, Real b), a - b) \
  GPUKIT_DIRECTED(prefix##mul, (Real a, Real b), a* b)  \
  GPUKIT_DIRECTED(prefix##div, (Real a, Real b), a / b) \
  GPUKIT_DIRECTED(prefix##rcp, (Real x), 1 / x)         \
  GPUKIT_DIRECTED(prefix##sqrt, (Real x), sqrt(x))
GPUKIT_DIRECTED_ARITHMETIC(__f, float)
GPUKIT_DIRECTED_ARITHMETIC(__d, double)
GPUKIT_DIRECTED(__fmaf, (float a, float b, float c), fmaf(a, b, c))
GPUKIT_DIRECTED(__fma, (double a, double b, double c), fma(a, b, c))
GPUKIT_DIRECTED(__int2float, (int x), static_cast<float>(x))
GPUKIT_DIRECTED(__uint2float, (unsigned x), static_cast<float>(x))

#define GPUKIT_TO_REAL(name, Real, From)                         \
  inline Real name##_rn(From x) { return static_cast<Real>(x); } \
  GPUKIT_DIRECTED(name, (From x), static_cast<Real>(x))
GPUKIT_TO_REAL(__double2float, float, double)
GPUKIT_TO_REAL(__ll2float, float, long long)
GPUKIT_TO_REAL(__ull2float, float, unsigned long long)
GPUKIT_TO_REAL(__ll2double, double, long long)
GPUKIT_TO_REAL(__ull2double, double, unsigned long long)
#undef GPUKIT_TO_REAL
#undef GPUKIT_DIRECTED_ARITHMETIC
#undef GPUKIT_DIRECTED
#undef GPUKIT_ROUNDED

GPUKIT_TO_INTEGER(__float2ll, long long, float)
GPUKIT_TO_INTEGER(__float2ull, unsigned long long, float)
GPUKIT_TO_INTEGER(__double2uint, unsigned, double)
GPUKIT_TO_INTEGER(__double2ll, long long, double)
GPUKIT_TO_INTEGER(__double2ull, unsigned long long, double)
// NOLINTEND(bugprone-macro-parentheses)
/// \endcond
