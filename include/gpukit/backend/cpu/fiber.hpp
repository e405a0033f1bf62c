/// \file
/// A stack on which an emulated thread can wait, and the lists and pool that hold them.
#pragma once

#include <gpukit/backend/cpu/context.hpp>
#include <gpukit/backend/cpu/sanitizers.hpp>
#include <gpukit/backend/cpu/vector_types.hpp>
#include <gpukit/core/config.hpp>

#include <sys/mman.h>
#include <sys/resource.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

struct fiber {
  context saved;
  fiber* next = nullptr;
  uint3 index{};      ///< The `threadIdx` of the thread that it runs.
  unsigned rank = 0;  ///< That thread's number in its block.
  char* stack = nullptr;
  std::size_t stack_bytes = 0;
  void* sanitizer_frames = nullptr;
  void* identity = nullptr;  ///< The thread that ThreadSanitizer takes it for.
  bool is_parked = false;    ///< Between threads, under ThreadSanitizer.
};

/// AddressSanitizer must hear of each change of stack, both before and after.
GPUKIT_INLINE void announce_departure([[maybe_unused]] fiber& from, [[maybe_unused]] fiber& to) {
#ifdef GPUKIT_ADDRESS_SANITIZER
  __sanitizer_start_switch_fiber(&from.sanitizer_frames, to.stack, to.stack_bytes);
#endif
}

/// If `came_from` is given, it learns the bounds of the stack that was left.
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

GPUKIT_INLINE void switch_fiber(fiber& from, fiber& to) {
  announce_departure(from, to);
#ifdef GPUKIT_THREAD_SANITIZER
  __tsan_switch_to_fiber(to.identity, __tsan_switch_to_fiber_no_sync);
#endif
  switch_context(from.saved, to.saved);
  announce_arrival(from);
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

/// Makes fibers as they are needed and keeps them for the life of the process.
class fiber_pool {
 public:
  /// Null if the address space is used up.
  fiber* take() {
    if (idle_ == nullptr) return create();
    fiber* const taken = idle_;
    idle_ = taken->next;
    return taken;
  }

  /// The same fiber each time, for a pool that is used in no other way. Ranks are asked for in
  /// order.
  fiber* reserved_for(unsigned rank) { return rank < all_.size() ? all_[rank] : create(); }

  /// Whether `address` is in the guard below the stack of `owner`.
  [[nodiscard]] bool is_in_guard(const fiber& owner, const void* address) const {
    return reinterpret_cast<std::uintptr_t>(owner.stack) - 1 -
               reinterpret_cast<std::uintptr_t>(address) <
           guard_bytes_;
  }

  void give_back(fiber& done) {
    done.next = idle_;
    idle_ = &done;
  }

  /// Abandons whatever the fibers were running, without unwinding it.
  void reclaim_all() {
    idle_ = nullptr;
    for (fiber* abandoned : all_) {
#ifdef GPUKIT_ADDRESS_SANITIZER
      __asan_unpoison_memory_region(abandoned->stack, abandoned->stack_bytes);
#endif
      abandoned->is_parked = false;
      give_back(*abandoned);
    }
  }

 private:
  // A GPU thread has at most 512 KiB of local memory; the rest is for calls such as printf.
  static constexpr std::size_t stack_bytes = std::size_t{640} * 1024;

  /// A function with a large local array jumps that far in one step, so the guard is wide, unless
  /// address space is rationed.
  static std::size_t choose_guard_bytes() {
    rlimit space{};
    const bool plenty = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur == RLIM_INFINITY;
    return plenty ? std::size_t{16} << 20 : std::size_t{64} << 10;
  }

  fiber* create() {
    void* const mapping = mmap(nullptr, guard_bytes_ + stack_bytes, PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    char* const stack = static_cast<char*>(mapping) + guard_bytes_;
    if (mprotect(stack, stack_bytes, PROT_READ | PROT_WRITE) != 0) {
      munmap(mapping, guard_bytes_ + stack_bytes);
      return nullptr;
    }
    // Stacks that all began at one offset in their pages would share a few cache sets.
    const std::size_t stagger = all_.size() * 320 % (std::size_t{64} * 1024);
    all_.push_back(new fiber{.saved = {}, .stack = stack, .stack_bytes = stack_bytes - stagger});
    return all_.back();
  }

  std::size_t guard_bytes_ = choose_guard_bytes();
  std::vector<fiber*> all_;
  fiber* idle_ = nullptr;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
