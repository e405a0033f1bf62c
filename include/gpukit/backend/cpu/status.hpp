/// \file
/// CUDA's status codes, in its words, and the exception that matches each.
#pragma once

#include <gpukit/backend/status_codes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/text.hpp>

#include <string>

/// \cond
// NOLINTBEGIN(readability-identifier-naming, performance-enum-size): these are CUDA's.
enum cudaError : int {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInitializationError = 3,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInvalidSymbol = 13,
  cudaErrorInvalidDevicePointer = 17,
  cudaErrorInvalidMemcpyDirection = 21,
  cudaErrorInsufficientDriver = 35,
  cudaErrorInvalidDeviceFunction = 98,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorInvalidResourceHandle = 400,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
  cudaErrorLaunchOutOfResources = 701,
  cudaErrorLaunchTimeout = 702,
  cudaErrorAssert = 710,
  cudaErrorLaunchFailure = 719,
  cudaErrorNotSupported = 801,
  cudaErrorStreamCaptureUnsupported = 900,
  cudaErrorUnknown = 999,
};
using cudaError_t = cudaError;
// NOLINTEND(readability-identifier-naming, performance-enum-size)
/// \endcond

namespace gpukit::inline GPUKIT_ABI {
namespace detail::backend {

struct status_words {
  cudaError_t status;
  const char* name;
  const char* meaning;
};

inline constexpr status_words known_statuses[] = {
    {cudaSuccess, "cudaSuccess", "no error"},
    {cudaErrorInvalidValue, "cudaErrorInvalidValue", "invalid argument"},
    {cudaErrorMemoryAllocation, "cudaErrorMemoryAllocation", "out of memory"},
    {cudaErrorInitializationError, "cudaErrorInitializationError", "initialization error"},
    {cudaErrorInvalidConfiguration, "cudaErrorInvalidConfiguration",
     "invalid configuration argument"},
    {cudaErrorInvalidSymbol, "cudaErrorInvalidSymbol", "invalid device symbol"},
    {cudaErrorInvalidDevicePointer, "cudaErrorInvalidDevicePointer", "invalid device pointer"},
    {cudaErrorInvalidMemcpyDirection, "cudaErrorInvalidMemcpyDirection",
     "invalid copy direction for memcpy"},
    {cudaErrorInsufficientDriver, "cudaErrorInsufficientDriver",
     "CUDA driver version is insufficient for CUDA runtime version"},
    {cudaErrorInvalidDeviceFunction, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {cudaErrorNoDevice, "cudaErrorNoDevice", "no CUDA-capable device is detected"},
    {cudaErrorInvalidDevice, "cudaErrorInvalidDevice", "invalid device ordinal"},
    {cudaErrorNoKernelImageForDevice, "cudaErrorNoKernelImageForDevice",
     "no kernel image is available for execution on the device"},
    {cudaErrorInvalidResourceHandle, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
    {cudaErrorNotReady, "cudaErrorNotReady", "device not ready"},
    {cudaErrorIllegalAddress, "cudaErrorIllegalAddress",
     "an illegal memory access was encountered"},
    {cudaErrorLaunchOutOfResources, "cudaErrorLaunchOutOfResources",
     "too many resources requested for launch"},
    {cudaErrorLaunchTimeout, "cudaErrorLaunchTimeout", "the launch timed out and was terminated"},
    {cudaErrorAssert, "cudaErrorAssert", "device-side assert triggered"},
    {cudaErrorLaunchFailure, "cudaErrorLaunchFailure", "unspecified launch failure"},
    {cudaErrorNotSupported, "cudaErrorNotSupported", "operation not supported"},
    {cudaErrorStreamCaptureUnsupported, "cudaErrorStreamCaptureUnsupported",
     "operation not permitted when stream is capturing"},
    {cudaErrorUnknown, "cudaErrorUnknown", "unknown error"},
};

inline status_words words_for(cudaError_t status) noexcept {
  for (const status_words& known : known_statuses) {
    if (known.status == status) return known;
  }
  return {status, "unrecognized error code", "unrecognized error code"};
}

/// This thread's latest failure of a runtime call.
GPUKIT_SHARED_STATE inline constinit thread_local cudaError_t last_error = cudaSuccess;

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(cudaError_t status,
                                                        source_location caller) {
  last_error = cudaSuccess;
  const status_words words = words_for(status);
  const std::string reason = text({words.meaning, " (", words.name, ")"});
  if (means_no_device(status)) throw no_device("no usable GPU: " + reason, caller);
  if (means_lost_context(status)) throw kernel_fault("a kernel failed: " + reason, true, caller);
  if (means_missing_architecture(status) || means_bad_configuration(status)) {
    throw launch_error(reason, caller);
  }
  if (status == cudaErrorMemoryAllocation) throw out_of_memory(reason, caller);
  throw cuda_error(reason, status, caller);
}

}  // namespace detail::backend

/// Throws the exception that matches `status`, unless it is `cudaSuccess`. Wrap your own CUDA
/// runtime calls in it.
inline void check(cudaError_t status, source_location caller = source_location::current()) {
  if (status != cudaSuccess) detail::backend::fail(status, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
