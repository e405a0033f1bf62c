/// \file
/// The constants that shape a search.
#pragma once

#include <gpukit/core/config.hpp>

namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr unsigned find_threads = 256;

/// The packs that a thread reads between two looks at whether a match is already known.
inline constexpr unsigned find_batch = 4;

/// The blocks for each multiprocessor: 2,048 threads, as many as an H100's holds. A larger grid
/// would run in waves, and its first wave would read far beyond an early match.
inline constexpr unsigned find_resident_blocks = 8;

}  // namespace gpukit::inline GPUKIT_ABI::detail
