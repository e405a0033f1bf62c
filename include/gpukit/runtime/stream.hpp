/// \file
/// Streams, and choosing the one that this thread's calls use.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/runtime/event.hpp>
#include <gpukit/runtime/queue.hpp>
#include <gpukit/runtime/stream_registry.hpp>

#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// Refers to a stream without owning it.
class stream_view {
 public:
  /// The CUDA stream, for your own `<<<>>>` and library calls.
  [[nodiscard]] cudaStream_t native() const noexcept { return on_.stream; }
  /// The index of its device.
  [[nodiscard]] int device() const noexcept { return on_.device; }

  /// An event that marks the work queued so far.
  [[nodiscard]] event record(source_location caller = source_location::current()) const {
    event mark;
    mark.record(*this, caller);
    return mark;
  }

  /// Makes this stream's later work follow what `mark` has marked. The host does not wait.
  void wait(const event& mark, source_location caller = source_location::current()) const {
    detail::require_not_recording("wait for an event", caller);
    const detail::on_device owner(live(caller).device);
    if (mark.native() != nullptr) detail::backend::order_after(mark.native(), native(), caller);
  }

  /// Whether all of its work has finished. Throws kernel_fault if some failed.
  [[nodiscard]] bool done(source_location caller = source_location::current()) const {
    detail::require_not_recording("ask whether a stream is done", caller);
    const detail::on_device owner(live(caller).device);
    return detail::backend::is_done(native(), caller);
  }

  /// Waits for all of its work. Throws kernel_fault if some failed.
  void synchronize(source_location caller = source_location::current()) const {
    GPUKIT_TRACE("stream::synchronize");
    const detail::on_device owner(live(caller).device);
    detail::end_call(on_, true, detail::waiting::as_needed, caller);
  }

  /// \cond
  explicit stream_view(const detail::queue& on) : on_(on) {}

 protected:
  void swap(stream_view& other) noexcept { std::swap(on_, other.on_); }
  /// \endcond

 private:
  friend class event;
  friend class stream_scope;

  [[nodiscard]] const detail::queue& live(source_location caller) const {
    if (on_.device < 0) detail::refuse(caller, {"the stream has been moved from"});
    return on_;
  }

  detail::queue on_;
};

/// \cond
inline void event::record(const stream_view& stream, source_location caller) {
  const detail::on_device owner(stream.live(caller).device);
  mark(stream.on_, caller);
}
/// \endcond

/// A queue of work on one device. It is ordered with the default stream, and runs beside other
/// streams unless wait() orders it after them. Containers may outlive it.
/// ```cpp
/// gk::stream side;
/// const gk::stream_scope scope(side);
/// gk::copy_async(pinned, x);
/// side.synchronize();
/// ```
class stream : public stream_view {
 public:
  /// A new stream on the current device.
  explicit stream(source_location caller = source_location::current())
      : stream_view(create(caller)) {}
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;
  /// Takes `other`'s stream. `other` can then only be assigned to or destroyed: any other use
  /// throws argument_error.
  stream(stream&& other) noexcept : stream_view(detail::queue{}) { swap(other); }
  /// Takes `other`'s stream.
  stream& operator=(stream&& other) noexcept {
    stream(std::move(other)).swap(*this);
    return *this;
  }

  /// It does not wait: queued work still runs, before any later work on the default stream.
  ~stream() {
    if (device() < 0) return;
    const detail::on_device owner(device());
    detail::streams_of(device()).remove(native());
    detail::backend::destroy_stream(native());
  }

 private:
  static detail::queue create(source_location caller) {
    const int device = detail::backend::current_device(caller);
    detail::streams_of(device).order_default_after_gathered(caller);
    cudaStream_t fresh = detail::backend::create_stream(detail::stream_order::with_default, caller);
    try {
      detail::streams_of(device).add(fresh, caller);
    } catch (...) {
      detail::backend::destroy_stream(fresh);
      throw;
    }
    return {device, fresh};
  }
};

/// The stream that this thread's calls use: that of the innermost stream_scope, or else CUDA's
/// legacy default stream.
/// ```cpp
/// auto policy = thrust::cuda::par.on(gk::current_stream().native());
/// ```
[[nodiscard]] inline stream_view current_stream(
    source_location caller = source_location::current()) {
  return stream_view(detail::current_queue(caller));
}

/// Sends this thread's calls to another stream, and to its device, until the scope ends. The stream
/// must outlive the scope.
/// ```cpp
/// {
///   gk::stream_scope scope(compute);
///   gk::transform_async(x, y, [] GPUKIT_FN(float v) { return v * v; });
/// }
/// ```
class stream_scope : detail::immovable {
 public:
  /// Selects `target`.
  [[nodiscard]] explicit stream_scope(const stream_view& target,
                                      source_location caller = source_location::current())
      : stream_scope(target.live(caller), false, caller) {}

  /// Selects your own stream on the current device; null means the default stream. Even if it is
  /// non-blocking, its work follows what the default stream has queued, and gpukit's later work on
  /// the default stream follows it.
  [[nodiscard]] explicit stream_scope(cudaStream_t target,
                                      source_location caller = source_location::current())
      : stream_scope(adopt(target, caller), true, caller) {}

  /// \cond
  explicit stream_scope(stream&&, source_location = {}) = delete;
  /// \endcond

  /// Restores the stream and device that were current. It does not wait.
  ~stream_scope() {
    if (is_users_) {
      const detail::on_device owner(inner_.device);
      detail::streams_of(inner_.device).remove(inner_.stream);
    }
    detail::scoped_queue = outer_;
    detail::ignoring_failure([this] { enter(outer_, {}); });
  }

  /// The selected CUDA stream.
  [[nodiscard]] cudaStream_t native() const noexcept { return inner_.stream; }

 private:
  stream_scope(const detail::queue& target, bool is_users, source_location caller)
      : device_(target.device), outer_(detail::scoped_queue), inner_(target) {
    detail::require_not_recording("use another stream", caller);
    if (needs_ordering(outer_)) {
      const detail::on_device owner(outer_.device);
      detail::streams_of(outer_.device).order_default_after(outer_.stream, caller);
    }
    enter(inner_, caller);
    is_users_ = is_users && !inner_.is_default();
    if (is_users_) detail::streams_of(inner_.device).add(inner_.stream, caller);
    detail::scoped_queue = inner_;
  }

  static detail::queue adopt(cudaStream_t target, source_location caller) {
    const int device = detail::backend::current_device(caller);
    if (target == nullptr || target == detail::backend::default_stream()) {
      return {device, detail::backend::default_stream()};
    }
    return {device, target, detail::backend::order_of(target, caller)};
  }

  static bool needs_ordering(const detail::queue& on) {
    return on.order == detail::stream_order::independent &&
           !detail::backend::is_capturing(on.stream);
  }

  static void enter(const detail::queue& on, source_location caller) {
    if (!needs_ordering(on)) return;
    const detail::on_device owner(on.device);
    detail::streams_of(on.device).follow_default(on.stream, caller);
  }

  detail::on_device device_;
  detail::queue outer_;
  detail::queue inner_;
  bool is_users_ = false;  ///< The stream is the user's own, so this scope registers it.
};

}  // namespace gpukit::inline GPUKIT_ABI
