/// \file
/// CUDA's C-style complex numbers.
#pragma once

#include <gpukit/backend/cpu/api/vector_types.hpp>

/// \cond
// NOLINTBEGIN(modernize-*, readability-identifier-naming, bugprone-macro-parentheses): CUDA's, and
// C.
#include <math.h>

#define GPUKIT_COMPLEX(C, Pair, Real, f)                                             \
  typedef Pair C;                                                                    \
  static inline C make_##C(Real x, Real y) { return make_##Pair(x, y); }             \
  static inline Real cuCreal##f(C a) { return a.x; }                                 \
  static inline Real cuCimag##f(C a) { return a.y; }                                 \
  static inline Real cuCabs##f(C a) { return hypot##f(a.x, a.y); }                   \
  static inline C cuConj##f(C a) { return make_##C(a.x, -a.y); }                     \
  static inline C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }     \
  static inline C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }     \
  static inline C cuCmul##f(C a, C b) {                                              \
    return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                   \
  }                                                                                  \
  static inline C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  static inline C cuCdiv##f(C a, C b) {                                              \
    const Real magnitude = cuCabs##f(b);                                             \
    const C turned = cuCmul##f(a, make_##C(b.x / magnitude, -b.y / magnitude));      \
    return make_##C(turned.x / magnitude, turned.y / magnitude);                     \
  }
GPUKIT_COMPLEX(cuFloatComplex, float2, float, f)
GPUKIT_COMPLEX(cuDoubleComplex, double2, double, )
#undef GPUKIT_COMPLEX

typedef cuFloatComplex cuComplex;
static inline cuComplex make_cuComplex(float x, float y) { return make_float2(x, y); }
static inline cuDoubleComplex cuComplexFloatToDouble(cuComplex a) { return make_double2(a.x, a.y); }
static inline cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_float2((float)a.x, (float)a.y);
}
// NOLINTEND(modernize-*, readability-identifier-naming, bugprone-macro-parentheses)
/// \endcond
