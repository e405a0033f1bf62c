/// \file
/// The virtual device's memory: separate host allocations that start as garbage.
#pragma once

#include <gpukit/backend/cpu/address_map.hpp>
#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/shared_variables.hpp>
#include <gpukit/backend/cpu/stream.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdlib>
#include <cstring>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

inline std::size_t free_bytes(source_location caller) {
  const int device = current_device(caller);
  const std::size_t total = info_of(device, caller).memory_bytes;
  return total - smaller(total, addresses().used_bytes(device));
}

inline void free_block(void* block) noexcept {
  if constexpr (is_observed) {
    gpukit_cpu::observer::release(block);
  } else {
    std::free(block);
  }
}

/// Allocates and records `bytes`, or returns null. With no `margin` the block has the exact size
/// and holds garbage, to expose stray accesses. With one, it is zeroed and padded on each side.
inline void* allocate_block(std::size_t bytes, memory_tag tag, std::size_t capacity,
                            ownership held_by = {}, std::size_t margin = 0) {
  if (bytes > capacity) return nullptr;
  if constexpr (is_observed) {
    held_by.block =
        gpukit_cpu::observer::allocate(bytes, tag.kind, held_by.owner == ownership::user);
    if (held_by.block == nullptr) return nullptr;
  } else {
    constexpr std::size_t cuda_alignment = 256;
    const std::size_t whole = bytes + 2 * margin;
    if (posix_memalign(&held_by.block, cuda_alignment, whole) != 0) return nullptr;
    std::memset(held_by.block, margin == 0 ? garbage_byte : 0, whole);
  }
  void* const data = static_cast<char*>(held_by.block) + margin;
  if (addresses().add(data, bytes, tag, capacity, held_by)) return data;
  free_block(held_by.block);
  return nullptr;
}

inline void release(void* data) noexcept {
  addresses().remove(data);
  free_block(data);
}

/// A pool that caches nothing. It exists so that freeing takes the same path as on a GPU, which
/// never waits for the device.
struct virtual_pool {};
using pool_handle = virtual_pool*;

inline pool_handle create_pool(int /*device*/, source_location /*caller*/) {
  static virtual_pool pool;
  return &pool;
}

inline void set_cache_limit(pool_handle /*pool*/, std::size_t /*bytes*/,
                            source_location /*caller*/) {}

inline void trim(pool_handle /*pool*/, source_location /*caller*/) {}

inline void* allocate(pool_handle /*pool*/, std::size_t bytes, stream_handle /*stream*/,
                      source_location caller) {
  const int device = current_device(caller);
  return allocate_block(bytes, tag_on(memory_kind::device, device),
                        info_of(device, caller).memory_bytes);
}

inline void deallocate([[maybe_unused]] pool_handle pool, void* data,
                       [[maybe_unused]] stream_handle stream) noexcept {
  if (pool == nullptr) GPUKIT_OBSERVE(wait_for_device());
  GPUKIT_OBSERVE(free_on(stream, data));
  release(data);
}

/// Room for the library's own fixed scratch, which the size of a virtual device does not include.
inline void* allocate_permanent(std::size_t bytes, source_location /*caller*/) {
  return allocate_block(bytes, {memory_kind::pinned}, bytes);
}

inline void* allocate_managed(std::size_t bytes, source_location /*caller*/) {
  return allocate_block(bytes, {memory_kind::managed}, host_bytes());
}

inline void* allocate_pinned(std::size_t bytes, source_location /*caller*/) {
  return allocate_block(bytes, {memory_kind::pinned}, host_bytes());
}

inline void deallocate_pinned(void* data) noexcept { deallocate(nullptr, data, default_stream()); }

inline bool pin(void* /*data*/, std::size_t /*bytes*/) noexcept { return true; }

inline void copy_past_cache(char* to, const char* from, std::size_t bytes) noexcept {
  std::memcpy(to, from, bytes);
}

inline void* symbol_address(const void* symbol, source_location /*caller*/) {
  GPUKIT_OBSERVE(give_address(symbol));
  return const_cast<void*>(symbol);
}

inline void prefetch(const void* /*data*/, std::size_t /*bytes*/, int /*device*/,
                     stream_handle /*stream*/) {}

inline memory_tag classify(const void* address, source_location /*caller*/) {
  return addresses().find(address);
}

inline void copy(void* to, const void* from, std::size_t bytes, stream_handle stream,
                 source_location caller) {
  submit(stream, caller, [=](source_location) { std::memcpy(to, from, bytes); });
}

inline void download(void* to, const void* from, std::size_t bytes, stream_handle stream,
                     source_location caller) {
  copy(to, from, bytes, stream, caller);
  wait(stream, caller);
}

inline void copy(const pitched_copy& runs, stream_handle stream, source_location caller) {
  submit(stream, caller, [runs](source_location) {
    for (std::size_t run = 0; run < runs.height; ++run) {
      std::memcpy(static_cast<char*>(runs.to) + run * runs.to_pitch,
                  static_cast<const char*>(runs.from) + run * runs.from_pitch, runs.width);
    }
  });
}

inline void set_bytes(void* to, unsigned char value, std::size_t bytes, stream_handle stream,
                      source_location caller) {
  submit(stream, caller, [=](source_location) { std::memset(to, value, bytes); });
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
