/// \file
/// State that lasts as long as the process, and that a forked child can go on using.
///
/// A child has only the thread that forked. Whatever another thread had locked would stay locked,
/// and that includes the hidden lock of a function's `static` while its constructor runs.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/immovable.hpp>
#include <gpukit/core/lock.hpp>

#include <pthread.h>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Counts the forks that led to this process.
GPUKIT_SHARED_STATE inline constinit unsigned fork_depth = 0;

/// A mutex that `fork` waits for, so that a child finds it free and its data whole. Once locked, it
/// must never be destroyed. The user's code must not run under it.
class process_mutex : immovable {
 public:
  /// Lets a `lock` take it. The first use adds it to the list of mutexes that `fork` locks.
  operator mutex&() noexcept {
    if (!__atomic_load_n(&is_listed_, __ATOMIC_ACQUIRE)) join_list();
    return own_;
  }

  /// Only the first call counts: a second set of handlers would wait for the first set's locks.
  static bool register_fork_handlers() noexcept {
    if (__atomic_exchange_n(&all().has_handlers, true, __ATOMIC_RELAXED)) return true;
    const auto in_parent = [] { unlock_up_to(nullptr); };
    const auto in_child = [] {
      ++fork_depth;
      unlock_up_to(nullptr);
    };
    return pthread_atfork(lock_all, in_parent, in_child) == 0;
  }

 private:
  struct list {
    mutex guard;
    process_mutex* first = nullptr;
    bool has_handlers = false;
  };

  GPUKIT_SHARED_STATE static list& all() noexcept {
    static constinit list instance;
    return instance;
  }

  [[gnu::noinline]] void join_list() noexcept {
    const lock held(all().guard);
    if (is_listed_) return;
    next_ = all().first;
    all().first = this;
    __atomic_store_n(&is_listed_, true, __ATOMIC_RELEASE);
  }

  /// Locks every listed mutex. Threads nest them in an unknown order, so to avoid deadlock this
  /// waits for a busy one only after it has unlocked the others.
  static void lock_all() noexcept {
    for (;;) {
      pthread_mutex_lock(&all().guard.native);
      process_mutex* busy = all().first;
      while (busy != nullptr && pthread_mutex_trylock(&busy->own_.native) == 0) busy = busy->next_;
      if (busy == nullptr) return;
      unlock_up_to(busy);
      const lock waited(busy->own_);
    }
  }

  static void unlock_up_to(const process_mutex* end) noexcept {
    for (process_mutex* held = all().first; held != end; held = held->next_) {
      pthread_mutex_unlock(&held->own_.native);
    }
    pthread_mutex_unlock(&all().guard.native);
  }

  mutex own_;
  process_mutex* next_ = nullptr;
  bool is_listed_ = false;
};

/// Set at start-up, since registering on first use could itself race with a fork.
inline const bool has_fork_handlers = process_mutex::register_fork_handlers();

/// Puts `fresh` in `slot` if that still holds `seen`, or else deletes it. Returns the one in use.
template <class State>
State& publish_state(State*& slot, State* seen, State* fresh) {
  if (__atomic_compare_exchange_n(&slot, &seen, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    return *fresh;
  }
  delete fresh;
  return *seen;
}

/// The `State` in `slot`, made on first use. A forked child keeps it. It is never destroyed, so
/// that calls work during exit.
template <class State>
State& lasting_state(State*& slot) {
  State* const seen = __atomic_load_n(&slot, __ATOMIC_ACQUIRE);
  return seen != nullptr ? *seen : publish_state(slot, seen, new State);
}

/// The `State` in `slot`, made on first use and again in a forked child. It is never destroyed,
/// because threads may sleep on it until the process ends.
template <class State>
State& state_of_this_process(State*& slot) {
  State* const seen = __atomic_load_n(&slot, __ATOMIC_ACQUIRE);
  if (seen != nullptr && seen->made_at_fork_depth == fork_depth) return *seen;
  auto* const fresh = new State;
  fresh->made_at_fork_depth = fork_depth;
  fresh->inherited = seen;
  return publish_state(slot, seen, fresh);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
