/// \file
/// The status type that lets code which calls `check` compile without CUDA.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>

/// \cond
// NOLINTBEGIN(readability-identifier-naming, performance-enum-size): these are CUDA's.
enum cudaError : int {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorIllegalAddress = 700,
};
using cudaError_t = cudaError;
// NOLINTEND(readability-identifier-naming, performance-enum-size)
/// \endcond

namespace gpukit::inline GPUKIT_ABI {

/// Throws the exception that matches `status`, unless it is `cudaSuccess`. Wrap your own CUDA
/// runtime calls in it.
inline void check(cudaError_t status, source_location caller = source_location::current()) {
  switch (status) {
    case cudaSuccess:
      return;
    case cudaErrorMemoryAllocation:
      throw out_of_memory("out of memory (cudaErrorMemoryAllocation)", caller);
    case cudaErrorInvalidConfiguration:
      throw launch_error("bad launch configuration (cudaErrorInvalidConfiguration)", caller);
    case cudaErrorNoDevice:
      throw no_device("no device (cudaErrorNoDevice)", caller);
    case cudaErrorIllegalAddress:
      throw kernel_fault("a kernel failed: bad address (cudaErrorIllegalAddress)", true, caller);
    case cudaErrorInvalidValue:
      throw cuda_error("invalid argument (cudaErrorInvalidValue)", status, caller);
    case cudaErrorInvalidDevice:
      throw cuda_error("no such device (cudaErrorInvalidDevice)", status, caller);
  }
  throw cuda_error(detail::text({"CUDA status ", static_cast<int>(status)}), status, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
