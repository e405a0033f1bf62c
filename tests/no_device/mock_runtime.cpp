#include "mock_runtime.hpp"

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

mock::card mock::gpu;
bool mock::is_busy = false;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the toolkit's are camelCase.
cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {};
  properties->totalGlobalMem = std::size_t{1} << 50;
  properties->concurrentManagedAccess = mock::gpu.has_concurrent_managed_access ? 1 : 0;
  properties->integrated = mock::gpu.shares_host_memory ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char* address, int length, int) {
  std::snprintf(address, static_cast<std::size_t>(length), "0000:%02d:00.0", mock::gpu.bus);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* address) {
  char own[32];
  cudaDeviceGetPCIBusId(own, sizeof own, 0);
  *device = 0;
  const bool is_seen = mock::gpu.sees_other_cards || std::strcmp(address, own) == 0;
  return is_seen ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaMemGetInfo(std::size_t* unused, std::size_t* total) {
  *unused = mock::gpu.free_bytes;
  *total = std::size_t{1} << 50;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  *data = std::malloc(bytes);
  return *data != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaMallocManaged(void** data, std::size_t bytes, unsigned) {
  return cudaMalloc(data, bytes);
}

cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned) {
  return cudaMalloc(data, bytes);
}

cudaError_t cudaFree(void* data) {
  std::free(data);
  return cudaSuccess;
}

// gpukit asks only about memory that it did not allocate.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* found, const void*) {
  *found = {};
  found->type = cudaMemoryTypeUnregistered;
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t) {
  std::memset(to, value, bytes);
  mock::is_busy = true;
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind) {
  std::memcpy(to, from, bytes);
  return cudaDeviceSynchronize();
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                            cudaStream_t) {
  std::memcpy(to, from, bytes);
  mock::is_busy = true;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  mock::is_busy = false;
  return static_cast<cudaError_t>(mock::gpu.status_of_waits);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* state) {
  *state = mock::gpu.is_capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamQuery(cudaStream_t) { return cudaDeviceSynchronize(); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
