/// \file
/// Host threads that start on first need, sleep between jobs, and never hold up exit or fork.
#pragma once

#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>

#include <pthread.h>
#include <sched.h>
#ifdef __APPLE__
#include <unistd.h>
#endif

#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The cores that the calling thread may run on, which a batch job may have cut to one.
inline unsigned usable_cores() noexcept {
#ifdef __APPLE__
  return static_cast<unsigned>(sysconf(_SC_NPROCESSORS_ONLN));
#else
  cpu_set_t allowed[16];  // Room for 16,384 cores.
  if (sched_getaffinity(0, sizeof allowed, allowed) != 0) return 1;
  return static_cast<unsigned>(CPU_COUNT_S(sizeof allowed, allowed));
#endif
}

/// Runs one job at a time, on the caller and on helper threads. Its owner serialises the jobs.
class thread_team : immovable {
 public:
  /// Calls `work(0)` here and `work(1)` to `work(members - 1)` on other threads, and returns when
  /// all that began have returned. A helper that cannot start, or wakes after `work(0)` is over, is
  /// left out: so `work` takes its items from a shared counter. It must not throw.
  template <class Work>
  void run(unsigned members, Work& work) {
    if (members > 1) {
      const lock held(mutex_);
      while (helpers_ + 1 < members && start_helper()) ++helpers_;
      call_ = [](void* job, unsigned member) { (*static_cast<Work*>(job))(member); };
      job_ = &work;
      members_ = members;
      joined_ = 1;
      __atomic_add_fetch(&jobs_, 1, __ATOMIC_RELAXED);
      pthread_cond_broadcast(&posted_);
    }
    work(0U);
    if (members > 1) {
      spin_until([this] { return __atomic_load_n(&busy_, __ATOMIC_RELAXED) == 0; });
      lock held(mutex_);
      members_ = 0;
      held.wait(finished_, [this] { return busy_ == 0; });
    }
  }

 private:
  /// Waking a thread takes tens of microseconds, so each side watches briefly before it sleeps.
  template <class Done>
  static void spin_until(Done done) {
    const std::int64_t deadline = nanoseconds_now() + 300'000;
    while (!done() && nanoseconds_now() < deadline) sched_yield();
  }

  bool start_helper() {
    pthread_t thread{};
    const auto main = [](void* team) -> void* { static_cast<thread_team*>(team)->serve(); };
    return pthread_create(&thread, nullptr, main, this) == 0 && pthread_detach(thread) == 0;
  }

  [[noreturn]] void serve() {
    for (;;) {
      unsigned member = 0;
      unsigned job = 0;
      {
        lock held(mutex_);
        held.wait(posted_, [this] { return joined_ < members_; });
        member = joined_++;
        job = jobs_;
        __atomic_add_fetch(&busy_, 1, __ATOMIC_RELAXED);
      }
      call_(job_, member);
      {
        const lock held(mutex_);
        if (__atomic_sub_fetch(&busy_, 1, __ATOMIC_RELAXED) == 0) pthread_cond_signal(&finished_);
      }
      spin_until([this, job] { return __atomic_load_n(&jobs_, __ATOMIC_RELAXED) != job; });
    }
  }

  mutex mutex_;
  pthread_cond_t posted_ = PTHREAD_COND_INITIALIZER;
  pthread_cond_t finished_ = PTHREAD_COND_INITIALIZER;
  void (*call_)(void*, unsigned) = nullptr;
  void* job_ = nullptr;
  unsigned helpers_ = 0;
  unsigned members_ = 0;
  unsigned joined_ = 0;
  unsigned busy_ = 0;
  unsigned jobs_ = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
