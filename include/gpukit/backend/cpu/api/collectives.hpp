/// \file
/// CUDA's barriers, fences, shuffles and votes, for emulated threads.
#pragma once

#include <gpukit/backend/cpu/api/services.hpp>

#include <cstdint>
#include <type_traits>

/// \cond
// NOLINTBEGIN(modernize-type-traits): it is C++14.
namespace gpukit_cpu {

template <class T>
using if_lane_value = std::enable_if_t<std::is_arithmetic<T>::value && sizeof(T) <= 8, int>;

/// The value that a shuffle reads from an inactive lane. On a GPU it is undefined but usually 0,
/// which programs that the `gpukit` command runs may rely on.
inline std::uint64_t absent_value_for(__attribute__((unused)) unsigned lane) {
#ifdef GPUKIT_OBSERVED
  return observer::absent_value(lane);
#elif defined(GPUKIT_LINKED_RUNTIME)
  return 0;
#else
  return 0xcdcdcdcdcdcdcdcd;
#endif
}

inline std::uint64_t read_source(const lane_request* lanes, unsigned members, unsigned lane) {
  const unsigned source = lanes[lane].source;
  return (members >> source & 1U) != 0 ? lanes[source].value : absent_value_for(lane);
}

inline std::uint64_t lanes_with(std::uint64_t value, const lane_request* lanes, unsigned members) {
  unsigned found = 0;
  for_each_lane(members, [&](unsigned lane) {
    if (lanes[lane].value == value) found |= 1U << lane;
  });
  return found;
}

inline std::uint64_t lanes_voting_yes(const lane_request* lanes, unsigned members, unsigned) {
  return lanes_with(1, lanes, members);
}

inline std::uint64_t lanes_that_agree(const lane_request* lanes, unsigned members, unsigned lane) {
  return lanes_with(lanes[lane].value, lanes, members);
}

inline std::uint64_t all_agree(const lane_request* lanes, unsigned members, unsigned lane) {
  return lanes_that_agree(lanes, members, lane) == members ? 1 : 0;
}

inline std::uint64_t all_members(const lane_request*, unsigned members, unsigned) {
  return members;
}

inline unsigned meet(unsigned mask, lane_request::combiner combine, std::uint64_t value) {
  return static_cast<unsigned>(meet({mask, combine, value}));
}

/// `pick(lane, first)` names the source lane, given the first lane of the caller's group of
/// `width`. Small integers are promoted, as CUDA's overloads promote them.
template <class T, class Pick>
auto shuffle(unsigned mask, T value, int width, Pick pick) {
  if (width < 1 || width > 32 || (width & (width - 1)) != 0) refuse_width(width);
  const unsigned lane = thread_rank() % 32;
  const unsigned source = pick(lane, lane & ~static_cast<unsigned>(width - 1));
  return same_bits<decltype(+value)>(
      meet({mask, read_source, same_bits<std::uint64_t>(+value), source}));
}

}  // namespace gpukit_cpu

// The site defaults to the caller's line, which tells one barrier from another.
#define GPUKIT_BARRIER_SITE const char *file = __builtin_FILE(), unsigned line = __builtin_LINE()

__attribute__((always_inline)) inline void __syncthreads(GPUKIT_BARRIER_SITE) {
  gpukit_cpu::barrier({file, line});
}

inline int __syncthreads_count(int predicate, GPUKIT_BARRIER_SITE) {
  return static_cast<int>(gpukit_cpu::count_votes({file, line}, predicate != 0));
}

inline int __syncthreads_or(int predicate, GPUKIT_BARRIER_SITE) {
  return __syncthreads_count(predicate, file, line) != 0 ? 1 : 0;
}

inline int __syncthreads_and(int predicate, GPUKIT_BARRIER_SITE) {
  return __syncthreads_count(predicate == 0 ? 1 : 0, file, line) == 0 ? 1 : 0;
}

#undef GPUKIT_BARRIER_SITE

inline void __syncwarp(unsigned mask = ~0U) {
  gpukit_cpu::meet(mask, gpukit_cpu::synchronise_lanes, 0);
}

inline unsigned __activemask(unsigned line = __builtin_LINE()) {
  return gpukit_cpu::active_lanes(line);
}

inline void __threadfence_block() {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  GPUKIT_OBSERVE(fence(true));
  gpukit_cpu::poll(nullptr, 0);
}

inline void __threadfence() {
#ifdef GPUKIT_OBSERVED
  gpukit_cpu::observer::fence(false);
#else
  // ThreadSanitizer understands an exchange on a shared word, but not a fence.
  static unsigned order = 0;
  __atomic_fetch_add(&order, 1, __ATOMIC_SEQ_CST);
#endif
  __threadfence_block();
}

inline void __threadfence_system() { __threadfence(); }

inline void __nanosleep(unsigned /*nanoseconds*/) { gpukit_cpu::take_turns(0); }

[[noreturn]] inline void __trap() { gpukit_cpu::trap(); }

template <class T, gpukit_cpu::if_lane_value<T> = 0>
auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return gpukit_cpu::shuffle(mask, value, width, [=](unsigned, unsigned first) {
    return first + static_cast<unsigned>(source & (width - 1));
  });
}

template <class T, gpukit_cpu::if_lane_value<T> = 0>
auto __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  return gpukit_cpu::shuffle(mask, value, width, [=](unsigned lane, unsigned first) {
    return lane >= first + distance % 32 ? lane - distance % 32 : lane;
  });
}

template <class T, gpukit_cpu::if_lane_value<T> = 0>
auto __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  return gpukit_cpu::shuffle(mask, value, width, [=](unsigned lane, unsigned first) {
    const unsigned source = lane + distance % 32;
    return source < first + static_cast<unsigned>(width) ? source : lane;
  });
}

template <class T, gpukit_cpu::if_lane_value<T> = 0>
auto __shfl_xor_sync(unsigned mask, T value, int flip, int width = warpSize) {
  return gpukit_cpu::shuffle(mask, value, width, [=](unsigned lane, unsigned first) {
    const unsigned source = lane ^ (static_cast<unsigned>(flip) % 32);
    return source < first + static_cast<unsigned>(width) ? source : lane;
  });
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return gpukit_cpu::meet(mask, gpukit_cpu::lanes_voting_yes, predicate != 0 ? 1 : 0);
}

inline int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0 ? 1 : 0;
}

inline int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate == 0 ? 1 : 0) == 0 ? 1 : 0;
}

inline int __uni_sync(unsigned mask, int predicate) {
  return static_cast<int>(gpukit_cpu::meet(mask, gpukit_cpu::all_agree, predicate != 0 ? 1 : 0));
}

template <class T, gpukit_cpu::if_lane_value<T> = 0>
unsigned __match_any_sync(unsigned mask, T value) {
  return gpukit_cpu::meet(mask, gpukit_cpu::lanes_that_agree,
                          gpukit_cpu::same_bits<std::uint64_t>(value));
}

template <class T, gpukit_cpu::if_lane_value<T> = 0>
unsigned __match_all_sync(unsigned mask, T value, int* all_match) {
  *all_match = static_cast<int>(
      gpukit_cpu::meet(mask, gpukit_cpu::all_agree, gpukit_cpu::same_bits<std::uint64_t>(value)));
  return *all_match != 0 ? mask : 0;
}
// NOLINTEND(modernize-type-traits)
/// \endcond
