/// \file
/// The wall time and the allocations of a piece of work.
#pragma once

#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/pool.hpp>
#include <gpukit/runtime/queue.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <iosfwd>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// What time() measured.
struct timing {
  double seconds = 0;               ///< Wall time, with the wait for the device.
  std::size_t allocations = 0;      ///< Device and managed allocations.
  std::size_t allocated_bytes = 0;  ///< The sum of their sizes.

  /// The wall time in milliseconds.
  [[nodiscard]] double milliseconds() const { return seconds * 1e3; }

  /// Prints, for instance, "1.250 ms, 1 allocation of 800 bytes".
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const timing& t) {
    char duration[64];
    std::snprintf(duration, sizeof duration, "%.3f ms, ", t.milliseconds());
    if (t.allocations == 0) return stream << duration << "no allocations";
    return stream << detail::text({duration, t.allocations,
                                   t.allocations == 1 ? " allocation of " : " allocations of ",
                                   detail::bytes_text(t.allocated_bytes)});
  }
};

/// Runs `f()` once, and measures it up to the end of the work that it queued on the current device.
///
/// Earlier work is waited for first, and is not counted. Allocations that other threads make on the
/// device meanwhile are counted. A kernel's first run includes loading it, so time a second run.
/// ```cpp
/// const gk::timing device = gk::time([&] { norm = gk::norm(big); });
/// ```
template <std::invocable F>
timing time(F&& f, source_location caller = source_location::current()) {
  GPUKIT_TRACE_AROUND("time");
  detail::wait_for_device(caller);
  const memory_usage before = memory_stats(caller);
  const std::int64_t start = detail::nanoseconds_now();
  static_cast<void>(std::forward<F>(f)());
  detail::wait_for_device(caller);
  const std::int64_t stop = detail::nanoseconds_now();
  const memory_usage after = memory_stats(caller);
  return {static_cast<double>(stop - start) / 1e9, after.allocations - before.allocations,
          after.allocated_bytes - before.allocated_bytes};
}

}  // namespace gpukit::inline GPUKIT_ABI
