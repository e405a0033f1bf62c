/// \file
/// Keeps `-ffast-math` from regrouping arithmetic whose order matters.
#pragma once

#include <gpukit/core/config.hpp>

namespace gpukit::inline GPUKIT_ABI::detail {

/// `value`, with its origin hidden from the host's compiler. nvcc regroups no device arithmetic.
template <class T>
GPUKIT_FN GPUKIT_INLINE T opaque(T value) {
#ifndef __CUDA_ARCH__
#ifdef __clang__
  asm("" : "+m"(value));  // Clang cannot compile "+g" for every type on AArch64.
#else
  asm("" : "+g"(value));
#endif
#endif
  return value;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
