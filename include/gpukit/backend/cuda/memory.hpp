/// \file
/// Allocates, identifies and copies CUDA memory.
#pragma once

#include <gpukit/backend/cuda/device.hpp>
#include <gpukit/backend/cuda/status.hpp>
#include <gpukit/backend/cuda/stream.hpp>
#include <gpukit/backend/host_memory.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// `bytes`, rounded up to whole words: an atomic on one or two bytes touches the word around them.
constexpr std::size_t padded(std::size_t bytes) { return round_up(bytes, 4); }

/// The current device's free memory. On a GPU that shares the host's memory it includes the file
/// cache, which CUDA counts as used.
inline std::size_t free_bytes(source_location caller) {
  std::size_t unused = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&unused, &total), caller);
  if (!record_of(current_device(caller), caller).shares_host_memory) return unused;
  return larger(unused, smaller(available_host_bytes(), total));
}

/// The allocation functions return null when memory runs out, so that the caller can retry.
inline void* null_if_out_of_memory(cudaError_t status, void* data, source_location caller) {
  if (status != cudaErrorMemoryAllocation) check(status, caller);
  return succeeded(status) ? data : nullptr;
}

/// Null on a device without pools, where plain allocations stand in.
using pool_handle = cudaMemPool_t;

inline void set_cache_limit(pool_handle pool, std::size_t bytes, source_location caller) {
  if (pool == nullptr) return;
  std::uint64_t threshold = bytes;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold), caller);
}

/// A pool of gpukit's own, so that the settings of the default one stay the user's.
inline pool_handle create_pool(int device, source_location caller) {
  if (!record_of(device, caller).has_pools) return nullptr;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  pool_handle pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), caller);
  return pool;
}

inline void trim(pool_handle pool, source_location caller) {
  if (pool != nullptr) check(cudaMemPoolTrimTo(pool, 0), caller);
}

inline void* allocate(pool_handle pool, std::size_t bytes, stream_handle stream,
                      source_location caller) {
  void* data = nullptr;
  const cudaError_t status = pool != nullptr
                                 ? cudaMallocFromPoolAsync(&data, padded(bytes), pool, stream)
                                 : cudaMalloc(&data, padded(bytes));
  return null_if_out_of_memory(status, data, caller);
}

/// Frees device memory, or with a null `pool` device or managed memory.
inline void deallocate(pool_handle pool, void* data, stream_handle stream) noexcept {
  succeeded(pool != nullptr ? cudaFreeAsync(data, stream) : cudaFree(data));
}

/// Device memory for the library's own fixed scratch. It is outside the pool, where it would keep
/// a whole block of the cache from being given back.
inline void* allocate_permanent(std::size_t bytes, source_location caller) {
  return allocate(nullptr, bytes, default_stream(), caller);
}

inline void* allocate_managed(std::size_t bytes, source_location caller) {
  void* data = nullptr;
  const cudaError_t status = cudaMallocManaged(&data, padded(bytes));
  return null_if_out_of_memory(status, data, caller);
}

/// Page-locked host memory that every device can reach at the same address.
inline void* allocate_pinned(std::size_t bytes, source_location caller) {
  void* data = nullptr;
  const cudaError_t status =
      cudaHostAlloc(&data, padded(bytes), cudaHostAllocMapped | cudaHostAllocPortable);
  return null_if_out_of_memory(status, data, caller);
}

inline void deallocate_pinned(void* data) noexcept { succeeded(cudaFreeHost(data)); }

/// Page-locks memory for the rest of the process. False if the system will not.
inline bool pin(void* data, std::size_t bytes) noexcept {
  return succeeded(cudaHostRegister(data, bytes, cudaHostRegisterPortable));
}

/// `memcpy` that leaves its target out of the cache. The copy engine reads at 17 GB/s from a core's
/// cache, and at the link's speed from main memory; and a download need not fetch what it
/// overwrites.
inline void copy_past_cache(char* to, const char* from, std::size_t bytes) noexcept {
  std::size_t done = 0;
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
  done = smaller<std::size_t>((0 - reinterpret_cast<std::uintptr_t>(to)) % 64, bytes);
  __builtin_memcpy(to, from, done);
  for (; done + 64 <= bytes; done += 64) {
    asm volatile(
        "prefetcht0 2048(%1)\n"
        "movdqu (%1), %%xmm0; movdqu 16(%1), %%xmm1; movdqu 32(%1), %%xmm2; movdqu 48(%1), %%xmm3\n"
        "movntdq %%xmm0, (%0); movntdq %%xmm1, 16(%0); movntdq %%xmm2, 32(%0); movntdq %%xmm3, "
        "48(%0)"
        :
        : "r"(to + done), "r"(from + done)
        : "xmm0", "xmm1", "xmm2", "xmm3", "memory");
  }
  asm volatile("sfence" ::: "memory");
#endif
  __builtin_memcpy(to + done, from + done, bytes - done);
}

/// Where the current device keeps a `__constant__` or `__device__` variable.
inline void* symbol_address(const void* symbol, source_location caller) {
  void* address = nullptr;
  const cudaError_t status = cudaGetSymbolAddress(&address, symbol);
  if (status == cudaErrorInvalidSymbol) {
    succeeded(status);
    refuse(caller,
           {"the variable at ", address_text(symbol),
            " is not on the device; declare it __constant__ or __device__, and pass it whole"});
  }
  check(status, caller);
  return address;
}

/// Starts moving managed memory to `device`, or to the host if that is `the_host`. It is only a
/// hint, so a failure is ignored.
inline void prefetch(const void* data, std::size_t bytes, int device, stream_handle stream) {
#if CUDART_VERSION >= 13000
  const cudaMemLocation place = device == the_host
                                    ? cudaMemLocation{cudaMemLocationTypeHost, 0}
                                    : cudaMemLocation{cudaMemLocationTypeDevice, device};
  succeeded(cudaMemPrefetchAsync(data, bytes, place, 0, stream));
#else
  succeeded(
      cudaMemPrefetchAsync(data, bytes, device == the_host ? cudaCpuDeviceId : device, stream));
#endif
}

inline memory_tag classify(const void* address, source_location caller) {
  cudaPointerAttributes found{};
  check(cudaPointerGetAttributes(&found, address), caller);
  if (found.type == cudaMemoryTypeDevice) return tag_on(memory_kind::device, found.device);
  if (found.type == cudaMemoryTypeManaged) return {memory_kind::managed};
  const bool mapped = found.type == cudaMemoryTypeHost && found.devicePointer == address;
  return {mapped ? memory_kind::pinned : memory_kind::host};
}

inline void copy(void* to, const void* from, std::size_t bytes, stream_handle stream,
                 source_location caller) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), caller);
}

/// Copies from a device to the host after the work on `stream`, and waits. `cudaMemcpy` does both
/// in a microsecond less than two calls, but it uses stream 0, which must then be the legacy
/// stream.
inline void download(void* to, const void* from, std::size_t bytes, stream_handle stream,
                     source_location caller) {
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == default_stream()) {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), caller);
    return;
  }
#endif
  copy(to, from, bytes, stream, caller);
  wait(stream, caller);
}

inline void copy(const pitched_copy& runs, stream_handle stream, source_location caller) {
  if (larger(runs.to_pitch, runs.from_pitch) <= INT32_MAX) {
    check(cudaMemcpy2DAsync(runs.to, runs.to_pitch, runs.from, runs.from_pitch, runs.width,
                            runs.height, cudaMemcpyDefault, stream),
          caller);
    return;
  }
  // The copy engine's pitch has 31 bits, and few runs that far apart fit in memory.
  for (std::size_t run = 0; run < runs.height; ++run) {
    copy(static_cast<char*>(runs.to) + run * runs.to_pitch,
         static_cast<const char*>(runs.from) + run * runs.from_pitch, runs.width, stream, caller);
  }
}

inline void set_bytes(void* to, unsigned char value, std::size_t bytes, stream_handle stream,
                      source_location caller) {
  check(cudaMemsetAsync(to, value, bytes, stream), caller);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
