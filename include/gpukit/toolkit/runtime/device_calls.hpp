/// \file
/// The runtime calls that describe and configure devices and kernels.
///
/// A setting that only changes a GPU's speed is accepted, and does nothing.
#pragma once

#include <gpukit/toolkit/cuda_runtime_api.h>
#include <gpukit/backend/cpu/residency.hpp>
#include <gpukit/backend/cpu/runtime_device.hpp>
#include <gpukit/toolkit/runtime/settings.hpp>

#include <cstddef>

/// \cond
GPUKIT_RUNTIME cudaError_t cudaDeviceGetAttribute(int* result, cudaDeviceAttr attribute,
                                                  int device) {
  cudaDeviceProp all{};
  if (const cudaError_t status = cudaGetDeviceProperties(&all, device)) return status;
  switch (attribute) {
#define GPUKIT_CASE(name, number, property) \
  case cudaDevAttr##name:                   \
    return gpukit_cpu::report(result, static_cast<int>(all.property));
    GPUKIT_DEVICE_ATTRIBUTES(GPUKIT_CASE)
#undef GPUKIT_CASE
  }
  return gpukit_cpu::failure(cudaErrorInvalidValue);
}

GPUKIT_RUNTIME cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return wanted != nullptr ? gpukit_cpu::report(device, 0) : gpukit_cpu::value_status(false);
}

GPUKIT_RUNTIME cudaError_t cudaDriverGetVersion(int* version) {
  return gpukit_cpu::report(version, CUDART_VERSION);
}

GPUKIT_RUNTIME cudaError_t cudaRuntimeGetVersion(int* version) {
  return cudaDriverGetVersion(version);
}

GPUKIT_RUNTIME cudaError_t cudaSetDeviceFlags(unsigned flags) {
  const cudaError_t status = gpukit_cpu::value_status(flags < 2 * cudaDeviceLmemResizeToMax);
  if (status == cudaSuccess) gpukit_cpu::settings().device_flags = flags;
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return gpukit_cpu::report(flags, gpukit_cpu::settings().device_flags | cudaDeviceMapHost);
}

GPUKIT_RUNTIME cudaError_t cudaDeviceSetLimit(cudaLimit limit, std::size_t value) {
  const cudaError_t status = gpukit_cpu::value_status(limit <= cudaLimitPersistingL2CacheSize);
  if (status == cudaSuccess) gpukit_cpu::settings().limits[limit] = value;
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaDeviceGetLimit(std::size_t* value, cudaLimit limit) {
  if (limit > cudaLimitPersistingL2CacheSize) return gpukit_cpu::value_status(false);
  return gpukit_cpu::report(value, gpukit_cpu::settings().limits[limit]);
}

GPUKIT_RUNTIME cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  const cudaError_t status = gpukit_cpu::value_status(preference <= cudaFuncCachePreferEqual);
  if (status == cudaSuccess) gpukit_cpu::settings().cache_preference = preference;
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return gpukit_cpu::report(preference, gpukit_cpu::settings().cache_preference);
}

GPUKIT_RUNTIME cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
  return gpukit_cpu::value_status(banks <= cudaSharedMemBankSizeEightByte);
}

/// Since Maxwell, banks have had one size, whatever was set.
GPUKIT_RUNTIME cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return gpukit_cpu::report(banks, cudaSharedMemBankSizeFourByte);
}

GPUKIT_RUNTIME cudaError_t cudaCtxResetPersistingL2Cache() { return gpukit_cpu::device_status(); }

GPUKIT_RUNTIME cudaError_t cudaProfilerStart() { return gpukit_cpu::device_status(); }

GPUKIT_RUNTIME cudaError_t cudaProfilerStop() { return gpukit_cpu::device_status(); }

GPUKIT_RUNTIME cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

GPUKIT_RUNTIME cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

GPUKIT_RUNTIME cudaError_t cudaDeviceCanAccessPeer(int* result, int device, int peer) {
  if (const cudaError_t status = gpukit_cpu::ordinal_status(device)) return status;
  if (const cudaError_t status = gpukit_cpu::ordinal_status(peer)) return status;
  return gpukit_cpu::report(result, device != peer ? 1 : 0);
}

GPUKIT_RUNTIME cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return flags == 0 ? gpukit_cpu::ordinal_status(peer) : gpukit_cpu::value_status(false);
}

GPUKIT_RUNTIME cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return gpukit_cpu::ordinal_status(peer);
}

GPUKIT_RUNTIME cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference) {
  return kernel != nullptr ? gpukit_cpu::value_status(preference <= cudaFuncCachePreferEqual)
                           : gpukit_cpu::failure(cudaErrorInvalidDeviceFunction);
}

GPUKIT_RUNTIME cudaError_t cudaFuncSetSharedMemConfig(const void* kernel,
                                                      cudaSharedMemConfig banks) {
  return kernel != nullptr ? cudaDeviceSetSharedMemConfig(banks)
                           : gpukit_cpu::failure(cudaErrorInvalidDeviceFunction);
}

GPUKIT_RUNTIME cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute,
                                                int value) {
  using namespace gpukit_cpu;
  if (kernel == nullptr) return failure(cudaErrorInvalidDeviceFunction);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
    return value_status(value >= -1 && value <= 100);
  const auto bytes = static_cast<std::size_t>(value);
  const cudaError_t status = value_status(bytes <= backend::info_of(0, {}).max_shared_bytes);
  if (status == cudaSuccess) settings().allow_shared_bytes(bytes);
  return status;
}

GPUKIT_RUNTIME cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* result, const void* kernel) {
  if (kernel == nullptr) return gpukit_cpu::failure(cudaErrorInvalidDeviceFunction);
  const auto allowed = static_cast<int>(gpukit_cpu::settings().shared_bytes_allowed());
  return gpukit_cpu::report(result, {0, 0, 0, 1024, 32, 90, 90, allowed});
}

GPUKIT_RUNTIME cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                         const void* kernel,
                                                                         int threads,
                                                                         std::size_t shared_bytes) {
  using namespace gpukit_cpu;
  if (kernel == nullptr) return failure(cudaErrorInvalidDeviceFunction);
  if (threads <= 0) return value_status(false);
  const std::size_t held =
      backend::blocks_in_multiprocessor(static_cast<std::size_t>(threads), shared_bytes);
  return report(blocks, threads > 1024 ? 0 : static_cast<int>(held));
}
/// \endcond
