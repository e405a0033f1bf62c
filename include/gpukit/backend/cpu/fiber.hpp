/// \file
/// A stack on which an emulated thread can wait, and a queue of them.
#pragma once

#include <gpukit/backend/cpu/api/vector_types.hpp>
#include <gpukit/backend/cpu/context.hpp>
#include <gpukit/backend/cpu/sanitizers.hpp>
#include <gpukit/core/config.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

struct fiber {
  context saved;
  fiber* next = nullptr;
  uint3 index{};                ///< The `threadIdx` of the thread that it runs.
  unsigned rank = 0;            ///< That thread's number in its block.
  std::uint64_t last_seen = 0;  ///< The hash of what that thread last polled.
  char* stack = nullptr;
  std::size_t stack_bytes = 0;
  void* sanitizer_frames = nullptr;
  void* identity = nullptr;     ///< ThreadSanitizer's handle for that thread.
  std::uint64_t parked_in = 0;  ///< The number of the grid, if it is waiting for a thread to run.
};

/// Abandons what the fiber was running. It will start at `entry(argument)`.
inline void restart(fiber& idle, void (*entry)(void*), void* argument) {
#ifdef GPUKIT_ADDRESS_SANITIZER
  constexpr std::size_t entry_frame_bytes = 4096;
  __asan_unpoison_memory_region(idle.stack + idle.stack_bytes - entry_frame_bytes,
                                entry_frame_bytes);
#endif
  prepare_context(idle.saved, idle.stack, idle.stack_bytes, entry, argument);
}

/// Tells AddressSanitizer that a switch to `at` is complete. If `came_from` is given, the bounds of
/// the stack that was left are stored in it.
GPUKIT_INLINE void announce_arrival([[maybe_unused]] fiber& at,
                                    [[maybe_unused]] fiber* came_from = nullptr) {
#ifdef GPUKIT_ADDRESS_SANITIZER
  const void* stack = nullptr;
  std::size_t bytes = 0;
  __sanitizer_finish_switch_fiber(at.sanitizer_frames, &stack, &bytes);
  if (came_from != nullptr) {
    came_from->stack = static_cast<char*>(const_cast<void*>(stack));
    came_from->stack_bytes = bytes;
  }
#endif
}

/// Switches to `to`. Returns when `from` is resumed, which must then call announce_arrival().
GPUKIT_INLINE void leave_fiber(fiber& from, fiber& to) {
#ifdef GPUKIT_ADDRESS_SANITIZER
  __sanitizer_start_switch_fiber(&from.sanitizer_frames, to.stack, to.stack_bytes);
#endif
#ifdef GPUKIT_THREAD_SANITIZER
  __tsan_switch_to_fiber(to.identity, __tsan_switch_to_fiber_no_sync);
#endif
  switch_context(from.saved, to.saved);
}

/// First in, first out.
class fiber_queue {
 public:
  [[nodiscard]] bool empty() const { return head_ == nullptr; }

  void push(fiber& last) {
    last.next = nullptr;
    (empty() ? head_ : tail_->next) = &last;
    tail_ = &last;
  }

  fiber& pop() {
    fiber& first = *head_;
    head_ = first.next;
    return first;
  }

  void take_all(fiber_queue& other) {
    if (other.empty()) return;
    (empty() ? head_ : tail_->next) = other.head_;
    tail_ = other.tail_;
    other = {};
  }

 private:
  fiber* head_ = nullptr;
  fiber* tail_ = nullptr;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
