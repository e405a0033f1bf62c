/// \file
/// The observer's state, which the sources in this folder share.
#pragma once

#include "call_tree.hpp"
#include "listener.hpp"
#include "memory_map.hpp"
#include "modules.hpp"

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace gpukit_tools {

inline constinit thread_local actor current_actor = actor::host;

/// This OS thread's thread-local variables, which hold `threadIdx` and the emulator's own.
inline constinit thread_local address_range own_thread_locals;

/// macOS has no `sem_init`, and GCC 12's `std::counting_semaphore` can miss a release.
class semaphore {
 public:
  void release() {
    const std::scoped_lock held(guard_);
    ++count_;
    released_.notify_one();
  }

  void acquire() {
    std::unique_lock held(guard_);
    released_.wait(held, [this] { return count_ != 0; });
    --count_;
  }

 private:
  std::mutex guard_;
  std::condition_variable released_;
  unsigned count_ = 0;
};

/// An OS thread that runs blocks.
struct worker {
  /// Where an emulated thread is.
  struct position {
    frame_id calls = 0;
    unsigned depth = 0;  ///< Of calls, some of which may be too deep to be in `calls`.
    frame_id shuffle = 0;
  };

  unsigned slot = 0;
  bool is_watched = false;
  position threads[1024];
  std::vector<std::pair<const void*, allocation*>> variables;
  allocation* dynamic_memory = nullptr;
  semaphore turn;
};

inline constinit thread_local worker* own_worker = nullptr;

struct observer_state {
  observer_state();

  /// A launch holds it from start to end, so whoever runs its blocks needs no lock.
  std::recursive_mutex guard;
  memory_map memory;
  call_tree tree;
  std::vector<module> modules = loaded_modules();
  bool has_unknown_variables = false;

  launch running;
  std::uint64_t launches_ended = 0;
  std::vector<std::uintptr_t> host_arguments;  ///< This launch's pointers to no allocation.
  frame_id failed_at = 0;
  std::deque<semaphore*> turns;
  semaphore new_worker_turn;
  unsigned workers = 0;

  std::unique_ptr<listener> sink = make_listener();
};

inline std::uintptr_t number_of(const volatile void* data) {
  return reinterpret_cast<std::uintptr_t>(data);
}

/// The observer's one state. The current actor must be actor::emulator.
observer_state& state();

/// A scope in the observer: it sets the actor to the emulator, and gives locked access to the
/// state.
class entry {
 public:
  const actor by = std::exchange(current_actor, actor::emulator);

  entry() : state_(state()) {
    if (locks_) state_.guard.lock();
  }
  entry(const entry&) = delete;
  entry& operator=(const entry&) = delete;
  ~entry() {
    if (locks_) state_.guard.unlock();
    current_actor = by;
  }

  observer_state* operator->() const { return &state_; }

  static inline constinit thread_local bool is_in_launch = false;

 private:
  observer_state& state_;
  bool locks_ = !is_in_launch;
};

}  // namespace gpukit_tools
