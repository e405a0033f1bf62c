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

template <unsigned Length, class Total>
constexpr auto choose_scan_tile() {
  if constexpr (Length == 4 && sizeof(Total) == 4) {
    // On an H100, 2^28 floats scan at 2,510 GB/s with this, 2,420 with 256 threads of 8 packs, and
    // 2,030 if the compiler is left to take more registers.
    return scan_tile<128, 16, 4, 5>{};
  } else {
    constexpr std::size_t pack_bytes = Length * larger<std::size_t>(sizeof(Total), 4);
    return scan_tile<256, count_within(128, pack_bytes, 1, 8), Length,
                     (sizeof(Total) <= 8 ? 4 : 1)>{};
  }
}

template <std::size_t Widest, class Total>
using scan_tile_for = decltype(choose_scan_tile<scan_pack_length<Widest, Total>, Total>());

inline constexpr unsigned axis_scan_threads = 128;

#ifndef SB
#define SB 16
#endif
/// The loads that a thread of the axis kernel has in flight.
template <class T, class Total>
inline constexpr unsigned axis_scan_batch =
    count_within(64, larger(sizeof(T), sizeof(Total)), 1, SB);

/// Lines are cut into parts until there is work for this many warps.
#define scan_warps_wanted knob("SCAN_WARPS", 16384)

/// Parts cost a second reading of the input, so fewer than this are not worth having.
#define least_scan_parts knob("SCAN_PARTS", 12)

/// A warp takes at least this many steps.
inline constexpr std::size_t least_scan_steps = 16;

}  // namespace gpukit::inline GPUKIT_ABI::detail
