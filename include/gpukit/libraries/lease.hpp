/// \file
/// Lends a vendor library's handle to one call at a time.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/execution/operation.hpp>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The use of an idle `Handle` on the call's device and stream, until the lease ends.
///
/// A `Handle` is built from a `source_location` and has `use_on(stream, caller)`. Making one takes
/// milliseconds, so each lasts as long as the process; a device has as many as were ever in use at
/// once. Its queued work may still use its internal memory, so the next call's stream waits for it.
template <class Handle>
class lease : immovable {
 public:
  explicit lease(const operation& call) : on_(call.on()), held_(take(call)) {
    try {
      if (held_->is_busy && on_.recorder == nullptr)
        backend::order_after(held_->finished, on_.stream, call.caller());
      held_->handle.use_on(on_.stream, call.caller());
    } catch (...) {
      put_back();
      throw;
    }
  }

  ~lease() {
    if (on_.recorder == nullptr) {
      ignoring_failure([this] {
        backend::record(held_->finished, on_.stream, {});
        held_->is_busy = true;
      });
    }
    put_back();
  }

  Handle& operator*() const { return held_->handle; }
  Handle* operator->() const { return &held_->handle; }

 private:
  struct entry {
    explicit entry(source_location caller)
        : handle(caller), finished(backend::create_event(event_use::ordering, caller)) {}

    Handle handle;
    backend::event_handle finished;
    bool is_busy = false;
    backend::stream_handle last_stream = nullptr;
    entry* next = nullptr;
  };

  struct idle_entries {
    process_mutex guard;
    entry* first[max_devices] = {};
  };

  GPUKIT_SHARED_STATE static idle_entries& idle() {
    static idle_entries instance;
    return instance;
  }

  /// Takes an idle handle, or makes one. It prefers the one that this stream used last, which keeps
  /// two streams from waiting for each other.
  static entry* take(const operation& call) {
    {
      const lock held(idle().guard);
      entry** link = &idle().first[call.on().device];
      for (entry** other = link; *other != nullptr; other = &(*other)->next) {
        if ((*other)->last_stream == call.on().stream) link = other;
      }
      if (entry* const found = *link) {
        *link = found->next;
        return found;
      }
    }
    return new entry(call.caller());
  }

  void put_back() noexcept {
    const lock held(idle().guard);
    held_->last_stream = on_.stream;
    held_->next = idle().first[on_.device];
    idle().first[on_.device] = held_;
  }

  queue on_;
  entry* held_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
