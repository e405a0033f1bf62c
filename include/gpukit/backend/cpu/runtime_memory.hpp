/// \file
/// CUDA's runtime calls that allocate and free memory.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/cpu/runtime_error.hpp>

#include <cstddef>
#include <cstdlib>
#include <cstring>

/// \cond
namespace gpukit_cpu {

/// `result` is often a cast `float**`, which an assignment through `void**` must not alias.
inline void store_pointer(void** result, const void* value) noexcept {
  std::memcpy(static_cast<void*>(result), static_cast<const void*>(&value), sizeof value);
}

/// The zeroed padding on each side of an allocation. On a GPU, fresh memory is usually zero and a
/// small overrun usually harmless, and programs that the `gpukit` command runs rely on both.
inline std::size_t margin_for([[maybe_unused]] std::size_t bytes) {
#if defined(GPUKIT_LINKED_RUNTIME) && !defined(GPUKIT_OBSERVED)
  return gpukit::detail::round_up(smaller<std::size_t>(bytes, 65'536), 256);
#else
  return 0;
#endif
}

inline cudaError_t allocate(void** result, std::size_t bytes, memory_kind kind, bool flags_valid) {
  if (const cudaError_t status = value_status(result != nullptr && flags_valid)) return status;
  const int device = backend::selected_device;
  const bool on_device = kind == memory_kind::device;
  const std::size_t capacity =
      on_device ? backend::info_of(device, {}).memory_bytes : backend::host_bytes();
  void* const data = bytes == 0
                         ? nullptr
                         : backend::allocate_block(
                               bytes, gpukit::detail::tag_on(kind, on_device ? device : 0),
                               capacity, {backend::ownership::user, device}, margin_for(bytes));
  store_pointer(result, data);
  return data == nullptr && bytes != 0 ? failure(cudaErrorMemoryAllocation) : cudaSuccess;
}

/// Frees `data` if the user allocated it as one of these two kinds.
inline cudaError_t deallocate(void* data, memory_kind kind, memory_kind other_kind) {
  if (const cudaError_t status = device_status()) return status;
  if (data == nullptr) return cudaSuccess;
  void* block = backend::addresses().remove_users(data, kind);
  if (block == nullptr) block = backend::addresses().remove_users(data, other_kind);
  if (block == nullptr) {
    GPUKIT_OBSERVE(refuse_free(data));
    return failure(cudaErrorInvalidValue);
  }
  backend::free_block(block);
  return cudaSuccess;
}

}  // namespace gpukit_cpu

GPUKIT_RUNTIME cudaError_t cudaMalloc(void** result, std::size_t bytes) {
  using namespace gpukit_cpu;
  return allocate(result, bytes, memory_kind::device, true);
}

GPUKIT_RUNTIME cudaError_t cudaMallocManaged(void** result, std::size_t bytes, unsigned flags) {
  using namespace gpukit_cpu;
  return allocate(result, bytes, memory_kind::managed,
                  flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
}

GPUKIT_RUNTIME cudaError_t cudaHostAlloc(void** result, std::size_t bytes, unsigned flags) {
  using namespace gpukit_cpu;
  constexpr unsigned known =
      cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
  return allocate(result, bytes, memory_kind::pinned, (flags & ~known) == 0);
}

GPUKIT_RUNTIME cudaError_t cudaMallocHost(void** result, std::size_t bytes) {
  return cudaHostAlloc(result, bytes, cudaHostAllocDefault);
}

GPUKIT_RUNTIME cudaError_t cudaHostGetDevicePointer(void** result, void* host, unsigned flags) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = device_status()) return status;
  if (result == nullptr || flags != 0 ||
      backend::addresses().find(host).kind != memory_kind::pinned) {
    return failure(cudaErrorInvalidValue);
  }
  store_pointer(result, host);
  return cudaSuccess;
}

GPUKIT_RUNTIME cudaError_t cudaFree(void* data) {
  using namespace gpukit_cpu;
  GPUKIT_OBSERVE(wait_for_device());
  return deallocate(data, memory_kind::device, memory_kind::managed);
}

GPUKIT_RUNTIME cudaError_t cudaFreeHost(void* data) {
  using namespace gpukit_cpu;
  GPUKIT_OBSERVE(wait_for_device());
  return deallocate(data, memory_kind::pinned, memory_kind::pinned);
}

GPUKIT_RUNTIME cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  using namespace gpukit_cpu;
  if (const cudaError_t status = device_status()) return status;
  if (free_bytes != nullptr) *free_bytes = backend::free_bytes({});
  if (total_bytes != nullptr)
    *total_bytes = backend::info_of(backend::selected_device, {}).memory_bytes;
  return cudaSuccess;
}
/// \endcond
