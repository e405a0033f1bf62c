/// \file
/// The constants that shape a histogram or a scatter_add.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr unsigned scatter_threads = 512;

/// A block's room for its copies of the slots.
inline constexpr std::size_t scatter_shared_bytes = std::size_t{32} * 1024;

/// The most blocks for each multiprocessor: 2,048 threads, as many as an H100's holds.
inline constexpr unsigned scatter_resident_blocks = 4;

/// An input too small to fill the device gets enough blocks for this many packs a thread.
inline constexpr unsigned scatter_packs_a_thread = 4;

}  // namespace gpukit::inline GPUKIT_ABI::detail
