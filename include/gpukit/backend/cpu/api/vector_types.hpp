/// \file
/// CUDA's vector types, with its sizes and alignments, `dim3`, and a thread's coordinates.
#pragma once

#include <gpukit/backend/cpu/api/linkage.hpp>

/// \cond
#ifdef __cplusplus
#define GPUKIT_MAKER constexpr
#else
#define GPUKIT_MAKER static inline
#endif

// NOLINTBEGIN(bugprone-macro-parentheses, modernize-use-using): names and types, also for C.
// clang-format off
#define GPUKIT_VECTOR_TYPE(name, alignment, members, parameters, ...)        \
  typedef struct __attribute__((aligned(alignment))) name { members; } name; \
  GPUKIT_MAKER name make_##name parameters { const name made = {__VA_ARGS__}; return made; }
#define GPUKIT_VECTOR_TYPES(name, T)                                                     \
  GPUKIT_VECTOR_TYPE(name##1, sizeof(T), T x, (T x), x)                                  \
  GPUKIT_VECTOR_TYPE(name##2, 2 * sizeof(T), T x; T y, (T x, T y), x, y)                 \
  GPUKIT_VECTOR_TYPE(name##3, sizeof(T), T x; T y; T z, (T x, T y, T z), x, y, z)        \
  GPUKIT_VECTOR_TYPE(name##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T x; T y; T z; T w,    \
                     (T x, T y, T z, T w), x, y, z, w)
// clang-format on

GPUKIT_VECTOR_TYPES(char, signed char)
GPUKIT_VECTOR_TYPES(uchar, unsigned char)
GPUKIT_VECTOR_TYPES(short, short)
GPUKIT_VECTOR_TYPES(ushort, unsigned short)
GPUKIT_VECTOR_TYPES(int, int)
GPUKIT_VECTOR_TYPES(uint, unsigned)
GPUKIT_VECTOR_TYPES(long, long)
GPUKIT_VECTOR_TYPES(ulong, unsigned long)
GPUKIT_VECTOR_TYPES(longlong, long long)
GPUKIT_VECTOR_TYPES(ulonglong, unsigned long long)
GPUKIT_VECTOR_TYPES(float, float)
GPUKIT_VECTOR_TYPES(double, double)
#undef GPUKIT_VECTOR_TYPES

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1) noexcept
      : x(along_x), y(along_y), z(along_z) {}
  constexpr dim3(uint3 sides) noexcept : x(sides.x), y(sides.y), z(sides.z) {}
  constexpr operator uint3() const noexcept { return {x, y, z}; }
#endif
} dim3;
// NOLINTEND(bugprone-macro-parentheses, modernize-use-using)

#ifdef __cplusplus
// NOLINTBEGIN(readability-identifier-naming): these are CUDA's.
GPUKIT_THREAD_STATE uint3 threadIdx{};
GPUKIT_THREAD_STATE uint3 blockIdx{};
GPUKIT_THREAD_STATE dim3 blockDim;
GPUKIT_THREAD_STATE dim3 gridDim;
inline constexpr int warpSize = 32;
// NOLINTEND(readability-identifier-naming)
#endif
/// \endcond
