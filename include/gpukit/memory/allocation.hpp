/// \file
/// The owner of one block of device, managed or pinned memory.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/memory/pool.hpp>
#include <gpukit/runtime/copy_account.hpp>
#include <gpukit/runtime/queue.hpp>
#include <gpukit/runtime/recording.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

class allocation {
 public:
  allocation() = default;

  /// Takes `bytes` on the current device. No bytes need no device.
  allocation(std::size_t bytes, memory_kind kind, source_location caller,
             bool may_oversubscribe = false) {
    if (bytes == 0) return;
    const queue on = current_queue(caller);
    pool_ = &pool_of(on.device, caller);
    if (kind == memory_kind::device) {
      block_ = pool_->allocate(bytes, on.for_setup().stream, caller);
    } else if (kind == memory_kind::managed) {
      block_ = pool_->allocate_managed(bytes, may_oversubscribe, caller);
    } else {
      block_ = pool_->allocate_pinned(bytes, caller);
    }
  }

  /// Device memory that only the current stream will use, and that is freed within the same call.
  /// That then need not follow the other streams.
  static allocation temporary(std::size_t bytes, source_location caller) {
    allocation made(bytes, memory_kind::device, caller);
    made.block_.used_on_one_stream = scoped_queue.recorder == nullptr;
    return made;
  }

  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  allocation(allocation&& other) noexcept { swap(other); }
  allocation& operator=(allocation&& other) noexcept {
    allocation(std::move(other)).swap(*this);
    return *this;
  }

  ~allocation() {
    if (block_.data != nullptr) release(pool_, block_);
  }

  void swap(allocation& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(pool_, other.pool_);
  }

  /// Brings managed memory back to the host, after the work on the current stream. It is only a
  /// hint.
  void fetch_to_host() const noexcept {
    // The driver moves a few pages as quickly when the host first touches them.
    constexpr std::size_t least_bytes = std::size_t{256} * 1024;
    if (block_.bytes < least_bytes || block_.excludes_kernels || scoped_queue.recorder != nullptr)
      return;
    const on_device owner(block_.tag.device);
    ignoring_failure([this] {
      const queue on = current_queue({});
      const counted_copy counted(0, {});
      backend::prefetch(block_.data, block_.bytes, the_host, on.stream);
      backend::wait(on.stream, {});
    });
  }

  [[nodiscard]] void* data() const noexcept { return block_.data; }
  [[nodiscard]] std::size_t bytes() const noexcept { return block_.bytes; }
  [[nodiscard]] memory_tag tag() const noexcept { return block_.tag; }

 private:
  /// Memory that recorded work may use, though its owner is gone.
  struct kept_block : keepsake {
    device_pool* pool = nullptr;
    memory_block block;
    ~kept_block() override { release(pool, block); }
  };

  static void release(device_pool* pool, const memory_block& block) noexcept {
    if (scoped_queue.recorder == nullptr) {
      const on_device owner(block.tag.device);
      pool->deallocate(block);
      return;
    }
    ignoring_failure([&] {
      auto& kept = scoped_queue.recorder->keep<kept_block>();
      kept.pool = pool;
      kept.block = block;
    });
  }

  memory_block block_;
  device_pool* pool_ = nullptr;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
