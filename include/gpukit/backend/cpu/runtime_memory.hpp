/// \file
/// CUDA's runtime calls that allocate and free memory.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/cpu/runtime_error.hpp>
#include <gpukit/core/config.hpp>

#include <cstddef>
#include <cstdlib>
#include <cstring>

/// \cond
inline constexpr unsigned cudaMemAttachGlobal = 1;
inline constexpr unsigned cudaMemAttachHost = 2;
inline constexpr unsigned cudaHostAllocDefault = 0;
inline constexpr unsigned cudaHostAllocPortable = 1;
inline constexpr unsigned cudaHostAllocMapped = 2;
inline constexpr unsigned cudaHostAllocWriteCombined = 4;
/// \endcond

namespace gpukit::inline GPUKIT_ABI::detail::runtime_api {

/// `result` is often a cast `float**`, which an assignment through `void**` must not alias.
inline void store_pointer(void** result, const void* value) noexcept {
  std::memcpy(static_cast<void*>(result), static_cast<const void*>(&value), sizeof value);
}

template <class T>
void** untyped(T** result) noexcept {
  return static_cast<void**>(static_cast<void*>(result));
}

[[gnu::noinline]] inline cudaError_t allocate(void** result, std::size_t bytes, memory_kind kind,
                                              bool flags_valid) {
  if (has_no_device()) return failure(cudaErrorNoDevice);
  if (result == nullptr || !flags_valid) return failure(cudaErrorInvalidValue);
  const int device = backend::selected_device;
  const bool on_device = kind == memory_kind::device;
  const std::size_t capacity =
      on_device ? backend::info_of(device, {}).memory_bytes : backend::host_bytes();
  void* const data = bytes == 0
                         ? nullptr
                         : backend::allocate_garbage(bytes, tag_on(kind, on_device ? device : 0),
                                                     capacity, {backend::ownership::user, device});
  store_pointer(result, data);
  return data == nullptr && bytes != 0 ? failure(cudaErrorMemoryAllocation) : cudaSuccess;
}

/// Frees `data` if the user allocated it as one of these two kinds.
inline cudaError_t deallocate(void* data, memory_kind kind, memory_kind other_kind) {
  if (has_no_device()) return failure(cudaErrorNoDevice);
  if (data == nullptr) return cudaSuccess;
  backend::address_map& map = backend::addresses();
  if (!map.remove_users(data, kind) && !map.remove_users(data, other_kind)) {
    return failure(cudaErrorInvalidValue);
  }
  std::free(data);
  return cudaSuccess;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::runtime_api

/// \cond
inline cudaError_t cudaMalloc(void** result, std::size_t bytes) {
  using namespace gpukit::detail;
  return runtime_api::allocate(result, bytes, memory_kind::device, true);
}

inline cudaError_t cudaMallocManaged(void** result, std::size_t bytes,
                                     unsigned flags = cudaMemAttachGlobal) {
  using namespace gpukit::detail;
  return runtime_api::allocate(result, bytes, memory_kind::managed,
                               flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
}

inline cudaError_t cudaHostAlloc(void** result, std::size_t bytes, unsigned flags) {
  using namespace gpukit::detail;
  constexpr unsigned known =
      cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
  return runtime_api::allocate(result, bytes, memory_kind::pinned, (flags & ~known) == 0);
}

inline cudaError_t cudaMallocHost(void** result, std::size_t bytes,
                                  unsigned flags = cudaHostAllocDefault) {
  return cudaHostAlloc(result, bytes, flags);
}

[[gnu::noinline]] inline cudaError_t cudaHostGetDevicePointer(void** result, void* host,
                                                              unsigned flags) {
  using namespace gpukit::detail;
  if (runtime_api::has_no_device()) return runtime_api::failure(cudaErrorNoDevice);
  if (result == nullptr || flags != 0 ||
      backend::addresses().find(host).kind != memory_kind::pinned) {
    return runtime_api::failure(cudaErrorInvalidValue);
  }
  runtime_api::store_pointer(result, host);
  return cudaSuccess;
}

template <class T>
cudaError_t cudaMalloc(T** result, std::size_t bytes) {
  return cudaMalloc(gpukit::detail::runtime_api::untyped(result), bytes);
}

template <class T>
cudaError_t cudaMallocManaged(T** result, std::size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged(gpukit::detail::runtime_api::untyped(result), bytes, flags);
}

template <class T>
cudaError_t cudaHostAlloc(T** result, std::size_t bytes, unsigned flags) {
  return cudaHostAlloc(gpukit::detail::runtime_api::untyped(result), bytes, flags);
}

template <class T>
cudaError_t cudaMallocHost(T** result, std::size_t bytes, unsigned flags = cudaHostAllocDefault) {
  return cudaHostAlloc(result, bytes, flags);
}

template <class T>
cudaError_t cudaHostGetDevicePointer(T** result, void* host, unsigned flags) {
  return cudaHostGetDevicePointer(gpukit::detail::runtime_api::untyped(result), host, flags);
}

inline cudaError_t cudaFree(void* data) {
  using namespace gpukit::detail;
  return runtime_api::deallocate(data, memory_kind::device, memory_kind::managed);
}

inline cudaError_t cudaFreeHost(void* data) {
  using namespace gpukit::detail;
  return runtime_api::deallocate(data, memory_kind::pinned, memory_kind::pinned);
}

[[gnu::noinline]] inline cudaError_t cudaMemGetInfo(std::size_t* free_bytes,
                                                    std::size_t* total_bytes) {
  using namespace gpukit::detail;
  if (runtime_api::has_no_device()) return runtime_api::failure(cudaErrorNoDevice);
  if (free_bytes != nullptr) *free_bytes = backend::free_bytes({});
  if (total_bytes != nullptr)
    *total_bytes = backend::info_of(backend::selected_device, {}).memory_bytes;
  return cudaSuccess;
}
/// \endcond
