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

/// The axis kernel's tile, for totals of `Bytes`. A thread loads `batch` rows at a time, and has
/// `each` in all. That is odd, which spreads the threads' runs over the banks of shared memory. On
/// an H100, 10 columns of floats scan at 0.77 of a copy with 33 rows a thread, and 0.68 with 17.
template <std::size_t Bytes>
struct axis_scan_tile {
  static constexpr unsigned batch = 44 / larger<std::size_t>(Bytes, 4) | 1;
  static constexpr unsigned each = Bytes <= 256 ? 3 * batch : 1;
  static constexpr unsigned threads = count_within(std::size_t{36} * 1024, (each * Bytes), 32, 256);
  static constexpr unsigned resident_blocks = Bytes <= 4 ? 6 : 1;
};

/// The columns in a tile of the axis kernel; an array with few rows gets more. On an H100, 16 or 64
/// cost a tenth.
inline constexpr unsigned scan_strip_width = 32;

}  // namespace gpukit::inline GPUKIT_ABI::detail
