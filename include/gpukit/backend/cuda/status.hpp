/// \file
/// Turns a CUDA status into the matching exception.
#pragma once

#include <gpukit/backend/diagnosis.hpp>
#include <gpukit/backend/environment.hpp>
#include <gpukit/backend/status_codes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/text.hpp>

#include <cuda_runtime.h>

#include <string>

namespace gpukit::inline GPUKIT_ABI {
namespace detail::backend {

/// Whether `status` is success. It clears a failure, so that the user's next `cudaGetLastError`
/// does not report it.
inline bool succeeded(cudaError_t status) noexcept {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

inline std::string status_text(cudaError_t status) {
  return text({cudaGetErrorString(status), " (", cudaGetErrorName(status), ")"});
}

/// The newest CUDA that the driver supports, or 0 if there is no driver.
inline int driver_version() noexcept {
  int version = 0;
  return succeeded(cudaDriverGetVersion(&version)) ? version : 0;
}

inline cuda_failure failure_of(cudaError_t status) noexcept {
  return {.status = status, .driver = driver_version(), .toolkit = CUDART_VERSION};
}

// CUDA's own sentence is left out, because it blames the driver's version when there is no driver.
inline std::string no_device_text(cudaError_t status) {
  return text({"no usable GPU (", cudaGetErrorName(status),
               "): ", no_device_advice(failure_of(status), read_job_environment())});
}

inline std::string missing_architecture_text(cudaError_t status) {
  int device = 0;
  cudaDeviceProp properties{};
  if (!succeeded(cudaGetDevice(&device)) ||
      !succeeded(cudaGetDeviceProperties(&properties, device))) {
    return status_text(status);
  }
  const int architecture = properties.major * 10 + properties.minor;
  return text({architecture_advice(failure_of(status), properties.name, architecture), " (",
               cudaGetErrorName(status), ")"});
}

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(cudaError_t status,
                                                        source_location caller) {
  static_cast<void>(cudaGetLastError());
  const int code = status;
  if (means_no_device(code)) throw no_device(no_device_text(status), caller);
  if (status == cudaErrorAssert) {
    throw kernel_fault(
        "an assertion or a bounds check failed in a kernel (cudaErrorAssert); CUDA has written the "
        "condition, block and thread to standard error",
        true, caller);
  }
  if (means_lost_context(code)) {
    const char* const causes =
        status == cudaErrorIllegalAddress
            ? ". Likely causes are an index out of range, or a host pointer in the kernel: a "
              "captured this (a lambda that names a member), or a pointer inside a struct"
            : "";
    throw kernel_fault(
        text({"a kernel failed: ", status_text(status), causes,
              ". To find the line, build with -lineinfo and run under compute-sanitizer"}),
        true, caller);
  }
  if (means_missing_architecture(code)) {
    throw launch_error(missing_architecture_text(status), caller);
  }
  if (means_bad_configuration(code)) throw launch_error(status_text(status), caller);
  if (status == cudaErrorMemoryAllocation) throw out_of_memory(status_text(status), caller);
  throw cuda_error(status_text(status), code, caller);
}

}  // namespace detail::backend

/// Throws the exception that matches `status`, unless it is `cudaSuccess`. Wrap your own CUDA
/// runtime calls in it.
/// ```cpp
/// gk::check(cudaMalloc(&a, bytes));
/// ```
inline void check(cudaError_t status, source_location caller = source_location::current()) {
  if (status != cudaSuccess) detail::backend::fail(status, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
