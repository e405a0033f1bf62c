/// \file
/// The constants that shape a reduction. They fix the order of a sum, and so its bits: they must
/// depend on the types alone, never on the device.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Each of `Threads` threads folds `Packs` packs of `Length` elements at a time.
template <unsigned Threads, unsigned Packs, unsigned Length>
struct reduce_tile {
  static constexpr unsigned threads = Threads;
  static constexpr unsigned packs = Packs;
  static constexpr unsigned length = Length;
  static constexpr unsigned step = Threads * Length;
  static constexpr unsigned elements = step * Packs;

  /// Where a thread's `k`th element lies, from its first.
  GPUKIT_FN static constexpr unsigned offset(unsigned k) { return k / Length * step + k % Length; }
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

/// `Widest` is the bytes of the largest element that is read. On an H100, 2^28 floats sum 0.7%
/// faster with 128 bytes in flight a thread than with 64; more than 32 elements cost registers.
/// A stencil has many loads in flight for one pack. A total of over 32 bytes leaves registers for
/// half as many threads and packs, with which a summary takes a fifth less time.
template <std::size_t Widest, class Accumulator, bool HasStencil = false,
          unsigned Cut = (sizeof(Accumulator) > 32 ? 2 : 1)>
using reduce_tile_for =
    reduce_tile<count_within(std::size_t{32} * 1024, sizeof(Accumulator), 32, 512 / Cut),
                count_within(128, pack_length(Widest) * larger<std::size_t>(Widest, 4), 1,
                             HasStencil ? 1 : 8 / Cut),
                pack_length(Widest)>;

template <class Accumulator>
inline constexpr std::size_t most_partials =
    count_within(partials_bytes, sizeof(Accumulator), 1, 4096);

/// The elements that each block folds, in whole tiles. Up to 256 blocks all run at once on an H100,
/// which sums 1e7 floats from the L2 cache in 11 us, against 15 us with 1,024 blocks. Far beyond
/// the cache, more blocks even out the finish: 4,096 beat both 2,048 and 16,384 on 1 GiB.
template <class Tile, class Accumulator>
constexpr std::size_t stretch_for(std::size_t size) {
  const std::size_t tiles = divide_up(size, Tile::elements);
  const std::size_t most = most_partials<Accumulator>;
  const std::size_t blocks = tiles <= 2048 ? smaller<std::size_t>(256, most) : most;
  return divide_up(tiles, blocks) * Tile::elements;
}

/// The last block folds more partial results than this with all of its threads. On an H100, one
/// warp needs about 1 us for each 1,000.
inline constexpr unsigned max_partials_for_a_warp = 512;

/// How `Threads` threads fold partial results.
template <unsigned Threads, class Accumulator>
using partials_tile = reduce_tile<Threads, count_within(64, sizeof(Accumulator), 1, 16), 1>;

inline constexpr unsigned axis_threads = 256;

/// Long rows and columns are cut into parts until there is work for this many threads: twice what
/// an H100 holds.
inline constexpr std::size_t axis_threads_wanted = std::size_t{1} << 19;

/// The rows that a thread of the row-group kernel takes at once. On an H100, 10 columns of floats
/// times a vector reach 0.97 of a copy with 4, and 0.83 with 8, which overflow the L1 cache.
template <class T, class Total>
inline constexpr unsigned rows_in_group = count_within(32, larger(sizeof(T), sizeof(Total)), 1, 4);

/// 2^this lanes share a row in the row-group kernel. Fewer than 8 read only part of a sector at a
/// time and leave the rest in the L1 cache, so they get fewer columns each.
constexpr unsigned group_lane_bits(std::size_t cols) {
  unsigned bits = 0;
  while (bits < 5 && std::size_t{bits < 3 ? 4U : 8U} << bits <= cols) ++bits;
  return bits;
}

/// With fewer lanes in all, or longer rows, the row kernel keeps more of the device busy.
inline constexpr std::size_t least_threads_for_row_groups = std::size_t{1} << 20;
inline constexpr std::size_t most_cols_in_group = 4096;

/// Each of `Threads` threads of the tile kernel keeps `Each` totals.
template <unsigned Threads, unsigned Each, unsigned ResidentBlocks>
struct fold_tile {
  static constexpr unsigned threads = Threads;
  static constexpr unsigned each = Each;
  static constexpr unsigned elements = Threads * Each;
  static constexpr unsigned resident_blocks = ResidentBlocks;
};

/// A tile's totals take up to 16 KiB of shared memory, and half as much again for its passes. On an
/// H100, short rows of floats fold a fifth faster with 16 totals a thread than with 8.
template <class T, class Total, std::size_t Bytes = larger(sizeof(T), sizeof(Total))>
using fold_tile_for = fold_tile<count_within(std::size_t{16} * 1024, sizeof(Total), 16, 256),
                                count_within(64, Bytes, 1, 16), (Bytes <= 8 ? 4 : 1)>;

/// The tile kernel cuts its folds into parts until it has this many blocks: four times what an
/// H100 holds.
inline constexpr std::size_t fold_blocks_wanted = 2048;

/// A part of fewer tiles than this would spend too much on writing its partial totals.
inline constexpr std::size_t least_turns_in_part = 16;

/// A thread merges up to this many totals in one pass over a tile.
inline constexpr std::size_t most_merges_in_pass = 16;

/// A block merges its threads' column totals into this many rows at once, and then those in turn.
inline constexpr unsigned column_merge_rows = 16;

/// The packs of `N` that a thread of a per-row or per-column kernel has in flight.
template <class T, unsigned N>
inline constexpr unsigned axis_batch =
    count_within(128, N* larger<std::size_t>(sizeof(T), 2), 1, N == 1 ? 8 : 4);

}  // namespace gpukit::inline GPUKIT_ABI::detail
