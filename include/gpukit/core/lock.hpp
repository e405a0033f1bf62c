/// \file
/// A mutex on POSIX threads; `<mutex>` would double the time that nvcc spends on the library.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/immovable.hpp>

#include <pthread.h>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A mutex for state that a forked child never uses. Other state needs a process_mutex.
struct mutex : immovable {
  pthread_mutex_t native = PTHREAD_MUTEX_INITIALIZER;
};

/// A mutex that its holder may lock again.
struct recursive_mutex : mutex {
  recursive_mutex() noexcept {
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&native, &kind);
    pthread_mutexattr_destroy(&kind);
  }
};

class lock : immovable {
 public:
  explicit lock(mutex& held) noexcept : held_(&held.native) { pthread_mutex_lock(held_); }
  /// Takes the mutex only if no other thread has it.
  enum attempt : unsigned char { if_free };
  lock(mutex& wanted, attempt /*tag*/) noexcept
      : held_(pthread_mutex_trylock(&wanted.native) == 0 ? &wanted.native : nullptr) {}

  ~lock() {
    if (acquired()) pthread_mutex_unlock(held_);
  }

  [[nodiscard]] bool acquired() const { return held_ != nullptr; }

  /// Sleeps on `condition`, without the mutex, until `done()`.
  template <class Done>
  void wait(pthread_cond_t& condition, Done done) {
    while (!done()) pthread_cond_wait(&condition, held_);
  }

 private:
  pthread_mutex_t* held_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
