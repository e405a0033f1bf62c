/// \file
/// Streams and events of the virtual device, on which work is done by the time it is queued.
#pragma once

#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>

#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

struct virtual_stream;
using stream_handle = virtual_stream*;

struct virtual_event {
  std::int64_t nanoseconds = 0;
};
using event_handle = virtual_event*;

inline stream_handle default_stream() noexcept { return nullptr; }

inline void wait(stream_handle /*stream*/, source_location /*caller*/) {}

inline void wait_for_device(source_location caller) { current_device(caller); }

inline event_handle create_event(source_location /*caller*/) { return new virtual_event; }

inline void destroy_event(event_handle event) noexcept { delete event; }

inline void record(event_handle event, stream_handle /*stream*/, source_location /*caller*/) {
  event->nanoseconds = nanoseconds_now();
}

inline double milliseconds_between(event_handle start, event_handle stop,
                                   source_location /*caller*/) {
  return static_cast<double>(stop->nanoseconds - start->nanoseconds) / 1e6;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
