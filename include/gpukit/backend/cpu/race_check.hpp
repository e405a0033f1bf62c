/// \file
/// Shows ThreadSanitizer each thread of a block as a thread of its own, and what orders them.
///
/// Switching fibers orders nothing. This file reports the ordering of barriers, warp operations and
/// a block's start and end; atomics need no help. Without ThreadSanitizer it does nothing.
#pragma once

#include <gpukit/backend/cpu/api/vector_types.hpp>
#include <gpukit/backend/cpu/sanitizers.hpp>
#include <gpukit/core/config.hpp>

#include <cstdio>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

#ifdef GPUKIT_THREAD_SANITIZER

/// One for each runner. The blocks of one runner share `__shared__` memory, so each is ordered
/// after the last; races show between blocks of different runners.
class race_check {
 public:
  /// The runner's thread calls begin_grid(), and the launching thread calls end_grid().
  void begin_grid() { __tsan_release(&between_blocks_); }
  void end_grid() { __tsan_acquire(&between_blocks_); }

  void begin_block(unsigned threads) {
    threads_ = threads;
    for (unsigned rank = 0; rank < threads; ++rank) {
      if (identities_[rank] == nullptr) {
        identities_[rank] = __tsan_create_fiber(0);
        as(rank, [] { enter_emulator(); });
      }
      char name[96];
      std::snprintf(name, sizeof name, "thread (%u, %u, %u), now in block (%u, %u, %u)",
                    rank % blockDim.x, rank / blockDim.x % blockDim.y,
                    rank / blockDim.x / blockDim.y, blockIdx.x, blockIdx.y, blockIdx.z);
      __tsan_set_fiber_name(identities_[rank], name);
      as(rank, [this] { __tsan_acquire(&between_blocks_); });
    }
  }

  void end_block() { release_all(&between_blocks_); }

  /// Reports a block barrier. As on a GPU, it also orders threads that have returned.
  void order_block() {
    release_all(&barrier_);
    for (unsigned rank = 0; rank < threads_; ++rank)
      as(rank, [this] { __tsan_acquire(&barrier_); });
  }

  void order_lanes(unsigned warp, unsigned lanes) {
    void* const meeting = &meetings_[warp * 32 + static_cast<unsigned>(__builtin_ctz(lanes))];
    for (const auto step : {__tsan_release, __tsan_acquire}) {
      for (unsigned lane = 0; lane < 32; ++lane) {
        if ((lanes >> lane & 1U) != 0) as(warp * 32 + lane, [=] { step(meeting); });
      }
    }
  }

  [[nodiscard]] void* identity_of(unsigned rank) const { return identities_[rank]; }
  static void* own_identity() { return __tsan_get_current_fiber(); }

 private:
  /// Acts for a thread that is not running, without changing stacks.
  template <class Act>
  void as(unsigned rank, Act act) const {
    void* const own = own_identity();
    if (own == identities_[rank]) return act();
    __tsan_switch_to_fiber(identities_[rank], __tsan_switch_to_fiber_no_sync);
    act();
    __tsan_switch_to_fiber(own, __tsan_switch_to_fiber_no_sync);
  }

  void release_all(void* to) const {
    for (unsigned rank = 0; rank < threads_; ++rank) as(rank, [to] { __tsan_release(to); });
  }

  void* identities_[1024] = {};
  unsigned threads_ = 0;
  // Only their addresses matter.
  long between_blocks_ = 0;
  long barrier_ = 0;
  long meetings_[1024] = {};
};

#else

struct race_check {
  static void begin_grid() {}
  static void end_grid() {}
  static void begin_block(unsigned /*threads*/) {}
  static void end_block() {}
  static void order_block() {}
  static void order_lanes(unsigned /*warp*/, unsigned /*lanes*/) {}
  static void* identity_of(unsigned /*rank*/) { return nullptr; }
  static void* own_identity() { return nullptr; }
};

#endif

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
