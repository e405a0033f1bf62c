/// \file
/// CUDA's barriers, fences, shuffles and votes, for emulated threads.
#pragma once

#include <gpukit/backend/cpu/block_runner.hpp>
#include <gpukit/backend/cpu/warp.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

/// \cond
namespace gpukit::inline GPUKIT_ABI::detail::backend {

GPUKIT_INLINE block_runner& this_block() {
  if (running_block == nullptr) {
    refuse<launch_error>({}, {"device code was called on the host: start a kernel with launch()"});
  }
  return *running_block;
}

template <class T>
concept lane_value = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <lane_value T>
std::uint64_t to_lane_bits(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

/// A lane that takes no part yields garbage, as it may on a GPU.
inline std::uint64_t read_source(const lane_request* lanes, unsigned members, unsigned lane) {
  const unsigned source = lanes[lane].source;
  return (members >> source & 1U) != 0 ? lanes[source].value : 0xcdcdcdcdcdcdcdcd;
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
  return static_cast<unsigned>(this_block().meet({mask, combine, value}));
}

/// `pick(lane, first)` names the source lane, given the first lane of the caller's group of
/// `width`. Small integers are promoted, as CUDA's overloads promote them.
template <lane_value T, class Pick>
auto shuffle(unsigned mask, T value, int width, Pick pick) {
  block_runner& block = this_block();
  if (width < 1 || width > 32 || (width & (width - 1)) != 0) {
    block.fail(text({"a shuffle's width is ", width, ", but must be a power of two up to 32"}));
  }
  const unsigned lane = block.lane();
  const unsigned source = pick(lane, lane & ~static_cast<unsigned>(width - 1));
  auto result = +value;
  const std::uint64_t bits = block.meet({mask, read_source, to_lane_bits(result), source});
  std::memcpy(&result, &bits, sizeof result);
  return result;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend

// The site defaults to the caller's line, which tells one barrier from another.
#define GPUKIT_BARRIER_SITE const char *file = __builtin_FILE(), unsigned line = __builtin_LINE()

GPUKIT_INLINE void __syncthreads(GPUKIT_BARRIER_SITE) {
  gpukit::detail::backend::this_block().barrier({file, line}, false);
}

inline int __syncthreads_count(int predicate, GPUKIT_BARRIER_SITE) {
  return static_cast<int>(
      gpukit::detail::backend::this_block().barrier({file, line}, predicate != 0).votes);
}

inline int __syncthreads_or(int predicate, GPUKIT_BARRIER_SITE) {
  return __syncthreads_count(predicate, file, line) != 0 ? 1 : 0;
}

inline int __syncthreads_and(int predicate, GPUKIT_BARRIER_SITE) {
  return __syncthreads_count(predicate == 0 ? 1 : 0, file, line) == 0 ? 1 : 0;
}

#undef GPUKIT_BARRIER_SITE

inline void __syncwarp(unsigned mask = ~0U) {
  gpukit::detail::backend::meet(mask, gpukit::detail::backend::all_members, 0);
}

inline unsigned __activemask(unsigned line = __builtin_LINE()) {
  return gpukit::detail::backend::this_block().active_lanes(line);
}

inline void __threadfence_block() {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  gpukit::detail::backend::this_block().poll();
}

inline void __threadfence() {
  // ThreadSanitizer understands an exchange on a shared word, but not a fence.
  static unsigned order = 0;
  __atomic_fetch_add(&order, 1, __ATOMIC_SEQ_CST);
  __threadfence_block();
}

inline void __threadfence_system() { __threadfence(); }

inline void __nanosleep(unsigned /*nanoseconds*/) { gpukit::detail::backend::this_block().yield(); }

[[noreturn]] inline void __trap() {
  gpukit::detail::backend::this_block().fail("__trap was called");
}

template <gpukit::detail::backend::lane_value T>
auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return gpukit::detail::backend::shuffle(mask, value, width, [=](unsigned, unsigned first) {
    return first + static_cast<unsigned>(source & (width - 1));
  });
}

template <gpukit::detail::backend::lane_value T>
auto __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  return gpukit::detail::backend::shuffle(mask, value, width, [=](unsigned lane, unsigned first) {
    return lane >= first + distance % 32 ? lane - distance % 32 : lane;
  });
}

template <gpukit::detail::backend::lane_value T>
auto __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  return gpukit::detail::backend::shuffle(mask, value, width, [=](unsigned lane, unsigned first) {
    const unsigned source = lane + distance % 32;
    return source < first + static_cast<unsigned>(width) ? source : lane;
  });
}

template <gpukit::detail::backend::lane_value T>
auto __shfl_xor_sync(unsigned mask, T value, int flip, int width = warpSize) {
  return gpukit::detail::backend::shuffle(mask, value, width, [=](unsigned lane, unsigned first) {
    const unsigned source = lane ^ (static_cast<unsigned>(flip) % 32);
    return source < first + static_cast<unsigned>(width) ? source : lane;
  });
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  namespace cpu = gpukit::detail::backend;
  return cpu::meet(mask, cpu::lanes_voting_yes, predicate != 0 ? 1 : 0);
}

inline int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0 ? 1 : 0;
}

inline int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate == 0 ? 1 : 0) == 0 ? 1 : 0;
}

inline int __uni_sync(unsigned mask, int predicate) {
  namespace cpu = gpukit::detail::backend;
  return static_cast<int>(cpu::meet(mask, cpu::all_agree, predicate != 0 ? 1 : 0));
}

template <gpukit::detail::backend::lane_value T>
unsigned __match_any_sync(unsigned mask, T value) {
  namespace cpu = gpukit::detail::backend;
  return cpu::meet(mask, cpu::lanes_that_agree, cpu::to_lane_bits(value));
}

template <gpukit::detail::backend::lane_value T>
unsigned __match_all_sync(unsigned mask, T value, int* all_match) {
  namespace cpu = gpukit::detail::backend;
  *all_match = static_cast<int>(cpu::meet(mask, cpu::all_agree, cpu::to_lane_bits(value)));
  return *all_match != 0 ? mask : 0;
}
/// \endcond
