/// \file
/// Maps the fibers' stacks, each above a guard, and reuses them.
#pragma once

#include <gpukit/backend/cpu/fiber.hpp>
#include <gpukit/backend/cpu/sanitizers.hpp>
#include <gpukit/core/config.hpp>

#include <sys/mman.h>
#include <sys/resource.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// Linux allows 65,530 mappings. A guarded stack takes two, and unguarded ones merge into one.
enum class stack_guards : std::uint8_t { below_each, none };

/// Makes fibers as they are needed and keeps them for the life of the process.
class fiber_pool {
 public:
  // A GPU thread has at most 512 KiB of local memory; the rest is for calls such as printf.
  static constexpr std::size_t stack_bytes = std::size_t{640} * 1024;

  explicit fiber_pool(stack_guards guards)
      : guard_bytes_(guards == stack_guards::none ? 0 : choose_guard_bytes()) {}

  /// An idle or new fiber, or null if the address space is used up.
  fiber* take() {
    if (idle_ == nullptr) return create();
    fiber* const taken = idle_;
    idle_ = taken->next;
    return taken;
  }

  /// The fiber dedicated to thread `rank`. Ask for ranks in order, and do not mix this with take().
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
      abandoned->parked_in = 0;
      give_back(*abandoned);
    }
  }

 private:
  /// A function with a large local array jumps that far in one step, so the guard is wide, unless
  /// address space is rationed.
  static std::size_t choose_guard_bytes() {
    rlimit space{};
    const bool plenty = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur == RLIM_INFINITY;
    return plenty ? std::size_t{16} << 20 : std::size_t{64} << 10;
  }

  fiber* create() {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
#ifdef __linux__
    flags |= MAP_STACK;
#endif
    void* const mapping = mmap(nullptr, guard_bytes_ + stack_bytes, PROT_NONE, flags, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    char* const bottom = static_cast<char*>(mapping) + guard_bytes_;
    if (mprotect(bottom, stack_bytes, PROT_READ | PROT_WRITE) != 0) {
      munmap(mapping, guard_bytes_ + stack_bytes);
      return nullptr;
    }
    // Stacks that all began at one offset in their pages would share a few cache sets.
    const std::size_t stagger = all_.size() * 320 % (std::size_t{64} * 1024);
    all_.push_back(new fiber{.saved = {}, .stack = bottom, .stack_bytes = stack_bytes - stagger});
    return all_.back();
  }

  std::size_t guard_bytes_;
  std::vector<fiber*> all_;
  fiber* idle_ = nullptr;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
