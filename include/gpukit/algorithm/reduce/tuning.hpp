/// \file
/// The constants that shape a reduction. They fix the order of a sum, and so its bits: they must
/// depend on the types alone, never on the device.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Each of `Threads` threads folds `Packs` packs of `Length` elements at a time.
template <unsigned Threads, unsigned Packs, unsigned Length, std::size_t MaxBlocks = 1>
struct reduce_tile {
  static constexpr unsigned threads = Threads;
  static constexpr unsigned packs = Packs;
  static constexpr unsigned length = Length;
  static constexpr unsigned step = Threads * Length;
  static constexpr unsigned elements = step * Packs;
  static constexpr std::size_t max_blocks = MaxBlocks;
};

inline constexpr std::size_t max_accumulator_bytes = 1024;

/// The room for the blocks' partial results.
inline constexpr std::size_t partials_bytes = std::size_t{64} * 1024;

/// How many things of `bytes` each fit in `budget`: a power of two from `least` to `most`.
constexpr unsigned count_within(std::size_t budget, std::size_t bytes, unsigned least,
                                unsigned most) {
  while (most > least && most * bytes > budget) most /= 2;
  return most;
}

/// `Widest` is the bytes of the largest element that is read.
template <std::size_t Widest, class Accumulator>
using reduce_tile_for =
    reduce_tile<count_within(std::size_t{32} * 1024, sizeof(Accumulator), 32, 512),
                count_within(64, pack_length(Widest) * Widest, 1, 4), pack_length(Widest),
                count_within(partials_bytes, sizeof(Accumulator), 1, 1024)>;

/// How the last block's one warp folds the partial results.
template <class Accumulator>
using partials_tile = reduce_tile<32, count_within(64, sizeof(Accumulator), 1, 16), 1>;

}  // namespace gpukit::inline GPUKIT_ABI::detail
