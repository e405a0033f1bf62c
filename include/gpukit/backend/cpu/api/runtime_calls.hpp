/// \file
/// The runtime calls of CUDA that gpukit.hpp offers. toolkit/cuda_runtime_api.h adds the others.
#pragma once

#include <gpukit/backend/cpu/api/linkage.hpp>
#include <gpukit/backend/cpu/api/runtime_types.hpp>

/// \cond
// NOLINTBEGIN(modernize-redundant-void-arg): C needs it.
GPUKIT_CALL cudaError_t cudaPeekAtLastError(void);
GPUKIT_CALL cudaError_t cudaGetLastError(void);
GPUKIT_CALL const char* cudaGetErrorName(cudaError_t status);
GPUKIT_CALL const char* cudaGetErrorString(cudaError_t status);

GPUKIT_CALL cudaError_t cudaGetDeviceCount(int* count);
GPUKIT_CALL cudaError_t cudaGetDevice(int* device);
GPUKIT_CALL cudaError_t cudaSetDevice(int device);
GPUKIT_CALL cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp* result, int device);
GPUKIT_CALL cudaError_t cudaDeviceSynchronize(void);
GPUKIT_CALL cudaError_t cudaDeviceReset(void);
// NOLINTEND(modernize-redundant-void-arg)

GPUKIT_CALL cudaError_t cudaMalloc(void** result, size_t bytes);
GPUKIT_CALL cudaError_t cudaMallocManaged(void** result, size_t bytes,
                                          unsigned flags GPUKIT_DEFAULT(cudaMemAttachGlobal));
GPUKIT_CALL cudaError_t cudaHostAlloc(void** result, size_t bytes, unsigned flags);
GPUKIT_CALL cudaError_t cudaMallocHost(void** result, size_t bytes);
GPUKIT_CALL cudaError_t cudaHostGetDevicePointer(void** result, void* host, unsigned flags);
GPUKIT_CALL cudaError_t cudaFree(void* data);
GPUKIT_CALL cudaError_t cudaFreeHost(void* data);
GPUKIT_CALL cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes);

GPUKIT_CALL cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes,
                                   enum cudaMemcpyKind kind);
GPUKIT_CALL cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                                        enum cudaMemcpyKind kind,
                                        cudaStream_t stream GPUKIT_DEFAULT(nullptr));
GPUKIT_CALL cudaError_t cudaMemset(void* to, int value, size_t bytes);
GPUKIT_CALL cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes,
                                        cudaStream_t stream GPUKIT_DEFAULT(nullptr));

GPUKIT_CALL cudaError_t cudaStreamCreate(cudaStream_t* result);
GPUKIT_CALL cudaError_t cudaStreamCreateWithFlags(cudaStream_t* result, unsigned flags);
GPUKIT_CALL cudaError_t cudaStreamDestroy(cudaStream_t stream);
GPUKIT_CALL cudaError_t cudaStreamSynchronize(cudaStream_t stream);
GPUKIT_CALL cudaError_t cudaStreamQuery(cudaStream_t stream);
GPUKIT_CALL cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                            unsigned flags GPUKIT_DEFAULT(0));

GPUKIT_CALL cudaError_t cudaEventCreate(cudaEvent_t* result);
GPUKIT_CALL cudaError_t cudaEventCreateWithFlags(cudaEvent_t* result, unsigned flags);
GPUKIT_CALL cudaError_t cudaEventDestroy(cudaEvent_t event);
GPUKIT_CALL cudaError_t cudaEventRecord(cudaEvent_t event,
                                        cudaStream_t stream GPUKIT_DEFAULT(nullptr));
GPUKIT_CALL cudaError_t cudaEventSynchronize(cudaEvent_t event);
GPUKIT_CALL cudaError_t cudaEventQuery(cudaEvent_t event);
GPUKIT_CALL cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start,
                                             cudaEvent_t stop);

#ifdef __cplusplus
namespace gpukit_cpu {
template <class T>
void** untyped(T** result) noexcept {
  return (void**)result;  // NOLINT(modernize-avoid-c-style-cast): it may have to drop a const too.
}
}  // namespace gpukit_cpu

inline cudaError_t cudaEventCreate(cudaEvent_t* result, unsigned flags) {
  return cudaEventCreateWithFlags(result, flags);
}

inline cudaError_t cudaMallocHost(void** result, size_t bytes, unsigned flags) {
  return cudaHostAlloc(result, bytes, flags);
}

template <class T>
cudaError_t cudaMalloc(T** result, size_t bytes) {
  return cudaMalloc(gpukit_cpu::untyped(result), bytes);
}

template <class T>
cudaError_t cudaMallocManaged(T** result, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged(gpukit_cpu::untyped(result), bytes, flags);
}

template <class T>
cudaError_t cudaHostAlloc(T** result, size_t bytes, unsigned flags) {
  return cudaHostAlloc(gpukit_cpu::untyped(result), bytes, flags);
}

template <class T>
cudaError_t cudaMallocHost(T** result, size_t bytes, unsigned flags = cudaHostAllocDefault) {
  return cudaHostAlloc(result, bytes, flags);
}

template <class T>
cudaError_t cudaHostGetDevicePointer(T** result, void* host, unsigned flags) {
  return cudaHostGetDevicePointer(gpukit_cpu::untyped(result), host, flags);
}
#endif
/// \endcond
