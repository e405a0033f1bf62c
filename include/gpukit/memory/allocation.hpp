/// \file
/// The owner of one block of device, managed or pinned memory.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/memory/pool.hpp>
#include <gpukit/memory/storage_log.hpp>
#include <gpukit/runtime/copy_account.hpp>
#include <gpukit/runtime/queue.hpp>
#include <gpukit/runtime/recording.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

class allocation {
 public:
  allocation() = default;

  /// Allocates `bytes` on the current device. An allocation of 0 bytes needs no device.
  [[gnu::noinline]] allocation(std::size_t bytes, memory_kind kind, source_location caller,
                               bool may_oversubscribe = false)
      : allocation() {
    if (bytes == 0) return;
    const queue on = current_queue(caller);
    device_pool& pool = pool_of(on.device, caller);
    if (kind == memory_kind::device) {
      held_.block = {pool.allocate(bytes, on.for_setup().stream, caller), &pool};
    } else if (kind == memory_kind::managed) {
      held_.block = {pool.allocate_managed(bytes, may_oversubscribe, caller), &pool};
    } else {
      held_.block = {pool.allocate_pinned(bytes, caller), &pool};
    }
    if (on.recorder != nullptr) storage_log::current().note_allocation(data());
  }

  /// Device memory that only the current stream will use, and that is freed within the same call.
  /// Freeing it need not wait for other streams.
  static allocation temporary(std::size_t bytes, source_location caller) {
    allocation made(bytes, memory_kind::device, caller);
    made.held_.block.used_on_one_stream = scoped_queue.recorder == nullptr;
    return made;
  }

  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  allocation(allocation&& other) noexcept { swap(other); }
  allocation& operator=(allocation&& other) noexcept {
    allocation(std::move(other)).swap(*this);
    return *this;
  }

  [[gnu::noinline]] ~allocation() {
    storage_log::forget(held_);
    release(held_.block);
  }

  void swap(allocation& other) noexcept { std::swap(held_.block, other.held_.block); }

  /// A container calls this before it changes its block or `description`, outside a constructor
  /// that allocates. A graph that is being recorded can then undo the change.
  void will_change(const storage_description& description = {}) noexcept {
    if (scoped_queue.recorder == nullptr) return;
    ignoring_failure([&] { storage_log::current().remember(held_, description); });
  }

  /// Brings managed memory back to the host, after the work on the current stream. It is only a
  /// hint.
  void fetch_to_host() const noexcept {
    // The driver moves a few pages as quickly when the host first touches them.
    constexpr std::size_t least_bytes = std::size_t{256} * 1024;
    if (held_.block.bytes < least_bytes || held_.block.excludes_kernels ||
        scoped_queue.recorder != nullptr)
      return;
    const on_device owner(held_.block.tag.device);
    ignoring_failure([this] {
      const queue on = current_queue({});
      const counted_copy counted(0, {});
      backend::prefetch(held_.block.data, held_.block.bytes, the_host, on.stream);
      backend::wait(on.stream, {});
    });
  }

  [[nodiscard]] void* data() const noexcept { return held_.block.data; }
  [[nodiscard]] std::size_t bytes() const noexcept { return held_.block.bytes; }
  [[nodiscard]] memory_tag tag() const noexcept { return held_.block.tag; }

 private:
  block_holder held_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
