/// \file
/// CUDA's runtime calls that report errors, and how the other calls leave one.
///
/// The calls that write a result are `noinline`. Otherwise a compiler sees that a failed call
/// leaves it unset, and warns about programs that it accepts with the real runtime.
#pragma once

#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/status.hpp>
#include <gpukit/core/config.hpp>

namespace gpukit::inline GPUKIT_ABI::detail::runtime_api {

/// Makes `status` this thread's last error, and returns it.
inline cudaError_t failure(cudaError_t status) noexcept { return backend::last_error = status; }

inline bool has_no_device() { return backend::machine().device_count == 0; }

/// The status of a call that has nothing to do but needs a device.
inline cudaError_t device_status() {
  return has_no_device() ? failure(cudaErrorNoDevice) : cudaSuccess;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::runtime_api

/// \cond
inline cudaError_t cudaPeekAtLastError() { return gpukit::detail::backend::last_error; }

inline cudaError_t cudaGetLastError() {
  const cudaError_t status = cudaPeekAtLastError();
  gpukit::detail::backend::last_error = cudaSuccess;
  return status;
}

inline const char* cudaGetErrorName(cudaError_t status) {
  return gpukit::detail::backend::words_for(status).name;
}

inline const char* cudaGetErrorString(cudaError_t status) {
  return gpukit::detail::backend::words_for(status).meaning;
}
/// \endcond
