/// \file
/// CUDA's `__half` and `__half2`, with their functions.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/toolkit/cuda_runtime.h>
#include <gpukit/toolkit/detail/float16.hpp>

/// \cond
// NOLINTNEXTLINE(readability-identifier-naming): CUDA's name
GPUKIT_16_BIT_TYPE(__half, half, 5)
using half = __half;
using half2 = __half2;
/// \endcond

#include <gpukit/core/restore_macros.hpp>
