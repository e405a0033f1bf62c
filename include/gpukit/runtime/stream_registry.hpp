/// \file
/// The streams that gpukit knows on a device, so that memory is freed only after all of their work.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/core/process_state.hpp>

#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The known streams of one device, which must be current in every call. No call blocks the host.
///
/// A private stream gathers dependencies. Using the default stream for that would be simpler, but
/// any work on it holds up every stream that is ordered with it.
class stream_registry : immovable {
 public:
  void add(backend::stream_handle stream, source_location caller) {
    const lock held(guard_);
    if (gather_ == nullptr) gather_ = backend::create_stream(stream_order::independent, caller);
    known_.push_back(backend::shareable(stream));
    __atomic_store_n(&only_default_, false, __ATOMIC_RELAXED);
  }

  /// Unregisters `stream`, which may then be destroyed. Later frees still follow its queued work.
  void remove(backend::stream_handle stream) noexcept {
    const lock held(guard_);
    bool is_gone = false;  // A stream that was added twice stays once.
    known_.erase_if([&](backend::stream_handle other) {
      return other == backend::shareable(stream) && !std::exchange(is_gone, true);
    });
    ignoring_failure([&] { gather_from(stream, {}); });
  }

  /// Makes the default stream's next work follow what `stream` has queued so far.
  void order_default_after(backend::stream_handle stream, source_location caller) {
    const lock held(guard_);
    gather_from(stream, caller);
  }

  /// Call before queueing work on the default stream. It makes that work follow what remove() and
  /// order_default_after() have gathered.
  void order_default_after_gathered(source_location caller) {
    if (__atomic_load_n(&only_default_, __ATOMIC_ACQUIRE)) return;
    const lock held(guard_);
    if (default_is_behind_) order(gather_, backend::default_stream(), caller);
    default_is_behind_ = false;
    __atomic_store_n(&only_default_, known_.empty(), __ATOMIC_RELEASE);
  }

  /// Makes a stream that CUDA does not order with the default one follow it from here.
  void follow_default(backend::stream_handle stream, source_location caller) {
    const lock held(guard_);
    if (!backend::is_done(backend::default_stream(), caller)) {
      order(backend::default_stream(), stream, caller);
    }
  }

  /// A stream whose next work follows all that is queued now. It is `current` if nothing else is
  /// busy, since that stream can then reuse the memory at once.
  backend::stream_handle after_everything(backend::stream_handle current, stream_order its_order) {
    if (__atomic_load_n(&only_default_, __ATOMIC_ACQUIRE)) return backend::default_stream();
    const lock held(guard_);
    bool others_busy = default_is_behind_ && !backend::is_done(gather_, {});
    const auto gather_if_busy = [&](backend::stream_handle other) {
      if (other == current || backend::is_capturing(other) || backend::is_done(other, {})) return;
      order(other, gather_, {});
      others_busy = true;
    };
    for (backend::stream_handle other : known_) gather_if_busy(other);
    if (its_order == stream_order::independent) gather_if_busy(backend::default_stream());
    if (backend::is_capturing(current)) return gather_;
    if (!others_busy) return current;
    order(current, gather_, {});
    return gather_;
  }

 private:
  void order(backend::stream_handle first, backend::stream_handle then, source_location caller) {
    if (marker_ == nullptr) marker_ = backend::create_event(event_use::ordering, caller);
    backend::record(marker_, first, caller);
    backend::order_after(marker_, then, caller);
  }

  void gather_from(backend::stream_handle stream, source_location caller) {
    if (backend::is_capturing(stream)) return;
    order(stream, gather_, caller);
    default_is_behind_ = true;
  }

  process_mutex guard_;
  plain_vector<backend::stream_handle> known_;
  backend::stream_handle gather_ = nullptr;
  backend::event_handle marker_ = nullptr;
  bool default_is_behind_ = false;
  bool only_default_ = true;  ///< Read without the lock: a program with no streams pays nothing.
};

GPUKIT_SHARED_STATE inline stream_registry& streams_of(int device) {
  struct registries {
    stream_registry of[max_devices];
  };
  static registries* slot = nullptr;
  return lasting_state(slot).of[device];
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
