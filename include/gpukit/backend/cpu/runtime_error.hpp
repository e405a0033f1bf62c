/// \file
/// CUDA's runtime calls that report errors, and how the other calls leave one.
#pragma once

#include <gpukit/backend/cpu/api/runtime_calls.hpp>
#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/status.hpp>

#include <type_traits>

/// \cond
namespace gpukit_cpu {

namespace backend = gpukit::detail::backend;
using gpukit::detail::memory_kind;
using gpukit::detail::smaller;

/// Makes `status` this thread's last error, and returns it.
inline cudaError_t failure(cudaError_t status) noexcept { return backend::last_error = status; }

inline bool has_no_device() { return backend::machine().device_count == 0; }

/// The status of a call that has nothing to do but needs a device.
inline cudaError_t device_status() {
  if (has_no_device()) return failure(cudaErrorNoDevice);
  const int fault = __atomic_load_n(&backend::machine().fault, __ATOMIC_RELAXED);
  return fault == 0 ? cudaSuccess : failure(static_cast<cudaError_t>(fault));
}

/// The status of a call whose arguments are `valid` or not.
inline cudaError_t value_status(bool valid) {
  if (const cudaError_t status = device_status()) return status;
  return valid ? cudaSuccess : failure(cudaErrorInvalidValue);
}

/// Stores the answer of a call that only reports.
template <class T>
cudaError_t report(T* result, const std::type_identity_t<T>& answer) {
  const cudaError_t status = value_status(result != nullptr);
  if (status == cudaSuccess) *result = answer;
  return status;
}

}  // namespace gpukit_cpu

GPUKIT_RUNTIME cudaError_t cudaPeekAtLastError() {
  GPUKIT_OBSERVE(read_status());
  return gpukit_cpu::backend::last_error;
}

GPUKIT_RUNTIME cudaError_t cudaGetLastError() {
  const cudaError_t status = cudaPeekAtLastError();
  gpukit_cpu::backend::last_error = cudaSuccess;
  return status;
}

GPUKIT_RUNTIME const char* cudaGetErrorName(cudaError_t status) {
  return gpukit_cpu::backend::words_for(status).name;
}

GPUKIT_RUNTIME const char* cudaGetErrorString(cudaError_t status) {
  return gpukit_cpu::backend::words_for(status).meaning;
}
/// \endcond
