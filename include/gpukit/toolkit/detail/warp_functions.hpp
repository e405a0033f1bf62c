/// \file
/// A warp's reductions, and the warp operations without a mask that came before CUDA 9.
#pragma once

#include <gpukit/backend/cpu/api/collectives.hpp>

#include <cstdint>

/// \cond
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and expressions.
#define GPUKIT_WARP_REDUCTION(name, T, merged)                                                   \
  inline T __reduce_##name##_sync(unsigned mask, T value) {                                      \
    const auto combine = [](const gpukit_cpu::lane_request* lanes, unsigned members, unsigned) { \
      auto a = static_cast<T>(lanes[__builtin_ctz(members)].value);                              \
      gpukit_cpu::for_each_lane(members & (members - 1), [&](unsigned lane) {                    \
        const auto b = static_cast<T>(lanes[lane].value);                                        \
        a = static_cast<T>(merged);                                                              \
      });                                                                                        \
      return static_cast<std::uint64_t>(a);                                                      \
    };                                                                                           \
    return static_cast<T>(gpukit_cpu::meet(mask, combine, static_cast<std::uint64_t>(value)));   \
  }
GPUKIT_WARP_REDUCTION(add, int, std::int64_t{a} + b)
GPUKIT_WARP_REDUCTION(min, int, b < a ? b : a)
GPUKIT_WARP_REDUCTION(max, int, a < b ? b : a)
GPUKIT_WARP_REDUCTION(add, unsigned, a + b)
GPUKIT_WARP_REDUCTION(min, unsigned, b < a ? b : a)
GPUKIT_WARP_REDUCTION(max, unsigned, a < b ? b : a)
GPUKIT_WARP_REDUCTION(and, unsigned, a& b)
GPUKIT_WARP_REDUCTION(or, unsigned, a | b)
GPUKIT_WARP_REDUCTION(xor, unsigned, a ^ b)
#undef GPUKIT_WARP_REDUCTION

#define GPUKIT_UNMASKED_SHUFFLE(name, Lane)                                               \
  template <class T>                                                                      \
  auto name(T value, Lane lane, int width = warpSize, unsigned line = __builtin_LINE()) { \
    return name##_sync(__activemask(line), value, lane, width);                           \
  }
#define GPUKIT_UNMASKED_VOTE(name)                                    \
  inline auto name(int predicate, unsigned line = __builtin_LINE()) { \
    return name##_sync(__activemask(line), predicate);                \
  }
GPUKIT_UNMASKED_SHUFFLE(__shfl, int)
GPUKIT_UNMASKED_SHUFFLE(__shfl_up, unsigned)
GPUKIT_UNMASKED_SHUFFLE(__shfl_down, unsigned)
GPUKIT_UNMASKED_SHUFFLE(__shfl_xor, int)
GPUKIT_UNMASKED_VOTE(__ballot)
GPUKIT_UNMASKED_VOTE(__any)
GPUKIT_UNMASKED_VOTE(__all)
#undef GPUKIT_UNMASKED_SHUFFLE
#undef GPUKIT_UNMASKED_VOTE
// NOLINTEND(bugprone-macro-parentheses)
/// \endcond
