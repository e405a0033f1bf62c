/// \file
/// The owner of one block of device or managed memory.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/memory/pool.hpp>
#include <gpukit/runtime/queue.hpp>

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
    data_ = kind == memory_kind::managed ? pool_->allocate_managed(bytes, may_oversubscribe, caller)
                                         : pool_->allocate(bytes, on.stream, caller);
    bytes_ = bytes;
    tag_ = tag_on(kind, on.device);
  }

  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  allocation(allocation&& other) noexcept { swap(other); }
  allocation& operator=(allocation&& other) noexcept {
    allocation(std::move(other)).swap(*this);
    return *this;
  }

  ~allocation() {
    if (data_ == nullptr) return;
    const on_device owner(tag_.device);
    pool_->deallocate(data_, bytes_, tag_.kind);
  }

  void swap(allocation& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    std::swap(pool_, other.pool_);
    std::swap(tag_, other.tag_);
  }

  [[nodiscard]] void* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] memory_tag tag() const noexcept { return tag_; }

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  device_pool* pool_ = nullptr;
  memory_tag tag_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
