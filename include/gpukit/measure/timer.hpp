/// \file
/// Timing work by the device's own clock.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/runtime/queue.hpp>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

class timed_event : immovable {
 public:
  explicit timed_event(source_location caller)
      : native_(backend::create_event(event_use::timing, caller)) {}
  ~timed_event() { backend::destroy_event(native_); }
  [[nodiscard]] backend::event_handle native() const { return native_; }

 private:
  backend::event_handle native_;
};

}  // namespace detail

/// A stopwatch on device events. It measures from where it started in the current stream to where
/// it is read, so it includes queued work that has not yet run. It stays with the device it was
/// made on.
/// ```cpp
/// gk::timer timer;
/// gk::launch_async(reverse_block, config, x);
/// double elapsed = timer.milliseconds();  // waits for the kernel
/// ```
class timer {
 public:
  /// Starts it.
  explicit timer(source_location caller = source_location::current())
      : device_(detail::backend::current_device(caller)), start_(caller), stop_(caller) {
    restart(caller);
  }

  /// Starts it again, after the work queued so far. It does not wait.
  void restart(source_location caller = source_location::current()) { mark(start_, caller); }

  /// Waits for the work queued so far, and returns the time since the start. It keeps running.
  [[nodiscard]] double milliseconds(source_location caller = source_location::current()) const {
    mark(stop_, caller);
    return detail::backend::milliseconds_between(start_.native(), stop_.native(), caller);
  }

  /// As milliseconds(), in seconds.
  [[nodiscard]] double seconds(source_location caller = source_location::current()) const {
    return milliseconds(caller) / 1e3;
  }

 private:
  void mark(const detail::timed_event& event, source_location caller) const {
    detail::require_not_recording("hold a timer", caller);
    const detail::on_device owner(device_);
    detail::backend::record(event.native(), detail::current_queue(caller).stream, caller);
  }

  int device_;
  detail::timed_event start_;
  detail::timed_event stop_;
};

}  // namespace gpukit::inline GPUKIT_ABI
