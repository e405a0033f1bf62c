/// \file
/// NVTX's names for streams, which do nothing without a profiler.
#pragma once

#include <gpukit/toolkit/cuda_runtime_api.h>
#include <gpukit/toolkit/nvtx3/nvToolsExt.h>

/// \cond
// NOLINTNEXTLINE(readability-identifier-naming): NVTX's.
static inline void nvtxNameCudaStreamA(cudaStream_t stream, const char* name) {
  (void)stream, (void)name;
}
/// \endcond
