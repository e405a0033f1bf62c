/// \file
/// The kernel that puts the first few of some thousands of elements in order.
///
/// A stable radix sort of them takes a launch for every byte. Here a warp counts the elements that
/// go before its own, and stops once there are too many, which for most warps is at once.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/libraries/sort/bracket_kernel.hpp>
#include <gpukit/libraries/sort/order.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail::sorting {

inline constexpr unsigned first_few_threads = 256;

/// A warp compares its element with one chunk at a time.
inline constexpr unsigned first_few_chunk = 256, first_few_chunks = 128;

/// The work grows with the product of the two sizes. The second limit is not tuned.
constexpr bool suits_first_few(std::size_t size, std::size_t wanted) {
  return size <= std::size_t{first_few_chunk} * first_few_chunks && wanted <= 1024;
}

/// Fills `first` with the elements of `all` that a sort by value, and then by index, puts first.
/// It needs a warp for each element of `all`.
template <class T, class Compare>
__global__ void __launch_bounds__(first_few_threads)
    first_few_kernel(const indexed_values<T> all, const Compare compare,
                     const indexed_values<T> first) {
  const unsigned lane = threadIdx.x % warp_lanes;
  const unsigned own = (blockIdx.x * first_few_threads + threadIdx.x) / warp_lanes;
  if (own >= all.size) return;
  const T value = all.values[own];
  const std::size_t index = all.indices[own];
  const auto goes_before = [&](const T& other, std::size_t its_index) {
    return detail::precedes(compare, other, value) ||
           (!detail::precedes(compare, value, other) && its_index < index);
  };
  unsigned rank = 0;
  for (unsigned round = 0; round < first_few_chunks && rank < first.size; ++round) {
    // An odd step visits every chunk. This one jumps about, so that sorted data stops early too.
    const unsigned start = round * 79 % first_few_chunks * first_few_chunk;
    if (start >= all.size) continue;
    // All of the loads start before any comparison, so that the warp waits for memory only once.
    constexpr unsigned each = first_few_chunk / warp_lanes;
    T others[each];
    std::size_t indices[each];
    GPUKIT_UNROLL for (unsigned k = 0; k < each; ++k) {
      const unsigned i = start + k * warp_lanes + lane;
      const unsigned place = i < all.size ? i : own;  // No element goes before itself.
      others[k] = all.values[place];
      indices[k] = all.indices[place];
    }
    unsigned found = 0;
    GPUKIT_UNROLL for (unsigned k = 0; k < each; ++k) {
      if (goes_before(others[k], indices[k])) ++found;
    }
    rank += __shfl_sync(~0U, fold_lanes(found, lane, warp_lanes, plus{}), 0);
  }
  if (lane != 0 || rank >= first.size) return;
  first.values[rank] = value;
  first.indices[rank] = index;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sorting
