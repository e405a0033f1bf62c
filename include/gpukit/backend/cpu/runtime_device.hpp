/// \file
/// CUDA's runtime calls that count, select, describe and reset devices.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/cpu/runtime_error.hpp>
#include <gpukit/backend/cpu/stream.hpp>

#include <cstddef>

/// \cond
namespace gpukit_cpu {

inline cudaError_t ordinal_status(int device) {
  if (has_no_device()) return failure(cudaErrorNoDevice);
  return device >= 0 && device < backend::machine().device_count ? cudaSuccess
                                                                 : failure(cudaErrorInvalidDevice);
}

/// Properties that `info` lacks have an H100's values, or zero for unsupported features.
inline cudaDeviceProp properties_of(const gpukit::device_info& info) {
  constexpr std::size_t kibibyte = 1024;
  const auto store = [](int (&to)[3], const gpukit::extent3& size) {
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
  result.reservedSharedMemPerBlock = kibibyte;
  result.totalConstMem = 64 * kibibyte;
  result.regsPerBlock = result.regsPerMultiprocessor = 65536;
  result.warpSize = 32;
  result.maxThreadsPerMultiProcessor = 2048;
  result.maxBlocksPerMultiProcessor = 32;
  result.memPitch = 0x7fffffff;
  result.textureAlignment = 512;
  result.memoryBusWidth = 5120;
  result.l2CacheSize = 50 * 1024 * 1024;
  result.persistingL2CacheMaxSize = 30 * 1024 * 1024;
  result.accessPolicyMaxWindowSize = 128 * 1024 * 1024;
  result.singleToDoublePrecisionPerfRatio = 2;
  result.clockRate = 1'980'000;
  result.memoryClockRate = 2'619'000;
  result.canMapHostMemory = result.unifiedAddressing = 1;
  result.managedMemory = result.concurrentManagedAccess = 1;
  result.cooperativeLaunch = result.streamPrioritiesSupported = result.computePreemptionSupported =
      1;
  result.globalL1CacheSupported = result.localL1CacheSupported = 1;
  result.hostRegisterSupported = result.memoryPoolsSupported = 1;
  // Stream examples stop at once without these, though they need no overlap to be right.
  result.deviceOverlap = result.concurrentKernels = 1;
  result.asyncEngineCount = 3;
  return result;
}

}  // namespace gpukit_cpu

GPUKIT_RUNTIME cudaError_t cudaGetDeviceCount(int* count) {
  using namespace gpukit_cpu;
  if (count == nullptr) return failure(cudaErrorInvalidValue);
  *count = backend::machine().device_count;
  return ordinal_status(0);
}

GPUKIT_RUNTIME cudaError_t cudaGetDevice(int* device) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = ordinal_status(0)) return status;
  if (device == nullptr) return failure(cudaErrorInvalidValue);
  *device = backend::selected_device;
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaSetDevice(int device) {
  using namespace gpukit_cpu;
  const cudaError_t status = ordinal_status(device);
  if (status == cudaSuccess) backend::set_device(device, {});
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaGetDeviceProperties(cudaDeviceProp* result, int device) {
  using namespace gpukit_cpu;
  if (result == nullptr) return failure(cudaErrorInvalidValue);
  const cudaError_t status = ordinal_status(device);
  if (status == cudaSuccess) *result = properties_of(backend::info_of(device, {}));
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaDeviceSynchronize() {
  GPUKIT_OBSERVE(wait_for_device());
  return gpukit_cpu::device_status();
}

GPUKIT_RUNTIME cudaError_t cudaDeviceReset() {
  using namespace gpukit_cpu;
  if (const cudaError_t status = ordinal_status(0)) return status;
  __atomic_store_n(&backend::machine().fault, 0, __ATOMIC_RELAXED);
  const int device = backend::selected_device;
  GPUKIT_OBSERVE(wait_for_device());
  backend::addresses().remove_all_users(device, backend::free_block);
  backend::live_streams().destroy_all_users(device);
  backend::live_events().destroy_all_users(device);
  return cudaSuccess;
}
/// \endcond
