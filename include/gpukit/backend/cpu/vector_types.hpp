/// \file
/// CUDA's vector types, with its sizes and alignments, `dim3`, and a thread's coordinates.
#pragma once

#include <gpukit/core/config.hpp>

/// \cond
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define GPUKIT_VECTOR_TYPES(name, T)                                            \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  constexpr name##1 make_##name##1(T x) { return {x}; }                         \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
// NOLINTEND(bugprone-macro-parentheses)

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

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1) noexcept
      : x(along_x), y(along_y), z(along_z) {}
  constexpr dim3(uint3 size) noexcept : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const noexcept { return {x, y, z}; }
};

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's.
GPUKIT_SHARED_STATE inline constinit thread_local uint3 threadIdx{};
GPUKIT_SHARED_STATE inline constinit thread_local uint3 blockIdx{};
GPUKIT_SHARED_STATE inline constinit thread_local dim3 blockDim;
GPUKIT_SHARED_STATE inline constinit thread_local dim3 gridDim;
inline constexpr int warpSize = 32;
// NOLINTEND(readability-identifier-naming)
/// \endcond
