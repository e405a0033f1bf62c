/// \file
/// What device code asks of the emulator, and the loop in which the emulator runs it.
#pragma once

#include <gpukit/backend/cpu/api/linkage.hpp>
#include <gpukit/backend/cpu/api/observer.hpp>
#include <gpukit/backend/cpu/api/vector_types.hpp>

#include <cstdint>

/// \cond
// This namespace is outside `gpukit`, whose inline namespace only C++20 can name.
namespace gpukit_cpu {

/// A line of the user's source.
struct code_site {
  const char* file = "";
  unsigned line = 0;
};

/// A kernel with its arguments. `run` is an instance of run_threads().
struct thread_body {
  void (*run)(const void* closure) = nullptr;
  const void* closure = nullptr;
};

/// run_threads() increments `threadIdx.x` up to this bound without calling next_thread(). It is 0
/// once any thread of the block has waited.
GPUKIT_THREAD_STATE unsigned sweep_end = 0;

/// Ends the running thread. Returns once `threadIdx` names another thread for this fiber to run.
void next_thread();

/// Runs the thread that `threadIdx` names, and then others. The kernel can be inlined into this
/// loop. It does not return, since a processor mispredicts every return after a change of stack.
template <class Thread>
void run_threads(const void* closure) {
  const Thread& thread = *static_cast<const Thread*>(closure);
  for (;; next_thread()) {
    for (unsigned x = threadIdx.x;; threadIdx.x = x) {
      thread();
      if (++x >= sweep_end) break;
    }
#ifdef GPUKIT_ANY_SANITIZER
    return;  // A sanitizer must see each frame end.
#endif
  }
}

/// One lane's arguments to a warp operation.
struct lane_request {
  /// Computes the result for `lane` from the requests of the lanes in `members`.
  using combiner = std::uint64_t (*)(const lane_request* lanes, unsigned members, unsigned lane);

  unsigned mask = 0;
  combiner combine = nullptr;
  std::uint64_t value = 0;
  unsigned source = 0;
};

/// The combiner of `__syncwarp`, which alone among warp operations orders memory on a GPU.
inline std::uint64_t synchronise_lanes(const lane_request*, unsigned, unsigned) { return 0; }

/// Calls `visit` with each lane whose bit is set.
template <class Visit>
void for_each_lane(unsigned lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(__builtin_ctz(lanes)));
}

/// Waits for every thread of the block that has not returned.
void barrier(code_site site);

/// Waits at a block barrier, and returns the number of threads that voted `true`.
unsigned count_votes(code_site site, bool vote);

/// Waits for the lanes in `request.mask`, and gives this lane's result.
std::uint64_t meet(const lane_request& request);

/// The lanes of this warp that reach `line` together.
unsigned active_lanes(unsigned line);

/// The running thread's number in its block.
inline unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

/// Fails the grid because `width` is not a valid shuffle width.
[[noreturn]] void refuse_width(int width);
[[noreturn]] void trap();

/// Lets other threads run. A thread that passes the same `seen` twice in a row counts as spinning.
void take_turns(std::uint64_t seen);

/// How often a thread polls before it yields. Most small numbers divide it, so a spin-wait with
/// several polls in its loop always yields at the same one.
constexpr unsigned polls_in_turn = 240;
GPUKIT_THREAD_STATE unsigned polls_left = polls_in_turn;

/// Counts one poll. True on every `polls_in_turn`-th call, when the thread should yield.
__attribute__((no_sanitize("thread"))) inline bool ends_turn() {
  if (--polls_left != 0) return false;
  polls_left = polls_in_turn;
  return true;
}

/// Hashes an address and the value read from it, for take_turns().
inline std::uint64_t poll_hash(const volatile void* address, std::uint64_t value) {
  return reinterpret_cast<std::uintptr_t>(address) + value * 0x9e3779b97f4a7c15;
}

inline void poll(const volatile void* address, std::uint64_t value) {
  if (ends_turn()) take_turns(poll_hash(address, value));
}

long long nanoseconds();

template <class To, class From>
To same_bits(const From& value) {
  To result{};
  __builtin_memcpy(static_cast<void*>(&result), &value,
                   sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return result;
}

}  // namespace gpukit_cpu
/// \endcond
