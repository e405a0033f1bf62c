/// \file
/// Recording a loop's body once, to replay it in a single launch.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/runtime/capture_gate.hpp>
#include <gpukit/runtime/queue.hpp>
#include <gpukit/runtime/recording.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// Sends this thread's work to a private stream that is being captured. It is non-blocking, so that
/// other threads can go on using the default stream.
class capture : immovable {
 public:
  capture(const queue& outer, recording& into, source_location caller)
      : gate_(outer.device, capture_gate::capturing),
        previous_(scoped_queue),
        stream_(backend::create_stream(stream_order::independent, caller)) {
    into.setup = outer.stream;
    scoped_queue = {outer.device, stream_, stream_order::independent, &into};
  }

  ~capture() {
    scoped_queue = previous_;
    backend::abandon_capture(stream_);
    backend::destroy_stream(stream_);
  }

  template <class F>
  backend::graph_handle of(F&& body, source_location caller) {
    backend::begin_capture(stream_, caller);
    static_cast<void>(std::forward<F>(body)());
    for (retained_resource* resource : scoped_queue.recorder->retained) {
      resource->end_body(stream_, caller);
    }
    return backend::end_capture(stream_, caller);
  }

 private:
  capture_gate gate_;
  queue previous_;
  backend::stream_handle stream_;
};

}  // namespace detail

/// A sequence of gpukit calls that can be run again and again, at the cost of one launch.
///
/// It replays the same kernels and copies on the same memory, with the same sizes and scalars. So
/// the containers that it uses must keep their storage for as long as it is run.
/// ```cpp
/// auto step = gk::graph::record([&] { u += dt * rate; });
/// for (int i = 0; i < 1000; ++i) step.run();
/// ```
class graph {
 public:
  /// An empty graph, which does nothing when run.
  graph() = default;
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  /// Takes `other`'s work and leaves it empty.
  graph(graph&& other) noexcept { swap(other); }
  /// Takes `other`'s work and leaves it empty.
  graph& operator=(graph&& other) noexcept {
    graph(std::move(other)).swap(*this);
    return *this;
  }

  /// Frees its temporaries, after any run that is still queued.
  ~graph() {
    if (native_ != nullptr) detail::backend::destroy_graph(native_);
    delete recorded_;
  }

  /// Calls `body()` once, and keeps the work that it queues instead of running it.
  ///
  /// The graph owns the containers that `body` destroys. Host ranges are read now, not at each run.
  /// A call that must hand data to the host, or that uses events or another stream, throws
  /// argument_error. Your own work on `current_stream().native()` is recorded too.
  ///
  /// A container that `body` gives new storage of the same size, as `x = matmul(a, x)` does, keeps
  /// its own, and each run copies the result there. If `body` throws, the containers that it
  /// resized, assigned or swapped are as they were.
  ///
  /// Other threads work on meanwhile, but one that waits for the whole device, as synchronize() and
  /// freeing managed or pinned memory do, stops until the recording ends. `body` must not wait for
  /// such a thread.
  template <std::invocable F>
  [[nodiscard]] static graph record(F&& body, source_location caller = source_location::current()) {
    GPUKIT_TRACE_AROUND("graph::record");
    detail::require_not_recording("record another graph", caller);
    const detail::queue outer = detail::current_queue(caller);
    graph made;
    made.device_ = outer.device;
    made.recorded_ = new detail::recording;
    made.native_ =
        detail::capture(outer, *made.recorded_, caller).of(std::forward<F>(body), caller);
    // The graph's memory was allocated on this stream, but the graph may run on any.
    detail::backend::wait(outer.stream, caller);
    for (detail::retained_resource* resource : made.recorded_->retained) resource->commit();
    return made;
  }

  /// Queues the recorded work on the current stream of its device. It waits if any recorded call
  /// would have. Throws argument_error, and runs nothing, if storage that it uses is gone.
  void run(source_location caller = source_location::current()) const {
    GPUKIT_TRACE("graph::run");
    launch(detail::waiting::as_needed, caller);
  }

  /// As run(), but it waits only if the graph checks indices. Else a later call reports a fault.
  void run_async(source_location caller = source_location::current()) const {
    GPUKIT_TRACE("graph::run_async");
    launch(detail::waiting::never, caller);
  }

 private:
  void launch(detail::waiting mode, source_location caller) const {
    if (native_ == nullptr) return;
    detail::require_not_recording("run another graph", caller);
    if (const std::size_t lost = recorded_->lost_bytes(); lost != 0) {
      detail::refuse(caller, {"this graph uses a container's storage of ", detail::bytes_text(lost),
                              (", which is gone: the container was destroyed, resized or moved "
                               "into, as by x = matmul(a, x); keep its storage, as matmul(a, x, x) "
                               "and copy do, or record the graph again")});
    }
    const detail::on_device owner(device_);
    const detail::queue on = detail::current_queue(caller);
    detail::backend::launch_graph(native_, on.stream, caller);
    detail::kernels_enqueued += recorded_->kernels;
    if (!recorded_->must_verify) {
      detail::end_call(on, recorded_->must_wait, mode, caller);
      return;
    }
    detail::backend::wait(on.stream, caller);
    for (detail::retained_resource* resource : recorded_->retained) resource->verify(caller);
  }

  void swap(graph& other) noexcept {
    std::swap(native_, other.native_);
    std::swap(recorded_, other.recorded_);
    std::swap(device_, other.device_);
  }

  detail::backend::graph_handle native_ = nullptr;
  detail::recording* recorded_ = nullptr;
  int device_ = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI
