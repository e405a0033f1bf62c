/// \file
/// Where a call's work goes, a device and one of its streams, and how a call waits for it.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/simulation.hpp>
#include <gpukit/runtime/capture_gate.hpp>
#include <gpukit/runtime/recording.hpp>
#include <gpukit/runtime/stream_registry.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

struct queue {
  int device = -1;
  backend::stream_handle stream = nullptr;
  stream_order order = stream_order::with_default;
  recording* recorder = nullptr;  ///< Set while the work goes into a graph instead of running.

  [[nodiscard]] bool is_default() const { return stream == backend::default_stream(); }

  /// A queue on this device for work that must run now, even while a graph is being recorded.
  [[nodiscard]] queue for_setup() const {
    return recorder != nullptr ? queue{device, recorder->setup} : *this;
  }
};

/// What this thread's innermost stream_scope or recording chose. It applies to its own device only.
GPUKIT_SHARED_STATE inline constinit thread_local queue scoped_queue;

/// The kernels that this thread has launched, for kernel_count.
GPUKIT_SHARED_STATE inline constinit thread_local std::size_t kernels_enqueued = 0;

/// The queue for `device`, which is current.
[[gnu::noinline]] inline queue queue_on(int device, source_location caller) {
  if (scoped_queue.device == device && !scoped_queue.is_default()) return scoped_queue;
  if (scoped_queue.recorder != nullptr) {
    refuse(caller, {"a graph is being recorded on device ", scoped_queue.device,
                    ", so it cannot hold work for device ", device});
  }
  streams_of(device).order_default_after_gathered(caller);
  return {device, backend::default_stream()};
}

/// The queue for the current device. Throws no_device if there is no device.
inline queue current_queue(source_location caller) {
  return queue_on(backend::current_device(caller), caller);
}

/// Throws argument_error while a graph is being recorded. `what` completes "a graph cannot ...".
inline void require_not_recording(const char* what, source_location caller) {
  if (scoped_queue.recorder != nullptr) {
    refuse(caller, {"a graph cannot ", what, "; do that before or after graph::record"});
  }
}

/// Tells a graph that is being recorded that it needs the allocation that `address` lies in.
inline void note_use(const void* address) {
  if (scoped_queue.recorder != nullptr && address != nullptr) {
    scoped_queue.recorder->note_use(address);
  }
}

enum class waiting : std::uint8_t { as_needed, never };

/// Whether the host may touch managed memory while a kernel runs on `device`.
inline bool has_concurrent_managed_access(int device, source_location caller) {
  return backend::has_concurrent_managed_access(device, caller) &&
         !simulated.no_concurrent_managed_access;
}

/// Ends a call that queued work on `on`. While a graph is being recorded nothing runs, so the wait
/// is left to `graph::run`.
///
/// Without concurrent managed access, touching any managed memory crashes the host until CUDA has
/// been asked to wait. gpukit cannot see the program's own managed memory, so there it waits,
/// unless that would break a capture that the program began with CUDA's own calls.
[[gnu::noinline]] inline void end_call(const queue& on, bool must_wait, waiting mode,
                                       source_location caller) {
  if (mode == waiting::never) return;
  if (on.recorder != nullptr) {
    on.recorder->must_wait |= must_wait;
  } else if (must_wait || (!has_concurrent_managed_access(on.device, caller) &&
                           !backend::is_capturing(on.stream))) {
    backend::wait(on.stream, caller);
  }
}

/// Waits for every stream of the current device. While a graph is being recorded nothing runs, so
/// the wait is left to `graph::run`.
inline void wait_for_device(source_location caller) {
  if (scoped_queue.recorder != nullptr) {
    scoped_queue.recorder->must_wait = true;
    return;
  }
  const capture_gate turn(backend::current_device(caller), capture_gate::waiting_for_device);
  backend::wait_for_device(caller);
}

/// Makes `device` current until the scope ends. It never throws, so destructors can use it; if the
/// switch fails, so does the next call on the device.
class on_device : immovable {
 public:
  explicit on_device(int device) noexcept
      : device_(device), previous_(backend::exchange_device(device)) {}
  ~on_device() {
    if (previous_ >= 0 && previous_ != device_) backend::exchange_device(previous_);
  }

 private:
  int device_;
  int previous_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
