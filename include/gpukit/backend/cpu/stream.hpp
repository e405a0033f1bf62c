/// \file
/// Streams and events of the virtual device, on which work is done by the time it is queued.
#pragma once

#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/handle_table.hpp>
#include <gpukit/backend/cpu/status.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/process_state.hpp>

#include <cstdint>
#include <functional>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

using step_list = std::vector<std::function<void(source_location)>>;

struct virtual_stream {
  stream_order order = stream_order::with_default;
  bool capturing = false;
  step_list captured;
};
using stream_handle = virtual_stream*;

struct virtual_event {
  event_use use = event_use::timing;
  bool recorded = false;
  std::int64_t nanoseconds = 0;
};
using event_handle = virtual_event*;

GPUKIT_SHARED_STATE inline handle_table<virtual_stream>& live_streams() {
  static handle_table<virtual_stream>* slot = nullptr;
  return lasting_state(slot);
}

GPUKIT_SHARED_STATE inline handle_table<virtual_event>& live_events() {
  static handle_table<virtual_event>* slot = nullptr;
  return lasting_state(slot);
}

/// One grid runs at a time, whatever its stream.
inline constexpr bool kernels_overlap = false;

inline stream_handle default_stream() noexcept { return nullptr; }

inline stream_handle create_stream(stream_order order, source_location /*caller*/) {
  return live_streams().create({order, false, {}});
}

inline void destroy_stream(stream_handle stream) noexcept { live_streams().destroy(stream); }

inline stream_order order_of(stream_handle stream, source_location /*caller*/) {
  return stream->order;
}

inline stream_handle shareable(stream_handle stream) noexcept { return stream; }

inline bool is_capturing(stream_handle stream) noexcept {
  return stream != nullptr && stream->capturing;
}

/// Runs `step(caller)` now, or keeps it if the stream is being captured.
template <class Step>
void submit(stream_handle stream, source_location caller, const Step& step) {
  if (is_capturing(stream)) {
    stream->captured.emplace_back(step);
  } else {
    step(caller);
  }
}

inline bool is_done(stream_handle /*stream*/, source_location /*caller*/) { return true; }

inline void wait(stream_handle stream, source_location caller) {
  if (is_capturing(stream)) {
    throw cuda_error("a captured stream cannot be waited for", cudaErrorStreamCaptureUnsupported,
                     caller);
  }
}

inline void wait_for_device(source_location caller) { current_device(caller); }

inline event_handle create_event(event_use use, source_location /*caller*/) {
  return live_events().create({use});
}

inline void destroy_event(event_handle event) noexcept { live_events().destroy(event); }

inline void record(event_handle event, stream_handle /*stream*/, source_location /*caller*/) {
  event->recorded = true;
  event->nanoseconds = nanoseconds_now();
}

inline bool is_done(event_handle /*event*/, source_location /*caller*/) { return true; }

inline void wait(event_handle /*event*/, source_location /*caller*/) {}

inline void order_after(event_handle /*event*/, stream_handle /*stream*/,
                        source_location /*caller*/) {}

inline double milliseconds_between(event_handle start, event_handle stop,
                                   source_location /*caller*/) {
  return static_cast<double>(stop->nanoseconds - start->nanoseconds) / 1e6;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend

/// \cond
// NOLINTBEGIN(readability-identifier-naming): these are CUDA's.
using cudaStream_t = gpukit::detail::backend::stream_handle;
using cudaEvent_t = gpukit::detail::backend::event_handle;
// NOLINTEND(readability-identifier-naming)
/// \endcond
