/// \file
/// CUDA's runtime calls that count, select, describe and reset devices.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/runtime_error.hpp>
#include <gpukit/backend/cpu/stream.hpp>
#include <gpukit/core/config.hpp>

#include <cstddef>
#include <cstdlib>

/// \cond
struct cudaDeviceProp {  // NOLINT(readability-identifier-naming): it is CUDA's.
  char name[256];
  std::size_t totalGlobalMem;
  std::size_t sharedMemPerBlock;
  int regsPerBlock;
  int warpSize;
  std::size_t memPitch;
  int maxThreadsPerBlock;
  int maxThreadsDim[3];
  int maxGridSize[3];
  std::size_t totalConstMem;
  int major;
  int minor;
  std::size_t textureAlignment;
  int multiProcessorCount;
  int integrated;
  int canMapHostMemory;
  int concurrentKernels;
  int ECCEnabled;
  int pciBusID;
  int pciDeviceID;
  int pciDomainID;
  int asyncEngineCount;
  int unifiedAddressing;
  int memoryBusWidth;
  int l2CacheSize;
  int maxThreadsPerMultiProcessor;
  std::size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor;
  int managedMemory;
  int concurrentManagedAccess;
  int cooperativeLaunch;
  std::size_t sharedMemPerBlockOptin;
  int maxBlocksPerMultiProcessor;

  // CUDA 12 has these, and CUDA 13 does not.
  int clockRate;
  int memoryClockRate;
  int deviceOverlap;
  int kernelExecTimeoutEnabled;
  int computeMode;
};
/// \endcond

namespace gpukit::inline GPUKIT_ABI::detail::runtime_api {

inline cudaError_t ordinal_status(int device) {
  if (has_no_device()) return failure(cudaErrorNoDevice);
  return device >= 0 && device < backend::machine().device_count ? cudaSuccess
                                                                 : failure(cudaErrorInvalidDevice);
}

/// What `device_info` does not say is an H100's, or zero for what the virtual device cannot do.
inline cudaDeviceProp properties_of(const device_info& info) {
  constexpr std::size_t kibibyte = 1024;
  const auto store = [](int (&to)[3], const extent3& size) {
    to[0] = static_cast<int>(size.x);
    to[1] = static_cast<int>(size.y);
    to[2] = static_cast<int>(size.z);
  };
  cudaDeviceProp result{};
  info.name.copy(result.name, sizeof result.name - 1);
  result.totalGlobalMem = info.memory_bytes;
  result.major = info.compute_major;
  result.minor = info.compute_minor;
  result.multiProcessorCount = info.multiprocessors;
  result.maxThreadsPerBlock = info.max_threads_per_block;
  store(result.maxThreadsDim, info.max_threads);
  store(result.maxGridSize, info.max_blocks);
  result.sharedMemPerBlockOptin = info.max_shared_bytes;
  result.pciDeviceID = info.index;

  result.sharedMemPerBlock = 48 * kibibyte;
  result.sharedMemPerMultiprocessor = 228 * kibibyte;
  result.totalConstMem = 64 * kibibyte;
  result.regsPerBlock = result.regsPerMultiprocessor = 65536;
  result.warpSize = 32;
  result.maxThreadsPerMultiProcessor = 2048;
  result.maxBlocksPerMultiProcessor = 32;
  result.memPitch = 0x7fffffff;
  result.textureAlignment = 512;
  result.memoryBusWidth = 5120;
  result.l2CacheSize = 50 * 1024 * 1024;
  result.clockRate = 1'980'000;
  result.memoryClockRate = 2'619'000;
  result.canMapHostMemory = result.unifiedAddressing = 1;
  result.managedMemory = result.concurrentManagedAccess = 1;
  // Stream examples stop at once without these, though they need no overlap to be right.
  result.deviceOverlap = result.concurrentKernels = 1;
  result.asyncEngineCount = 3;
  return result;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::runtime_api

/// \cond
[[gnu::noinline]] inline cudaError_t cudaGetDeviceCount(int* count) {
  using namespace gpukit::detail;
  if (count == nullptr) return runtime_api::failure(cudaErrorInvalidValue);
  *count = backend::machine().device_count;
  return runtime_api::device_status();
}

[[gnu::noinline]] inline cudaError_t cudaGetDevice(int* device) {
  using namespace gpukit::detail;
  if (runtime_api::has_no_device()) return runtime_api::failure(cudaErrorNoDevice);
  if (device == nullptr) return runtime_api::failure(cudaErrorInvalidValue);
  *device = backend::selected_device;
  return cudaSuccess;
}

inline cudaError_t cudaSetDevice(int device) {
  using namespace gpukit::detail;
  const cudaError_t status = runtime_api::ordinal_status(device);
  if (status == cudaSuccess) backend::set_device(device, {});
  return status;
}

[[gnu::noinline]] inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* result, int device) {
  using namespace gpukit::detail;
  if (result == nullptr) return runtime_api::failure(cudaErrorInvalidValue);
  const cudaError_t status = runtime_api::ordinal_status(device);
  if (status == cudaSuccess) *result = runtime_api::properties_of(backend::info_of(device, {}));
  return status;
}

inline cudaError_t cudaDeviceSynchronize() { return gpukit::detail::runtime_api::device_status(); }

inline cudaError_t cudaDeviceReset() {
  using namespace gpukit::detail;
  if (runtime_api::has_no_device()) return runtime_api::failure(cudaErrorNoDevice);
  const int device = backend::selected_device;
  backend::addresses().remove_all_users(device, [](void* data) { std::free(data); });
  backend::live_streams().destroy_all_users(device);
  backend::live_events().destroy_all_users(device);
  return cudaSuccess;
}
/// \endcond
