/// \file
/// CUDA's keywords, for a compiler that does not know them.
#pragma once

#include <gpukit/backend/cpu/managed_variables.hpp>
#include <gpukit/core/config.hpp>

/// \cond
// `__noinline__` is missing on purpose: libstdc++ uses that word inside attributes.
#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

// An OS thread runs one block at a time, so what is its own is the block's.
#define __shared__ thread_local

// Gathered in one section, so that their addresses can be told from ordinary globals'.
#define __managed__ __attribute__((section("gpukit_managed")))
/// \endcond
