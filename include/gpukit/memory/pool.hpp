/// \file
/// Each device's memory pool, with its statistics and its limit.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>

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

namespace detail {

/// Its functions expect its device to be current.
class device_pool : immovable {
 public:
  device_pool(int device, source_location caller)
      : device_(device), native_(backend::create_pool(device, caller)) {
    backend::set_cache_limit(native_, limit_, caller);
  }

  void* allocate(std::size_t bytes, backend::stream_handle stream, source_location caller) {
    return charged(bytes, caller, [&]() -> void* {
      if (bytes > capacity(caller)) return nullptr;
      if (void* data = backend::allocate(native_, bytes, stream, caller)) return data;
      trim(caller);
      return backend::allocate(native_, bytes, stream, caller);
    });
  }

  void* allocate_managed(std::size_t bytes, bool may_oversubscribe, source_location caller) {
    return charged(bytes, caller, [&] {
      if (!may_oversubscribe) require_room_for_managed(bytes, caller);
      return backend::allocate_managed(bytes, caller);
    });
  }

  void deallocate(void* data, std::size_t bytes, memory_kind kind) noexcept {
    if (kind == memory_kind::managed) {
      backend::deallocate_managed(data);
    } else {
      backend::deallocate(native_, data, backend::default_stream());
    }
    const lock held(guard_);
    usage_.live_bytes -= bytes;
  }

  /// Memory whose release is still queued cannot be given back, so this waits first.
  void trim(source_location caller) {
    backend::wait_for_device(caller);
    backend::trim(native_, caller);
  }

  std::size_t exchange_limit(std::size_t bytes, source_location caller) {
    if (bytes != no_memory_limit) trim(caller);
    const lock held(guard_);
    backend::set_cache_limit(native_, bytes, caller);
    const std::size_t previous = limit_;
    limit_ = bytes;
    return previous;
  }

  memory_usage usage() {
    const lock held(guard_);
    return usage_;
  }

 private:
  [[nodiscard]] std::size_t capacity(source_location caller) const {
    return backend::info_of(device_, caller).memory_bytes;
  }

  /// Reserves `bytes` under the limit while `obtain` runs, so that threads cannot pass it together.
  template <class Obtain>
  void* charged(std::size_t bytes, source_location caller, Obtain obtain) {
    reserve(bytes, caller);
    void* data = nullptr;
    try {
      data = obtain();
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

  void reserve(std::size_t bytes, source_location caller) {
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
  void require_room_for_managed(std::size_t bytes, source_location caller) {
    if (bytes > backend::free_bytes(caller)) trim(caller);
    if (bytes > backend::free_bytes(caller) || usage().live_bytes + bytes > capacity(caller)) {
      refuse_exhausted(
          bytes, ". To let managed memory page to the host, pass allow_oversubscription", caller);
    }
  }

  [[noreturn]] void refuse_exhausted(std::size_t bytes, const char* advice,
                                     source_location caller) {
    refuse<out_of_memory>(
        caller, {"cannot allocate ", bytes_text(bytes), " on device ", device_, " (",
                 backend::info_of(device_, caller).name, "): it has ",
                 bytes_text(backend::free_bytes(caller)), " free of ", bytes_text(capacity(caller)),
                 ", and gpukit holds ", bytes_text(usage().live_bytes), advice});
  }

  int device_;
  backend::pool_handle native_;
  mutex guard_;
  memory_usage usage_;
  std::size_t reserved_bytes_ = 0;
  std::size_t limit_ = no_memory_limit;
};

/// Never destroyed, so that a global container can free its memory at exit.
GPUKIT_SHARED_STATE inline device_pool& pool_of(int device, source_location caller) {
  static mutex guard;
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
[[nodiscard]] inline memory_usage memory_stats(
    source_location caller = source_location::current()) {
  return detail::current_pool(caller).usage();
}

/// Caps the memory that gpukit may hold on the current device: an allocation that would take
/// `live_bytes` past `bytes` throws out_of_memory, and the cache shrinks to fit. Pass
/// no_memory_limit to lift the cap. Returns the previous limit, and waits for the device.
template <detail::integer I>
std::size_t set_memory_limit(I bytes, source_location caller = source_location::current()) {
  if (detail::is_negative(bytes)) {
    detail::refuse(caller, {"memory limit ", static_cast<std::int64_t>(bytes), " is negative"});
  }
  return detail::current_pool(caller).exchange_limit(static_cast<std::size_t>(bytes), caller);
}

/// Waits for the current device and gives the pool's cached memory back to it.
inline void trim_memory(source_location caller = source_location::current()) {
  detail::current_pool(caller).trim(caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
