/// \file
/// The constants that shape a scan.
#pragma once

#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Each warp scans one stretch of the tile: `Packs` rounds of a pack of `Length` a lane.
template <unsigned Threads, unsigned Packs, unsigned Length, unsigned ResidentBlocks>
struct scan_tile {
  static constexpr unsigned resident_blocks = ResidentBlocks;
  static constexpr unsigned threads = Threads;
  static constexpr unsigned packs = Packs;
  static constexpr unsigned length = Length;
  static constexpr unsigned warps = Threads / 32;
  static constexpr unsigned round = 32 * Length;
  static constexpr std::size_t elements = std::size_t{Threads} * Packs * Length;
};

template <std::size_t Widest, class Total>
inline constexpr unsigned scan_pack_length =
    pack_length(Widest) * sizeof(Total) <= 128 ? pack_length(Widest) : 1;

/// A thread holds 128 bytes of totals: the larger the tile, the fewer of them wait on one another.
template <std::size_t Widest, class Total>
using scan_tile_for = scan_tile<
    256,
    count_within(128, scan_pack_length<Widest, Total>* larger<std::size_t>(sizeof(Total), 4), 1, 8),
    scan_pack_length<Widest, Total>, (sizeof(Total) <= 8 ? 4 : 1)>;

/// From this many columns on, a thread each fills the device.
inline constexpr std::size_t least_columns_for_a_thread_each = 8192;

}  // namespace gpukit::inline GPUKIT_ABI::detail
