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

/// The elements of the calling thread: a pack of `N` from each of several rows of the block's
/// tile. Each has a bit, and the bits rise with the indices.
template <unsigned N>
struct bracket_share {
  static constexpr unsigned packs = smaller(8U, 32 / N), count = packs * N;
  static constexpr unsigned row = bracket_threads * N, tile = packs * row;

  std::size_t first;

  [[nodiscard]] __device__ GPUKIT_INLINE std::size_t index_of(unsigned bit) const {
    return first + (bit / N * row + bit % N);
  }

  /// The bits of the elements whose indices are below `index`.
  [[nodiscard]] __device__ GPUKIT_INLINE unsigned bits_below(std::size_t index) const {
    const auto offset =
        static_cast<unsigned>(smaller<std::size_t>(larger(index, first) - first, tile));
    return low_bits(offset / row * N + smaller(offset % row, N));
  }

  /// Calls `use(bits, where)` for the elements below `size`, all at once if they can be loaded in
  /// packs. `where(test)` gives those of `bits` whose elements pass the test.
  template <class Reader, class Use>
  __device__ GPUKIT_INLINE void read(const Reader& in, std::size_t size, bool is_packed,
                                     const Use& use) const {
    using value = typename Reader::value_type;
    if (!is_packed || index_of(count - 1) >= size) {
      GPUKIT_NO_UNROLL for (unsigned bit = 0; bit < count && index_of(bit) < size; ++bit) {
        const value x = in[index_of(bit)];
        use(1U << bit, [&](const auto& test) { return test(x) ? 1U << bit : 0U; });
      }
      return;
    }
    pack<value, N> values[packs];
    GPUKIT_UNROLL for (unsigned p = 0; p < packs; ++p)
      values[p] = in.template load<N>(index_of(p * N));
    use(low_bits(count), [&](const auto& test) {
      unsigned passed = 0;
      GPUKIT_UNROLL for (unsigned bit = 0; bit < count; ++bit) {
        if (test(values[bit / N][bit % N])) passed |= 1U << bit;
      }
      return passed;
    });
  }

  __device__ GPUKIT_INLINE static unsigned low_bits(unsigned number) {
    return static_cast<unsigned>((std::uint64_t{1} << number) - 1);
  }
};

/// One end of a bracket, as one thread sees it.
template <class T>
struct bracket_end {
  T value;
  unsigned winning_ties;  ///< The bits of the elements that go before it if they equal it.

  /// Those of `bits` whose elements go before this end; `where` is bracket_share::read's. Outside
  /// the tile that holds the end, that takes one comparison for each.
  template <class Compare, class Where>
  __device__ GPUKIT_INLINE unsigned preceding(const Compare& compare, unsigned bits,
                                              const Where& where) const {
    const unsigned winners = bits & winning_ties, losers = bits & ~winning_ties;
    unsigned found = 0;
    if (winners != 0)
      found |= winners & ~where([&](const T& x) { return detail::precedes(compare, value, x); });
    if (losers != 0)
      found |= losers & where([&](const T& x) { return detail::precedes(compare, x, value); });
    return found;
  }
};

/// Counts the elements before and inside the bracket. It writes those inside to `kept`, in no
/// order, until that is full. With `FindsNan`, it makes `counts->nans` positive if there is one.
template <unsigned N, bool FindsNan, class Reader, class Compare>
__global__ void __launch_bounds__(bracket_threads)
    bracket_kernel(const Reader in, std::size_t size, bool is_packed, const Compare compare,
                   const indexed_values<typename Reader::value_type> sample, const bracket bounds,
                   const indexed_values<typename Reader::value_type> kept, bracket_counts* counts) {
  using value = typename Reader::value_type;
  using share = bracket_share<N>;
  GPUKIT_SHARED_VARIABLE(block_counts, shared_array<unsigned, 2>);
  GPUKIT_SHARED_VARIABLE(block_start, shared_array<std::uint64_t, 1>);
  if (threadIdx.x < 2) block_counts[threadIdx.x] = 0;
  __syncthreads();

  const share own{std::size_t{blockIdx.x} * share::tile + threadIdx.x * N};
  const auto end_at = [&](std::size_t number) {
    return bracket_end<value>{sample.values[number], own.bits_below(sample.indices[number])};
  };
  const auto low = end_at(bounds.low), high = end_at(smaller(bounds.high, sample.size - 1));
  unsigned before_low = 0, before_high = 0;
  bool has_nan = false;
  own.read(in, size, is_packed, [&](unsigned bits, const auto& where) {
    if (bounds.low != 0) before_low |= low.preceding(compare, bits, where);
    before_high |= bounds.high == sample.size ? bits : high.preceding(compare, bits, where);
    if constexpr (FindsNan) has_nan |= where([](const value& x) { return is_nan_key(x); }) != 0;
  });
  const unsigned inside = before_high & ~before_low;

  // One atomic operation for each block on each count in global memory is few enough to be free.
  const auto keeps = static_cast<unsigned>(__popc(inside));
  std::size_t place = keeps == 0 ? 0 : atomic_add(block_counts.data(), keeps);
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
    const std::size_t i = own.index_of(static_cast<unsigned>(__ffs(static_cast<int>(bits)) - 1));
    kept.values[place] = in[i];
    kept.indices[place] = i;
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sorting
