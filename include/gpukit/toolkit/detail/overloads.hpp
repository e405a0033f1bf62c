/// \file
/// The C++ forms of runtime calls: for typed pointers, for kernels by name, and as CUDA 12 had
/// them.
#pragma once

#include <gpukit/toolkit/cuda_runtime_api.h>
#include <gpukit/toolkit/detail/launch.hpp>

#include <cstddef>

/// \cond
namespace gpukit_cpu {

inline cudaMemLocation location_of(int device) {
  return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

template <class... Parameters>
const void* address_of(void (*kernel)(Parameters...)) {
  return reinterpret_cast<const void*>(kernel);
}
inline const void* address_of(const void* kernel) { return kernel; }

}  // namespace gpukit_cpu

template <class T>
cudaError_t cudaMallocPitch(T** result, std::size_t* pitch, std::size_t width, std::size_t height) {
  return cudaMallocPitch(gpukit_cpu::untyped(result), pitch, width, height);
}

template <class T>
cudaError_t cudaMallocAsync(T** result, std::size_t bytes, cudaStream_t stream) {
  return cudaMallocAsync(gpukit_cpu::untyped(result), bytes, stream);
}

inline cudaError_t cudaMemPrefetchAsync(const void* data, std::size_t bytes, int device,
                                        cudaStream_t stream = nullptr) {
  return cudaMemPrefetchAsync(data, bytes, gpukit_cpu::location_of(device), 0, stream);
}

inline cudaError_t cudaMemAdvise(const void* data, std::size_t bytes, cudaMemoryAdvise advice,
                                 int device) {
  return cudaMemAdvise(data, bytes, advice, gpukit_cpu::location_of(device));
}

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* result, cudaGraph_t graph,
                                        cudaGraphNode_t* /*failed*/, char* /*log*/,
                                        std::size_t /*log_bytes*/) {
  return cudaGraphInstantiate(result, graph);
}

template <class... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                             void** arguments, std::size_t shared_bytes = 0,
                             cudaStream_t stream = nullptr) {
  return cudaLaunchKernel(gpukit_cpu::address_of(gpukit_cpu::remembered(kernel)), blocks, threads,
                          arguments, shared_bytes, stream);
}

template <class... Parameters>
cudaError_t cudaLaunchCooperativeKernel(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                                        void** arguments, std::size_t shared_bytes = 0,
                                        cudaStream_t stream = nullptr) {
  return cudaLaunchCooperativeKernel(gpukit_cpu::address_of(gpukit_cpu::remembered(kernel)), blocks,
                                     threads, arguments, shared_bytes, stream);
}

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute attribute,
                                 int value) {
  return cudaFuncSetAttribute(gpukit_cpu::address_of(kernel), attribute, value);
}

template <class... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* result, void (*kernel)(Parameters...)) {
  return cudaFuncGetAttributes(result, gpukit_cpu::address_of(kernel));
}

template <class... Parameters>
cudaError_t cudaFuncSetCacheConfig(void (*kernel)(Parameters...), cudaFuncCache preference) {
  return cudaFuncSetCacheConfig(gpukit_cpu::address_of(kernel), preference);
}

template <class... Parameters>
cudaError_t cudaFuncSetSharedMemConfig(void (*kernel)(Parameters...), cudaSharedMemConfig banks) {
  return cudaFuncSetSharedMemConfig(gpukit_cpu::address_of(kernel), banks);
}

template <class... Parameters>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                          void (*kernel)(Parameters...),
                                                          int threads, std::size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, gpukit_cpu::address_of(kernel),
                                                       threads, shared_bytes);
}

/// The largest block that fills a multiprocessor best, and the blocks of it that fill the device.
template <class Kernel, class SharedBytes>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* blocks, int* threads, Kernel kernel,
                                                           SharedBytes shared_bytes_for,
                                                           int most_threads = 0) {
  int multiprocessors = 0;
  cudaError_t status = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  *blocks = *threads = 0;
  int tried = most_threads > 0 && most_threads < 1024 ? most_threads : 1024;
  for (; tried > 0 && status == cudaSuccess; tried = (tried - 1) / 32 * 32) {
    int held = 0;
    status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&held, gpukit_cpu::address_of(kernel),
                                                           tried, shared_bytes_for(tried));
    if (held * multiprocessors * tried <= *blocks * *threads) continue;
    *blocks = held * multiprocessors;
    *threads = tried;
  }
  return status;
}

template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel kernel,
                                               std::size_t shared_bytes = 0, int most_threads = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      blocks, threads, kernel, [shared_bytes](int) { return shared_bytes; }, most_threads);
}
/// \endcond
