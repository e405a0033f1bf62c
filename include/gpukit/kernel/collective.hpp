/// \file
/// Reductions over a warp or a block, for any element type and operator.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

inline constexpr unsigned warp_lanes = 32;

__device__ GPUKIT_INLINE unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ GPUKIT_INLINE unsigned threads_in_block() {
  return blockDim.x * blockDim.y * blockDim.z;
}

__device__ GPUKIT_INLINE unsigned first_lanes(unsigned count) {
  return ~0U >> (warp_lanes - count);
}

/// A value as the 32-bit words that a shuffle or a mailbox carries.
template <class T>
struct as_words {
  static constexpr std::size_t count = divide_up(sizeof(T), 4);
  unsigned words[count] = {};

  as_words() = default;
  GPUKIT_FN explicit as_words(const T& value) {
    __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  }
  [[nodiscard]] GPUKIT_FN T value() const {
    uninitialized<T> whole;
    __builtin_memcpy(static_cast<void*>(&whole.value), words, sizeof(T));
    return whole.value;
  }
};

/// `value` from the lane that `shuffle(word)` reads.
template <class T, class Shuffle>
__device__ GPUKIT_INLINE T shuffled(const T& value, Shuffle shuffle) {
  as_words<T> parts(value);
  for (unsigned& word : parts.words) word = shuffle(word);
  return parts.value();
}

/// The `value` of lane `Lane`. All 32 lanes call it.
template <int Lane, class T>
__device__ GPUKIT_INLINE T from_lane(const T& value) {
  return shuffled(value, [](unsigned word) { return __shfl_sync(~0U, word, Lane); });
}

/// The `value` of the lane `distance` below, or the caller's own if there is none. All 32 lanes
/// call it.
template <class T>
__device__ GPUKIT_INLINE T from_lane_below(const T& value, unsigned distance) {
  return shuffled(value, [distance](unsigned word) { return __shfl_up_sync(~0U, word, distance); });
}

/// Room for `N` values in shared memory, where no constructor may run.
template <class T, std::size_t N>
struct shared_array {
  alignas(larger<std::size_t>(alignof(T), 16)) unsigned char bytes[N * sizeof(T)];

  __device__ T* data() { return reinterpret_cast<T*>(bytes); }
  __device__ T& operator[](std::size_t i) { return data()[i]; }
};

/// Folds the values of a warp's first `lanes` lanes in lane order, leaving the result in lane 0.
/// Exactly those lanes call it, so `op` needs no identity and sees no padding.
template <class T, class Op>
__device__ GPUKIT_INLINE T fold_lanes(T value, unsigned lane, unsigned lanes, const Op& op) {
  const unsigned mask = first_lanes(lanes);
  GPUKIT_UNROLL for (unsigned distance = 1; distance < warp_lanes; distance *= 2) {
    as_words<T> other(value);
    for (unsigned& word : other.words) word = __shfl_down_sync(mask, word, distance);
    if (lane % (2 * distance) == 0 && lane + distance < lanes) {
      value = static_cast<T>(op(value, other.value()));
    }
  }
  return value;
}

/// The lanes in the caller's warp: fewer than 32 in a block's last warp, if that is partial.
__device__ GPUKIT_INLINE unsigned lanes_in_warp() {
  return smaller(threads_in_block() - rank_in_block() / warp_lanes * warp_lanes, 32U);
}

}  // namespace detail

/// Combines `value` from every thread of the caller's warp, in thread order, with the associative
/// `op`, and gives all of them the result. Every thread of the warp must call it.
/// ```cpp
/// const float total = gk::warp_reduce(x[threadIdx.x], std::plus<>{});
/// ```
template <class T, class Op>
__device__ T warp_reduce(T value, Op op) {
  static_assert(detail::valid_element<T>());
  const unsigned lane = detail::rank_in_block() % detail::warp_lanes;
  const unsigned lanes = detail::lanes_in_warp();
  detail::as_words<T> total(detail::fold_lanes(value, lane, lanes, op));
  for (unsigned& word : total.words) word = __shfl_sync(detail::first_lanes(lanes), word, 0);
  detail::backend::require_whole_warp("warp_reduce");
  return total.value();
}

/// Combines `value` from every thread of the block, in thread order, with the associative `op`, and
/// gives all of them the result. Every thread of the block must call it. It holds its own barriers,
/// so it is safe twice in a row.
/// ```cpp
/// const int in_block = gk::block_reduce(own, std::plus<>{});
/// if (threadIdx.x == 0) gk::atomic_add(count, in_block);
/// ```
template <class T, class Op>
__device__ T block_reduce(T value, Op op) {
  static_assert(detail::valid_element<T>());
  using detail::warp_lanes;
  // The total has a slot of its own, so that a second call cannot overwrite it while it is read.
  GPUKIT_SHARED_VARIABLE(slots, detail::shared_array<T, warp_lanes + 1>);
  const unsigned rank = detail::rank_in_block();
  const unsigned warps = (detail::threads_in_block() + warp_lanes - 1) / warp_lanes;

  value = detail::fold_lanes(value, rank % warp_lanes, detail::lanes_in_warp(), op);
  if (rank % warp_lanes == 0) slots[rank / warp_lanes] = value;
  __syncthreads();
  detail::backend::require_whole_block("block_reduce");
  if (rank < warps) {
    value = detail::fold_lanes(slots[rank], rank, warps, op);
    if (rank == 0) slots[warp_lanes] = value;
  }
  __syncthreads();
  return slots[warp_lanes];
}

}  // namespace gpukit::inline GPUKIT_ABI
