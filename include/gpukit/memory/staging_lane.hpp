/// \file
/// One thread's share of a staged copy: two pinned slots, so that it can fill or empty one while
/// the copy engine works on the other.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/simulation.hpp>
#include <gpukit/core/size.hpp>

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Bytes to move between ordinary host memory and a device.
struct host_transfer {
  char* host = nullptr;
  char* device = nullptr;
  std::size_t bytes = 0;
  bool to_device = true;
};

/// One thread's two pinned slots. Its memory, streams and events last as long as the process.
class staging_lane : immovable {
 public:
  /// One huge page. On an H100 host, 400 MB come down at 45 GB/s in pieces of this size and at 39
  /// GB/s in halves, because the copy engine is slow on lines that a core's cache still holds.
  static constexpr std::size_t slot_bytes = std::size_t{2} << 20;

  [[nodiscard]] bool has_memory() const { return slots_[0].memory != nullptr; }

  /// Readies it for `device`, which is current. False if its memory cannot be pinned.
  bool open(int device, source_location caller) {
    if (!has_memory() && !pin_memory()) return false;
    link_ = &links_[device];
    for (backend::event_handle& event : link_->emptied) {
      if (event == nullptr) event = backend::create_event(event_use::ordering, caller);
    }
    if (link_->stream == nullptr) {
      link_->stream = backend::create_stream(stream_order::independent, caller);
    }
    return true;
  }

  /// Finishes what the next slot was last used for, so that start() can use it.
  void make_room(source_location caller) {
    turn_ ^= 1;
    slot& next = slots_[turn_];
    if (next.piece.bytes == 0) return;
    backend::wait(link_->emptied[turn_], caller);
    if (!next.piece.to_device)
      backend::copy_past_cache(next.piece.host, next.place(), next.piece.bytes);
    next.offset += round_up(next.piece.bytes, 4096);
    next.piece = {};
  }

  /// Starts moving `piece`, which fits a slot.
  void start(const host_transfer& piece, source_location caller) {
    slot& next = slots_[turn_];
    // Small pieces work their way through the slot, to stay clear of what the cache holds.
    if (next.offset + piece.bytes > slot_bytes) next.offset = 0;
    if (piece.to_device) {
      backend::copy_past_cache(next.place(), piece.host, piece.bytes);
      backend::copy(piece.device, next.place(), piece.bytes, link_->stream, caller);
    } else {
      backend::copy(next.place(), piece.device, piece.bytes, link_->stream, caller);
    }
    backend::record(link_->emptied[turn_], link_->stream, caller);
    next.piece = piece;
  }

  /// After a failure: lets the copy engine stop, and forgets what was under way.
  void abandon() noexcept {
    if (link_ != nullptr && link_->stream != nullptr) {
      ignoring_failure([this] { backend::wait(link_->stream, {}); });
    }
    for (slot& each : slots_) each.piece = {};
  }

 private:
  struct slot {
    char* memory = nullptr;
    std::size_t offset = 0;
    host_transfer piece;  ///< Under way, unless it has no bytes.

    [[nodiscard]] char* place() const { return memory + offset; }
  };

  struct link {
    backend::stream_handle stream = nullptr;
    backend::event_handle emptied[2] = {};
  };

  /// Registering huge pages that this thread has touched takes half the time of `cudaHostAlloc`,
  /// and most of it overlaps with other lanes doing the same.
  bool pin_memory() {
    if (simulated.pinning_fails || allocation_is_to_fail()) return false;
    constexpr std::size_t bytes = 2 * slot_bytes;
    void* const mapping = mmap(nullptr, bytes + slot_bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return false;
    const auto address = reinterpret_cast<std::uintptr_t>(mapping);
    char* const memory = static_cast<char*>(mapping) + (round_up(address, slot_bytes) - address);
#ifdef __linux__
    madvise(memory, bytes, MADV_HUGEPAGE);
    madvise(memory, bytes, MADV_DONTFORK);
#endif
    for (std::size_t page = 0; page < bytes; page += 4096) memory[page] = 0;
    if (!backend::pin(memory, bytes)) {
      munmap(mapping, bytes + slot_bytes);
      return false;
    }
    slots_[0].memory = memory;
    slots_[1].memory = memory + slot_bytes;
    return true;
  }

  slot slots_[2];
  unsigned turn_ = 0;
  link* link_ = nullptr;
  link links_[max_devices];
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
