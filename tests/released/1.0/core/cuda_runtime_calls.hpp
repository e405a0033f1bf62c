// The CUDA runtime calls that the CPU back end defines. Under nvcc they are CUDA's own.
#pragma once

#include <string_view>

#include "../expect.hpp"

namespace released {

static_assert(std::same_as<cudaError_t, cudaError>);
static_assert(cudaSuccess == 0 && cudaErrorInvalidValue == 1);
static_assert(cudaErrorMemoryAllocation == 2 && cudaErrorInitializationError == 3);
static_assert(cudaErrorInvalidConfiguration == 9 && cudaErrorInvalidSymbol == 13);
static_assert(cudaErrorInvalidDevicePointer == 17 && cudaErrorInvalidMemcpyDirection == 21);
static_assert(cudaErrorInsufficientDriver == 35 && cudaErrorInvalidDeviceFunction == 98);
static_assert(cudaErrorNoDevice == 100 && cudaErrorInvalidDevice == 101);
static_assert(cudaErrorNoKernelImageForDevice == 209 && cudaErrorInvalidResourceHandle == 400);
static_assert(cudaErrorNotReady == 600 && cudaErrorIllegalAddress == 700);
static_assert(cudaErrorLaunchOutOfResources == 701 && cudaErrorLaunchTimeout == 702);
static_assert(cudaErrorAssert == 710 && cudaErrorLaunchFailure == 719);
static_assert(cudaErrorNotSupported == 801 && cudaErrorStreamCaptureUnsupported == 900);
static_assert(cudaErrorUnknown == 999);

inline void use_cuda_memory() {
  int *device = nullptr, *managed = nullptr, *pinned = nullptr, *mapped = nullptr, *alias = nullptr;
  gk::check(cudaMalloc(&device, 8));
  gk::check(cudaMallocManaged(&managed, 4, cudaMemAttachGlobal));
  gk::check(cudaMallocHost(&pinned, 4));
  gk::check(cudaHostAlloc(&mapped, 4, cudaHostAllocMapped | cudaHostAllocPortable));
  gk::check(cudaHostGetDevicePointer(&alias, mapped, 0));
  static_assert(cudaMemAttachHost == 2 && cudaHostAllocDefault + cudaHostAllocWriteCombined == 4);
  static_assert(requires(void** untyped) {
    cudaMalloc(untyped, 4);
    cudaMallocManaged(untyped, 4);
    cudaMallocHost(untyped, 4);
    cudaHostAlloc(untyped, 4, 0);
    cudaHostGetDevicePointer(untyped, mapped, 0);
  });

  const int seven = 7;
  const cudaMemcpyKind inferred = cudaMemcpyDefault;
  gk::check(cudaMemcpy(pinned, &seven, 4, cudaMemcpyHostToHost));
  gk::check(cudaMemcpy(device, pinned, 4, cudaMemcpyHostToDevice));
  gk::check(cudaMemcpy(device + 1, device, 4, cudaMemcpyDeviceToDevice));
  gk::check(cudaMemcpyAsync(mapped, device + 1, 4, cudaMemcpyDeviceToHost));
  gk::check(cudaMemset(device, 1, 4));
  gk::check(cudaMemsetAsync(device, 0, 2));
  gk::check(cudaMemcpy(managed, device, 4, inferred));
  gk::check(cudaDeviceSynchronize());
  expect(*mapped == 7 && *managed == 0x01010000 && alias != nullptr);

  std::size_t free = 0, total = 0;
  gk::check(cudaMemGetInfo(&free, &total));
  expect(free > 0 && free <= total);
  for (int* each : {device, managed}) gk::check(cudaFree(each));
  for (int* each : {pinned, mapped}) gk::check(cudaFreeHost(each));
}

static __device__ int symbol[2];

inline void use_cuda_symbols() {
  const int values[2] = {1, 2};
  int first = 0, second = 0;
  gk::check(cudaMemcpyToSymbol(symbol, values, 4));
  gk::check(cudaMemcpyToSymbolAsync(symbol, values + 1, 4, 4, cudaMemcpyHostToDevice, nullptr));
  gk::check(cudaMemcpyFromSymbolAsync(&second, symbol, 4, 4, cudaMemcpyDeviceToHost, nullptr));
  gk::check(cudaMemcpyFromSymbol(&first, symbol, 4));
  void* address = nullptr;
  std::size_t bytes = 0;
  gk::check(cudaGetSymbolAddress(&address, symbol));
  gk::check(cudaGetSymbolSize(&bytes, symbol));
  expect(first == 1 && second == 2 && address != nullptr && bytes == 8);
}

inline void use_cuda_streams() {
  static_assert(cudaStreamDefault + cudaEventDefault == 0 && cudaEventDisableTiming == 2);
  cudaStream_t first = nullptr, second = nullptr;
  cudaEvent_t start = nullptr, stop = nullptr;
  gk::check(cudaStreamCreate(&first));
  gk::check(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  gk::check(cudaEventCreate(&start));
  gk::check(cudaEventCreateWithFlags(&stop, cudaEventBlockingSync));
  gk::check(cudaEventRecord(start, first));
  gk::check(cudaStreamWaitEvent(second, start));
  gk::check(cudaEventRecord(stop, second));
  gk::check(cudaEventSynchronize(stop));
  gk::check(cudaStreamSynchronize(second));
  expect(cudaEventQuery(stop) == cudaSuccess && cudaStreamQuery(second) == cudaSuccess);
  float milliseconds = -1;
  gk::check(cudaEventElapsedTime(&milliseconds, start, stop));
  expect(milliseconds >= 0);
  for (cudaEvent_t each : {start, stop}) gk::check(cudaEventDestroy(each));
  for (cudaStream_t each : {first, second}) gk::check(cudaStreamDestroy(each));
}

inline void use_cuda_devices() {
  int count = 0, current = -1;
  gk::check(cudaGetDeviceCount(&count));
  gk::check(cudaSetDevice(0));
  gk::check(cudaGetDevice(&current));
  cudaDeviceProp device{};
  gk::check(cudaGetDeviceProperties(&device, 0));
  expect(count > 0 && current == 0 && device.name == gk::current_device().name);
  static_assert(requires {
    device.totalGlobalMem;
    device.sharedMemPerBlock;
    device.regsPerBlock;
    device.warpSize;
    device.memPitch;
    device.maxThreadsPerBlock;
    device.maxThreadsDim;
    device.maxGridSize;
    device.totalConstMem;
    device.major;
    device.minor;
    device.textureAlignment;
    device.multiProcessorCount;
    device.integrated;
    device.canMapHostMemory;
    device.concurrentKernels;
    device.ECCEnabled;
    device.pciBusID;
    device.pciDeviceID;
    device.pciDomainID;
    device.asyncEngineCount;
    device.unifiedAddressing;
    device.memoryBusWidth;
    device.l2CacheSize;
    device.maxThreadsPerMultiProcessor;
    device.sharedMemPerMultiprocessor;
    device.regsPerMultiprocessor;
    device.managedMemory;
    device.concurrentManagedAccess;
    device.cooperativeLaunch;
    device.sharedMemPerBlockOptin;
    device.maxBlocksPerMultiProcessor;
  });
#if !GPUKIT_CUDA  // CUDA 13 has removed these.
  static_assert(requires {
    device.clockRate;
    device.memoryClockRate;
    device.deviceOverlap;
    device.kernelExecTimeoutEnabled;
    device.computeMode;
  });
#endif

  const cudaError_t status = cudaSetDevice(count);
  expect(status == cudaErrorInvalidDevice && cudaPeekAtLastError() == status);
  expect(cudaGetLastError() == status && cudaPeekAtLastError() == cudaSuccess);
  expect(std::string_view(cudaGetErrorName(status)) == "cudaErrorInvalidDevice");
  expect(!std::string_view(cudaGetErrorString(status)).empty());
}

inline void use_cuda_runtime_calls() {
  use_cuda_memory();
  use_cuda_symbols();
  use_cuda_streams();
  use_cuda_devices();
#if !GPUKIT_CUDA  // On a GPU it would destroy what gpukit itself has made.
  gk::check(cudaDeviceReset());
#endif
}

}  // namespace released
