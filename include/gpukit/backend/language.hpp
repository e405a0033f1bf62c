/// \file
/// Selects the kernel side of the back end: CUDA's keywords and built-in functions, and the few
/// primitives in `detail::backend` that CUDA has no portable name for.
#pragma once

#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA
#include <gpukit/backend/cuda/primitives.hpp>
#else
#include <gpukit/backend/cpu/api/atomics.hpp>
#include <gpukit/backend/cpu/api/collectives.hpp>
#include <gpukit/backend/cpu/api/intrinsics.hpp>
#include <gpukit/backend/cpu/api/keywords.hpp>
#include <gpukit/backend/cpu/api/math.hpp>
#include <gpukit/backend/cpu/api/vector_types.hpp>
#include <gpukit/backend/cpu/managed_variables.hpp>
#include <gpukit/backend/cpu/primitives.hpp>
#endif

/// \cond
// GPUKIT_SHARED_VARIABLE(name, type) declares a `static __shared__` variable in the library's own
// device code. backend/cpu/shared_variables.hpp says why the CPU back end keeps it elsewhere.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#if GPUKIT_CUDA
#define GPUKIT_SHARED_VARIABLE(name, ...) static __shared__ __VA_ARGS__ name
#else
#define GPUKIT_SHARED_VARIABLE(name, ...) \
  static char name##_key;                 \
  auto& name = ::gpukit::detail::backend::shared_variable<__VA_ARGS__>(name##_key)
#endif
// NOLINTEND(bugprone-macro-parentheses)
/// \endcond
