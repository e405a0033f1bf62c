/// \file
/// The constants that shape the elementwise kernels.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/kernel/unaligned.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A block's share of an assignment: each of `Threads` threads moves one pack of `Length` elements.
template <unsigned Threads, unsigned Length>
struct assign_tile {
  static constexpr unsigned threads = Threads;
  static constexpr unsigned length = Length;
  static constexpr std::size_t elements = std::size_t{Threads} * Length;
};

/// `Widest` is the bytes of the largest element that is read or written. On an H100, 2^28 floats
/// move fastest with one short pack a thread: two cost 0.5% and four 1.5%. On the CPU back end a
/// thread costs more to start than such a pack does to move, so its pack is longer.
template <std::size_t Widest>
using assign_tile_for =
    assign_tile<512, (GPUKIT_CUDA == 0 && Widest <= 16 ? 16 : pack_length(Widest))>;

/// Below this many elements each gets a thread of its own, so that a costly callable still fills
/// the device: an H100 holds 270,336 threads.
inline constexpr std::size_t least_elements_to_share_threads = std::size_t{1} << 18;

/// The elements that a thread loads before it stores any, where packs cannot be used.
inline constexpr unsigned unpacked_batch = 4;

/// Whether unaligned operands get a kernel of their own. On an H100, floats that move one at a time
/// reach full bandwidth in a vector, but 0.63 of it in a block of a matrix.
constexpr bool worth_realigning(std::size_t widest, bool has_strides) {
  return is_narrow(widest) || (has_strides && widest <= 4);
}

inline constexpr unsigned realigning_threads = 128;

/// The ends of an unaligned row move an element at a time, so a shorter row gains nothing from
/// packs.
inline constexpr std::size_t least_packs_in_a_row = 4;

/// The kernel that permutes through shared memory. A tile of floats is 64 x 64.
inline constexpr unsigned tile_threads = 512;
inline constexpr unsigned tile_resident_blocks = 2;
inline constexpr std::size_t max_tiled_bytes = 16;

/// The elements of a tile that each thread moves.
template <class T>
inline constexpr unsigned tile_share = sizeof(T) <= 8 ? 8 : 4;

/// With more tiles a block than this, blocks drift apart in memory unless they take tiles from an
/// atomic counter. On an H100, the counter takes odd shapes from 0.65 of the speed of a copy to
/// 0.8.
inline constexpr std::size_t least_tiles_for_counter = 8;

/// What the end of a run costs where a tile is written, against one where it is read: a sector that
/// is written in part must wait in the cache for the rest.
inline constexpr double write_run_cost = 1.4;

/// Tiles are numbered along the input's contiguous axis first if it has at most this many. On an
/// H100, that gains up to a tenth with 20 or fewer, and loses as much with 29 or more.
inline constexpr std::size_t most_tiles_across = 24;

/// The kernel that assigns stencils.
inline constexpr unsigned layer_threads = 128;

/// With rows of this many packs, a block takes parts of several, which share their neighbours. On
/// an H100, shorter rows lose more by the threads past their ends.
inline constexpr std::size_t least_packs_to_tile = 128;

constexpr unsigned threads_along_row(unsigned length) { return length == 1 ? 64 : 32; }

/// A wider layer is cut into strips, so that the L2 cache still holds it when the next layers need
/// it as their neighbour.
inline constexpr std::size_t most_strip_bytes = std::size_t{3} << 19;

/// A smaller layer would leave most of a block idle.
inline constexpr std::size_t least_layer_size = 128;

inline constexpr unsigned most_cols_in_thread = 8;

/// The layers that a thread takes, `length` columns of each. All of their windows are in registers.
/// More save loads, but spread the accesses over more of the memory at once: on an H100, a 5-point
/// stencil is 5% slower with 4 than with 2.
constexpr unsigned layers_in_thread(std::size_t window_cells, unsigned length,
                                    std::size_t element_bytes) {
  const std::size_t pack_bytes = length * element_bytes;
  if (window_cells > 128) return 1;
  if (pack_bytes <= 8) return window_cells <= 32 ? 5 : 3;
  if (pack_bytes > 32) return window_cells <= 32 ? 2 : 1;
  return window_cells > 9 && window_cells <= 32 ? 4 : 2;
}

inline constexpr unsigned for_each_threads = 256;

}  // namespace gpukit::inline GPUKIT_ABI::detail
