/// \file
/// A point in a stream's work that the host or another stream can wait for.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/runtime/queue.hpp>

#include <utility>

namespace gpukit::inline GPUKIT_ABI {

class stream_view;

/// Marks the work that a stream had queued at some moment. One that has marked nothing is done.
/// ```cpp
/// gk::event mark;
/// mark.record();       // after what the current stream has queued
/// mark.synchronize();  // waits for that work only
/// ```
class event {
 public:
  /// Marks nothing yet. It needs no device.
  event() = default;
  event(const event&) = delete;
  event& operator=(const event&) = delete;
  /// Takes `other`'s mark.
  event(event&& other) noexcept { swap(other); }
  /// Takes `other`'s mark.
  event& operator=(event&& other) noexcept {
    event(std::move(other)).swap(*this);
    return *this;
  }
  /// Streams that were told to wait for it still wait for the marked work.
  ~event() {
    if (native_ != nullptr) detail::backend::destroy_event(native_);
  }

  /// Marks what the current stream has queued, in place of any earlier mark. It does not wait.
  void record(source_location caller = source_location::current()) {
    mark(detail::current_queue(caller), caller);
  }

  /// Marks what `stream` has queued, in place of any earlier mark. It does not wait.
  inline void record(const stream_view& stream,
                     source_location caller = source_location::current());

  /// Whether the marked work has finished. Throws kernel_fault if it failed.
  [[nodiscard]] bool done(source_location caller = source_location::current()) const {
    return native_ == nullptr || detail::backend::is_done(native_, caller);
  }

  /// Waits for the marked work. Throws kernel_fault if it failed.
  void synchronize(source_location caller = source_location::current()) const {
    GPUKIT_TRACE("event::synchronize");
    if (native_ != nullptr) detail::backend::wait(native_, caller);
  }

  /// The CUDA event, or null if it has marked nothing.
  [[nodiscard]] cudaEvent_t native() const noexcept { return native_; }

 private:
  void swap(event& other) noexcept {
    std::swap(native_, other.native_);
    std::swap(device_, other.device_);
  }

  void mark(const detail::queue& on, source_location caller) {
    detail::require_not_recording("record an event", caller);
    if (on.device != device_) {
      event fresh;
      fresh.native_ = detail::backend::create_event(detail::event_use::ordering, caller);
      fresh.device_ = on.device;
      swap(fresh);
    }
    detail::backend::record(native_, on.stream, caller);
  }

  cudaEvent_t native_ = nullptr;
  int device_ = -1;
};

}  // namespace gpukit::inline GPUKIT_ABI
