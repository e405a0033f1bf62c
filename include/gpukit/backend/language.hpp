/// \file
/// Selects the kernel side of the back end: CUDA's keywords and built-in functions, and the few
/// primitives in `detail::backend` that CUDA has no portable name for.
#pragma once

#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA
#include <gpukit/backend/cuda/primitives.hpp>
#else
#include <gpukit/backend/cpu/atomics.hpp>
#include <gpukit/backend/cpu/collectives.hpp>
#include <gpukit/backend/cpu/intrinsics.hpp>
#include <gpukit/backend/cpu/keywords.hpp>
#include <gpukit/backend/cpu/math.hpp>
#include <gpukit/backend/cpu/primitives.hpp>
#include <gpukit/backend/cpu/vector_types.hpp>
#endif
