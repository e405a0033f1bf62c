/// \file
/// CUDA's `__nv_bfloat16` and `__nv_bfloat162`, with their functions.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/toolkit/cuda_runtime.h>
#include <gpukit/toolkit/detail/float16.hpp>

/// \cond
// NOLINTNEXTLINE(readability-identifier-naming): CUDA's name
GPUKIT_16_BIT_TYPE(__nv_bfloat16, bfloat16, 8)
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
/// \endcond

#include <gpukit/core/restore_macros.hpp>
