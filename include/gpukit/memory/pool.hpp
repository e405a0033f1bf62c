/// \file
/// Each device's memory pool, with its statistics and its limit.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/core/simulation.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// The device and managed memory that gpukit's containers and calls have taken on one device.
struct memory_usage {
  std::size_t live_bytes = 0;       ///< In use now.
  std::size_t peak_bytes = 0;       ///< The most that has been in use at once.
  std::size_t allocations = 0;      ///< Allocations since the process began.
  std::size_t allocated_bytes = 0;  ///< The sum of their sizes.
};

/// The limit that a device starts with.
inline constexpr std::size_t no_memory_limit = SIZE_MAX;

/// Where device memory comes from.
enum class memory_source : std::uint8_t {
  pool,         ///< gpukit's pool, if the device has pools.
  cuda_malloc,  ///< Plain `cudaMalloc`: slower, and freeing waits for the device.
};

namespace detail {

struct memory_block {
  void* data = nullptr;
  std::size_t bytes = 0;
  memory_tag tag;
  backend::pool_handle pool = nullptr;  ///< Null for memory that did not come from one.
  bool used_on_one_stream = false;
  bool excludes_kernels = false;  ///< The host may touch it only while the device is idle.
};

/// Allocates and counts the memory of one device, which must be current in every call.
class device_pool : immovable {
 public:
  [[gnu::cold]] device_pool(int device, source_location caller)
      : device_(device), native_(backend::create_pool(device, caller)) {
    backend::set_cache_limit(native_, limit_, caller);
  }

  [[gnu::noinline]] memory_block allocate(std::size_t bytes, backend::stream_handle stream,
                                          source_location caller) {
    const bool pooled = source() == memory_source::pool && !simulated.no_memory_pools;
    backend::pool_handle from = pooled ? native_ : nullptr;
    // Refuse an impossible size before reserving it, or other threads would see no headroom
    // meanwhile.
    if (bytes > capacity(caller)) refuse_exhausted(bytes, "", caller);
    void* const data = allocate_within_limit(bytes, caller, [&]() -> void* {
      if (void* at_once = backend::allocate(from, bytes, stream, caller)) return at_once;
      trim(caller);
      return backend::allocate(from, bytes, stream, caller);
    });
    return {data, bytes, tag_on(memory_kind::device, device_), from};
  }

  [[gnu::noinline]] memory_block allocate_managed(std::size_t bytes, bool may_oversubscribe,
                                                  source_location caller) {
    const bool exclusive = !has_concurrent_managed_access(device_, caller);
    if (exclusive) wait_for_device(caller);
    if (!may_oversubscribe) require_room_for_managed(bytes, caller);
    void* const data = allocate_within_limit(
        bytes, caller, [&] { return backend::allocate_managed(bytes, caller); });
    return {data, bytes, tag_on(memory_kind::managed, device_), nullptr, false, exclusive};
  }

  /// This is the host's memory, so it does not count against the device.
  [[gnu::noinline]] memory_block allocate_pinned(std::size_t bytes, source_location caller) const {
    const bool refused = simulated.pinning_fails || allocation_is_to_fail();
    void* const data = refused ? nullptr : backend::allocate_pinned(bytes, caller);
    if (data == nullptr) refuse<out_of_memory>(caller, {"the host cannot pin ", bytes_text(bytes)});
    return {data, bytes, tag_on(memory_kind::pinned, device_)};
  }

  [[gnu::noinline]] void deallocate(const memory_block& block) noexcept {
    if (block.pool != nullptr) {
      backend::deallocate(block.pool, block.data, stream_for_freeing(block));
    } else {
      // Only a pool can queue the release behind the work that may still use the memory.
      ignoring_failure([] { wait_for_device({}); });
      if (block.tag.kind == memory_kind::pinned) {
        backend::deallocate_pinned(block.data);
        return;
      }
      backend::deallocate(nullptr, block.data, backend::default_stream());
    }
    const lock held(guard_);
    usage_.live_bytes -= block.bytes;
  }

  /// Memory whose release is still queued cannot be given back, so this waits first.
  [[gnu::noinline]] void trim(source_location caller) {
    wait_for_device(caller);
    backend::trim(native_, caller);
  }

  memory_source exchange_source(memory_source chosen) {
    const lock held(guard_);
    return std::exchange(source_, chosen);
  }

  /// What can still be allocated, as far as gpukit's own accounts tell.
  std::size_t headroom() {
    const std::size_t total = capacity({});
    const lock held(guard_);
    const std::size_t most = smaller(limit_, total);
    return most - smaller(most, usage_.live_bytes + reserved_bytes_);
  }

  std::size_t exchange_limit(std::size_t bytes, source_location caller) {
    if (bytes != no_memory_limit) trim(caller);
    const lock held(guard_);
    backend::set_cache_limit(native_, bytes, caller);
    return std::exchange(limit_, bytes);
  }

  memory_usage usage() {
    const lock held(guard_);
    return usage_;
  }

 private:
  memory_source source() {
    const lock held(guard_);
    return source_;
  }

  [[nodiscard]] backend::stream_handle stream_for_freeing(
      const memory_block& block) const noexcept {
    const queue on =
        scoped_queue.device == device_ ? scoped_queue : queue{device_, backend::default_stream()};
    backend::stream_handle stream = on.stream;
    if (!block.used_on_one_stream) {
      ignoring_failure([&] { stream = streams_of(device_).after_everything(on.stream, on.order); });
    }
    return stream;
  }

  [[nodiscard]] std::size_t capacity(source_location caller) const {
    return backend::info_of(device_, caller).memory_bytes;
  }

  /// Allocates by `obtain()`, and updates the statistics. `bytes` are reserved meanwhile, so that
  /// several threads cannot exceed the limit together.
  template <class Obtain>
  void* allocate_within_limit(std::size_t bytes, source_location caller, Obtain obtain) {
    reserve(bytes, caller);
    void* data = nullptr;
    try {
      if (!allocation_is_to_fail()) data = obtain();
      if (data == nullptr) refuse_exhausted(bytes, "", caller);
    } catch (...) {
      const lock held(guard_);
      reserved_bytes_ -= bytes;
      throw;
    }
    const lock held(guard_);
    reserved_bytes_ -= bytes;
    usage_.live_bytes += bytes;
    usage_.peak_bytes = larger(usage_.peak_bytes, usage_.live_bytes);
    usage_.allocated_bytes += bytes;
    ++usage_.allocations;
    return data;
  }

  [[gnu::noinline]] void reserve(std::size_t bytes, source_location caller) {
    const lock held(guard_);
    const std::size_t taken = usage_.live_bytes + reserved_bytes_;
    if (bytes > limit_ - smaller(taken, limit_)) {
      refuse<out_of_memory>(caller, {"cannot allocate ", bytes_text(bytes), " on device ", device_,
                                     ": ", bytes_text(taken), " are in use, and the limit from ",
                                     "set_memory_limit is ", bytes_text(limit_)});
    }
    reserved_bytes_ += bytes;
  }

  /// Managed pages that are on the host do not show in the device's free memory, so the total of
  /// what gpukit has handed out must fit too.
  [[gnu::noinline]] void require_room_for_managed(std::size_t bytes, source_location caller) {
    if (bytes > backend::free_bytes(caller)) trim(caller);
    if (bytes > backend::free_bytes(caller) || usage().live_bytes + bytes > capacity(caller)) {
      refuse_exhausted(
          bytes, ". To let managed memory page to the host, pass allow_oversubscription", caller);
    }
  }

  [[noreturn, gnu::cold]] void refuse_exhausted(std::size_t bytes, const char* advice,
                                                source_location caller) {
    refuse<out_of_memory>(
        caller, {"cannot allocate ", bytes_text(bytes), " on device ", device_, " (",
                 backend::info_of(device_, caller).name, "): it has ",
                 bytes_text(backend::free_bytes(caller)), " free of ", bytes_text(capacity(caller)),
                 ", and gpukit holds ", bytes_text(usage().live_bytes), advice});
  }

  int device_;
  backend::pool_handle native_;
  process_mutex guard_;
  memory_usage usage_;
  std::size_t reserved_bytes_ = 0;
  std::size_t limit_ = no_memory_limit;
  memory_source source_ = memory_source::pool;
};

/// Never destroyed, so that a global container can free its memory at exit.
GPUKIT_SHARED_STATE inline device_pool& pool_of(int device, source_location caller) {
  static process_mutex guard;
  static device_pool* pools[max_devices];
  const lock held(guard);
  if (pools[device] == nullptr) pools[device] = new device_pool(device, caller);
  return *pools[device];
}

inline device_pool& current_pool(source_location caller) {
  return pool_of(backend::current_device(caller), caller);
}

}  // namespace detail

/// What gpukit has allocated on the current device, in the sizes that were asked for.
/// ```cpp
/// std::size_t in_use = gk::memory_stats().live_bytes;
/// ```
[[nodiscard]] inline memory_usage memory_stats(
    source_location caller = source_location::current()) {
  return detail::current_pool(caller).usage();
}

/// Caps the memory that gpukit may hold on the current device: an allocation that would take
/// `live_bytes` past `bytes` throws out_of_memory, and the cache shrinks to fit. Pass
/// no_memory_limit to lift the cap. Returns the previous limit. Setting a cap waits for the device.
/// ```cpp
/// const std::size_t previous = gk::set_memory_limit(1 << 30);  // 1 GiB
/// ```
template <detail::integer I>
std::size_t set_memory_limit(I bytes, source_location caller = source_location::current()) {
  if (detail::is_negative(bytes)) {
    detail::refuse(caller, {"memory limit ", static_cast<std::int64_t>(bytes), " is negative"});
  }
  return detail::current_pool(caller).exchange_limit(static_cast<std::size_t>(bytes), caller);
}

/// Waits for the current device and gives the pool's cached memory back to it.
inline void trim_memory(source_location caller = source_location::current()) {
  GPUKIT_TRACE("trim_memory");
  detail::current_pool(caller).trim(caller);
}

/// Chooses where later allocations on the current device come from, and returns the previous
/// choice. Memory is freed the way that it was allocated. Use memory_source::cuda_malloc for
/// buffers that go to an MPI library or to `cudaIpcGetMemHandle`, if those cannot take pool memory.
inline memory_source set_memory_source(memory_source source,
                                       source_location caller = source_location::current()) {
  return detail::current_pool(caller).exchange_source(source);
}

}  // namespace gpukit::inline GPUKIT_ABI
