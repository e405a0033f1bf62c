/// \file
/// The cuSOLVER and cuBLAS handles that the solvers lease, and those libraries' statuses as errors.
#pragma once

#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA
#if !__has_include(<cusolverDn.h>) || !__has_include(<cublas_v2.h>)
#error "gpukit/linalg.hpp needs cuSOLVER and cuBLAS; install libcusolver-dev and libcublas-dev"
#else
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::linalg {

/// The runtime's own error says more than the library's, so it goes first.
[[noreturn, gnu::cold]] inline void fail(const char* library, int status, bool lacks_memory,
                                         source_location caller) {
  gpukit::check(cudaGetLastError(), caller);
  if (lacks_memory) {
    refuse<out_of_memory>(caller, {library,
                                   " could not allocate its own memory; trim_memory() "
                                   "gives back what gpukit has cached"});
  }
  throw cuda_error(text({library, " failed with status ", status}), cudaErrorUnknown, caller);
}

inline void check_status(cusolverStatus_t status, source_location caller) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    fail("cuSOLVER", status, status == CUSOLVER_STATUS_ALLOC_FAILED, caller);
}

inline void check_status(cublasStatus_t status, source_location caller) {
  if (status != CUBLAS_STATUS_SUCCESS)
    fail("cuBLAS", status, status == CUBLAS_STATUS_ALLOC_FAILED, caller);
}

struct solver_handle : immovable {
  explicit solver_handle(source_location caller) {
    check_status(cusolverDnCreate(&native), caller);
    const cusolverStatus_t status = cusolverDnCreateParams(&options);
    if (status != CUSOLVER_STATUS_SUCCESS) cusolverDnDestroy(native);
    check_status(status, caller);
  }
  ~solver_handle() {
    cusolverDnDestroyParams(options);
    cusolverDnDestroy(native);
  }

  void use_on(backend::stream_handle stream, source_location caller) const {
    check_status(cusolverDnSetStream(native, stream), caller);
  }

  cusolverDnHandle_t native = nullptr;
  cusolverDnParams_t options = nullptr;
  /// Queued work may use this, so a call that passes it keeps its lease until it has waited.
  std::vector<char> host_workspace;
};

struct blas_handle : immovable {
  explicit blas_handle(source_location caller) { check_status(cublasCreate(&native), caller); }
  ~blas_handle() { cublasDestroy(native); }

  void use_on(backend::stream_handle stream, source_location caller) const {
    check_status(cublasSetStream(native, stream), caller);
  }

  cublasHandle_t native = nullptr;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::linalg
#endif
#endif
