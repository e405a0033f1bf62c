/// \file
/// The kernels of a selection: one takes a sample, and one passes over the array, counts what lies
/// before a bracket and keeps what lies inside it.
///
/// Equal elements are ordered by their indices, so a bracket is narrow whatever the data.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/operators.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/libraries/sort/order.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::sorting {

/// Elements, with the flat index of each.
template <class T>
struct indexed_values {
  T* values = nullptr;
  std::size_t* indices = nullptr;
  std::size_t size = 0;
};

/// One index from each of `count` even stretches of an array, so that they rise. Within a stretch
/// it is scrambled, so that no period in the data can bias the sample.
GPUKIT_FN inline std::size_t sampled_index(std::size_t number, std::size_t count,
                                           std::size_t size) {
  if (count == size) return number;
  const std::size_t first = number * size / count;
  std::uint64_t bits = (number + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
  return first + (bits >> 24) % ((number + 1) * size / count - first);
}

template <class Reader>
struct take_sample {
  Reader in;
  std::size_t size;
  indexed_values<typename Reader::value_type> sample;

  __device__ void operator()(std::size_t number) const {
    const std::size_t i = sampled_index(number, sample.size, size);
    sample.values[number] = in[i];
    sample.indices[number] = i;
  }
};

/// From the sorted sample's element `low` to before its element `high`. A `low` of 0 stands for the
/// array's first element, and a `high` of the sample's size for its end.
struct bracket {
  std::size_t low, high;
};

struct bracket_counts {
  std::uint64_t before, inside, nans;
};

inline constexpr unsigned bracket_threads = 256;

/// The packs of `N` elements that a thread takes. It has a bit for each element, in one word.
template <unsigned N>
inline constexpr unsigned bracket_packs = smaller(8U, 32 / N);

/// One end of a bracket, with its index as an offset from the calling thread's first element.
template <class T>
struct bracket_end {
  T value;
  unsigned offset;  ///< Equal elements at lower offsets go before it.

  __device__ GPUKIT_INLINE static bracket_end of(const indexed_values<T>& sample,
                                                 std::size_t number, std::size_t first) {
    const std::size_t index = larger(sample.indices[number], first);
    return {sample.values[number],
            static_cast<unsigned>(smaller<std::size_t>(index - first, UINT32_MAX))};
  }

  template <class Compare>
  __device__ GPUKIT_INLINE bool follows(const Compare& compare, const T& x,
                                        unsigned its_offset) const {
    const bool is_less = detail::precedes(compare, x, value);
    const bool is_greater = detail::precedes(compare, value, x);
    return its_offset < offset ? !is_greater : is_less;
  }
};

/// Counts the elements before and inside the bracket. It writes those inside to `kept`, in no
/// order, until that is full.
template <unsigned N, class Reader, class Compare>
__global__ void __launch_bounds__(bracket_threads)
    bracket_kernel(const Reader in, std::size_t size, bool is_packed, const Compare compare,
                   const indexed_values<typename Reader::value_type> sample, const bracket bounds,
                   const indexed_values<typename Reader::value_type> kept, bracket_counts* counts) {
  using value = typename Reader::value_type;
  constexpr unsigned packs = bracket_packs<N>;
  GPUKIT_SHARED_VARIABLE(block_counts, shared_array<unsigned, 2>);
  GPUKIT_SHARED_VARIABLE(block_start, shared_array<std::uint64_t, 1>);
  if (threadIdx.x < 2) block_counts[threadIdx.x] = 0;
  __syncthreads();

  const std::size_t first = (std::size_t{blockIdx.x} * packs * bracket_threads + threadIdx.x) * N;
  const auto offset_of = [](unsigned bit) { return bit / N * bracket_threads * N + bit % N; };
  const auto low = bracket_end<value>::of(sample, bounds.low, first);
  const auto high = bracket_end<value>::of(sample, smaller(bounds.high, sample.size - 1), first);
  // Each has a bit for each of the thread's elements.
  unsigned present = 0, before_low = 0, before_high = 0;
  bool has_nan = false;
  const auto take = [&](const value& x, unsigned bit) {
    present |= 1U << bit;
    if (low.follows(compare, x, offset_of(bit))) before_low |= 1U << bit;
    if (high.follows(compare, x, offset_of(bit))) before_high |= 1U << bit;
    if constexpr (real_number<value>) has_nan |= is_nan_key(x);
  };
  if (is_packed && first + offset_of(packs * N - 1) < size) {
    pack<value, N> values[packs];
    GPUKIT_UNROLL for (unsigned p = 0; p < packs; ++p)
      values[p] = in.template load<N>(first + offset_of(p * N));
    GPUKIT_UNROLL for (unsigned bit = 0; bit < packs * N; ++bit)
      take(values[bit / N][bit % N], bit);
  } else {
    GPUKIT_NO_UNROLL for (unsigned bit = 0; bit < packs * N && first + offset_of(bit) < size; ++bit)
      take(in[first + offset_of(bit)], bit);
  }
  if (bounds.low == 0) before_low = 0;
  const unsigned inside = (bounds.high == sample.size ? present : before_high) & ~before_low;

  // One atomic operation for each block on each count in global memory is few enough to be free.
  const auto own = static_cast<unsigned>(__popc(inside));
  std::size_t place = own == 0 ? 0 : atomic_add(block_counts.data(), own);
  const unsigned lane = threadIdx.x % warp_lanes;
  const unsigned before =
      fold_lanes(static_cast<unsigned>(__popc(before_low)), lane, warp_lanes, plus{});
  if (lane == 0) atomic_add(block_counts.data() + 1, before);
  if (has_nan && backend::observe(&counts->nans) == 0) atomic_add(&counts->nans, 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    block_start[0] = atomic_add(&counts->inside, block_counts[0]);
    atomic_add(&counts->before, block_counts[1]);
  }
  __syncthreads();
  place += block_start[0];
  for (unsigned bits = inside; bits != 0 && place < kept.size; bits &= bits - 1, ++place) {
    const std::size_t i =
        first + offset_of(static_cast<unsigned>(__ffs(static_cast<int>(bits)) - 1));
    kept.values[place] = in[i];
    kept.indices[place] = i;
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sorting
