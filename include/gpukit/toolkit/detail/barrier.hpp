/// \file
/// `cuda::barrier`, with separate arrive and wait. libcu++'s own would spin without letting the
/// block's other threads run.
#pragma once

#include <gpukit/backend/cpu/api/services.hpp>
#include <gpukit/toolkit/detail/group_algorithms.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

/// \cond
// Where libcu++ is installed, a program may include it too, so these names must be its own.
#if __has_include(<cuda/atomic>)
#include <cuda/atomic>
#else
namespace cuda {
enum thread_scope : ::std::uint8_t {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread
};
namespace std {
using ::std::move;
}  // namespace std
}  // namespace cuda
#endif

#if __has_include(<cuda/__memory/aligned_size.h>)
#include <cuda/__memory/aligned_size.h>
#else
namespace cuda {
template <::std::size_t Alignment>
struct aligned_size_t {
  static constexpr ::std::size_t align = Alignment;
  ::std::size_t value;
  constexpr explicit aligned_size_t(::std::size_t bytes) : value(bytes) {}
  constexpr operator ::std::size_t() const { return value; }
};
}  // namespace cuda
#endif

namespace gpukit_cpu {

struct no_completion {
  void operator()() const {}
};

}  // namespace gpukit_cpu

namespace cuda {

template <thread_scope Scope, class Completion = gpukit_cpu::no_completion>
class barrier {
 public:
  using arrival_token = ::std::uint64_t;  ///< The number of a phase.

  barrier() = default;  // Trivial, for a `__shared__` one.
  barrier(::std::ptrdiff_t expected, Completion completion = Completion())
      : state_(static_cast<::std::uint32_t>(expected)),
        expected_(static_cast<::std::uint32_t>(expected)),
        completion_(::std::move(completion)) {}
  barrier(const barrier&) = delete;
  barrier& operator=(const barrier&) = delete;

  friend void init(barrier* place, ::std::ptrdiff_t expected) { new (place) barrier(expected); }
  friend void init(barrier* place, ::std::ptrdiff_t expected, Completion completion) {
    new (place) barrier(expected, ::std::move(completion));
  }

  static constexpr ::std::ptrdiff_t max() { return (1 << 20) - 1; }

  arrival_token arrive(::std::ptrdiff_t arrivals = 1) {
    const auto count = static_cast<::std::uint32_t>(arrivals);
    const ::std::uint64_t before = __atomic_fetch_sub(&state_, count, __ATOMIC_ACQ_REL);
    const arrival_token phase = before >> 32;
    if (static_cast<::std::uint32_t>(before) == count) {
      completion_();
      __atomic_fetch_add(&state_, (1ULL << 32) + __atomic_load_n(&expected_, __ATOMIC_RELAXED),
                         __ATOMIC_RELEASE);
    }
    return phase;
  }

  void wait(arrival_token&& phase) const { wait_parity(phase % 2 != 0); }

  /// Waits while the phase's number is odd, or else while it is even.
  void wait_parity(bool is_odd) const {
    for (;;) {
      const ::std::uint64_t state = __atomic_load_n(&state_, __ATOMIC_ACQUIRE);
      if (((state >> 32) % 2 != 0) != is_odd) return;
      gpukit_cpu::take_turns(gpukit_cpu::poll_hash(&state_, state));
    }
  }

  void arrive_and_wait() { wait(arrive()); }

  void arrive_and_drop() {
    __atomic_fetch_sub(&expected_, 1, __ATOMIC_RELAXED);
    arrive();
  }

 private:
  ::std::uint64_t state_;  ///< The phase in its high half, and the arrivals to come in its low one.
  ::std::uint32_t expected_;
  Completion completion_;
};

/// It copies at once, so the thread's next arrival publishes the bytes.
template <thread_scope Scope, class Completion>
void memcpy_async(void* to, const void* from, ::std::size_t bytes,
                  barrier<Scope, Completion>& /*done*/) {
  __builtin_memcpy(to, from, bytes);
}

template <class Group, thread_scope Scope, class Completion>
void memcpy_async(const Group& group, void* to, const void* from, ::std::size_t bytes,
                  barrier<Scope, Completion>& /*done*/) {
  cooperative_groups::memcpy_async(group, to, from, bytes);
}

}  // namespace cuda
/// \endcond
