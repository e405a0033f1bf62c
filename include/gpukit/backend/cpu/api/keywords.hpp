/// \file
/// CUDA's keywords, for a compiler that does not know them.
#pragma once

/// \cond
#if defined(GPUKIT_COMMAND) || defined(GPUKIT_REWRITTEN)
// The `gpukit` command reads these in the preprocessor's output, and then rewrites them.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __constant__ __constant__
#define __shared__ __shared__
#define __forceinline__ inline
#else
// `__noinline__` is missing on purpose: libstdc++ uses that word inside attributes.
#define __global__
#define __device__
#define __host__
#define __constant__
// An OS thread runs one block at a time, so a thread-local variable is private to the block.
#define __shared__ thread_local
#define __forceinline__ inline __attribute__((always_inline))
#endif

#define __grid_constant__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

// Gathered in one section, so that their addresses can be told from ordinary globals'.
#ifdef __APPLE__
#define __managed__ __attribute__((section("__DATA,gpukit_managed")))
#else
#define __managed__ __attribute__((section("gpukit_managed")))
#endif
/// \endcond
