/// \file
/// The scratch of reductions: where blocks leave partial results, and where the host collects
/// the total. What lasts is not counted in memory_stats().
#pragma once

#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/memory/operation.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// In device memory. Kernels that run in turn can share it.
struct reduce_workspace {
  unsigned finished_blocks;  ///< Zero between reductions.
  unsigned target_lock;      ///< Held while a target that is too large for an atomic is updated.
  alignas(256) unsigned char partials[partials_bytes];
};

inline void clear(reduce_workspace* workspace, const queue& on, source_location caller) {
  backend::set_bytes(workspace, 0, sizeof(unsigned), on.stream, caller);
}

/// The one that lasts, for the default stream of the current device, which is `device`.
GPUKIT_SHARED_STATE inline reduce_workspace* workspace_of(int device, source_location caller) {
  static mutex guard;
  static reduce_workspace* workspaces[max_devices];
  const lock held(guard);
  if (workspaces[device] == nullptr) {
    auto* const fresh = static_cast<reduce_workspace*>(
        backend::allocate_permanent(sizeof(reduce_workspace), caller));
    if (fresh == nullptr) {
      refuse<out_of_memory>(caller, {"device ", device, " has no room for a reduction's ",
                                     bytes_text(sizeof(reduce_workspace)), " of scratch"});
    }
    backend::stream_handle stream = backend::default_stream();
    backend::set_bytes(fresh, 0, offsetof(reduce_workspace, partials), stream, caller);
    backend::wait(stream, caller);
    workspaces[device] = fresh;
  }
  return workspaces[device];
}

/// Room for `bytes` of partial results. A reduction on another stream, or in several launches,
/// could meet another in the lasting workspace, so it gets its own.
inline reduce_workspace* workspace_for(operation& call, std::size_t bytes, bool in_one_launch) {
  if (in_one_launch && call.on().is_default()) return workspace_of(call.on().device, call.caller());
  auto* const own = static_cast<reduce_workspace*>(
      call.scratch(offsetof(reduce_workspace, partials) + bytes).data());
  clear(own, call.on(), call.caller());
  return own;
}

/// Mapped host memory that a kernel writes its result to, which saves a copy. Each word carries
/// four bytes of the result and a flag, so the host can see it arrive without a fence on either
/// side.
class mailbox : immovable {
 public:
  static constexpr std::uint64_t arrived = std::uint64_t{1} << 32;

  mailbox(std::size_t words, source_location caller) : box_(take(caller)), count_(words) {
    for (std::size_t i = 0; i < count_; ++i) box_->words[i] = 0;
  }

  ~mailbox() {
    const lock held(spares().guard);
    box_->next = spares().first;
    spares().first = box_;
  }

  [[nodiscard]] std::uint64_t* words() const { return box_->words; }

  /// Watching for the result is about 2 us quicker than a synchronise. That still follows if the
  /// result is slow to come, since only it can sleep or report a fault.
  template <class T>
  T collect(const queue& on, source_location caller) const {
    constexpr std::int64_t patience_nanoseconds = 1'000'000;
    const std::int64_t start = nanoseconds_now();
    as_words<T> result;
    for (std::size_t i = 0; i < count_;) {
      const std::uint64_t word = __atomic_load_n(&box_->words[i], __ATOMIC_ACQUIRE);
      if (word >= arrived) {
        result.words[i++] = static_cast<unsigned>(word);
      } else if (nanoseconds_now() - start > patience_nanoseconds) {
        backend::wait(on.stream, caller);
      }
    }
    return result.value();
  }

 private:
  struct box {
    std::uint64_t words[max_accumulator_bytes / 4];
    box* next;
  };

  struct spare_boxes {
    mutex guard;
    box* first = nullptr;
  };

  GPUKIT_SHARED_STATE static spare_boxes& spares() {
    static spare_boxes instance;
    return instance;
  }

  static box* take(source_location caller) {
    const lock held(spares().guard);
    if (box* const spare = spares().first) {
      spares().first = spare->next;
      return spare;
    }
    void* const fresh = backend::allocate_pinned(sizeof(box), caller);
    if (fresh == nullptr) {
      refuse<out_of_memory>(
          caller, {"the host cannot pin ", bytes_text(sizeof(box)), " for a reduction's result"});
    }
    return static_cast<box*>(fresh);
  }

  box* box_;
  std::size_t count_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
