/// \file
/// What nvcc gives every `.cu` file, for the CPU back end.
///
/// This folder has the toolkit's header names. The `gpukit` command puts it on the include path,
/// and so can you, with C++20 and no library to link.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/toolkit/cuda_runtime_api.h>
#include <gpukit/backend/cpu/api/keywords.hpp>

#ifdef __cplusplus
#include <gpukit/backend/cpu/api/symbol_calls.hpp>
#include <gpukit/toolkit/detail/launch.hpp>
#include <gpukit/toolkit/detail/overloads.hpp>

// As with nvcc, a `.cpp` file gets no device functions, and so may have its own `min` or `rsqrtf`.
#if defined(GPUKIT_COMMAND) || !defined(GPUKIT_LINKED_RUNTIME)
#include <gpukit/backend/cpu/api/atomics.hpp>
#include <gpukit/toolkit/detail/device_maths.hpp>
#include <gpukit/toolkit/detail/integer_functions.hpp>
#include <gpukit/toolkit/detail/warp_functions.hpp>

// NOLINTBEGIN(modernize-deprecated-headers): programs count on the global names.
#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <time.h>
// NOLINTEND(modernize-deprecated-headers)

#include <new>
#endif

#ifndef GPUKIT_LINKED_RUNTIME
#include <gpukit/toolkit/runtime/all.hpp>
#endif
#endif

#include <gpukit/core/restore_macros.hpp>

/// \cond
#define __CUDA_RUNTIME_H__
/// \endcond
