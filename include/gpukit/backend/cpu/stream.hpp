/// \file
/// Streams and events of the virtual device. Work finishes before the call that queues it returns.
#pragma once

#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/handle_table.hpp>
#include <gpukit/backend/cpu/observer.hpp>
#include <gpukit/backend/cpu/status.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/process_state.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

using step_list = std::vector<std::function<void(source_location)>>;

/// The work of a graph that is being captured, from the stream that began it and any that have
/// waited for that one since. The order of queueing keeps every dependency.
struct capture {
  step_list steps;
  bool is_open = true;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend

/// \cond
// NOLINTBEGIN(readability-identifier-naming): these are CUDA's.
struct CUstream_st {
  gpukit::detail::stream_order order = gpukit::detail::stream_order::with_default;
  std::shared_ptr<gpukit::detail::backend::capture> joined;
};

struct CUevent_st {
  gpukit::detail::event_use use = gpukit::detail::event_use::timing;
  bool recorded = false;
  std::int64_t nanoseconds = 0;
  std::shared_ptr<gpukit::detail::backend::capture> recorded_in = nullptr;
};
// NOLINTEND(readability-identifier-naming)
/// \endcond

namespace gpukit::inline GPUKIT_ABI::detail::backend {

using stream_handle = cudaStream_t;
using event_handle = cudaEvent_t;

GPUKIT_SHARED_STATE inline handle_table<CUstream_st>& live_streams() {
  static handle_table<CUstream_st>* slot = nullptr;
  return lasting_state(slot);
}

GPUKIT_SHARED_STATE inline handle_table<CUevent_st>& live_events() {
  static handle_table<CUevent_st>* slot = nullptr;
  return lasting_state(slot);
}

/// One grid runs at a time, whatever its stream.
inline constexpr bool kernels_overlap = false;

inline stream_handle default_stream() noexcept { return nullptr; }

inline stream_handle create_stream(stream_order order, source_location /*caller*/) {
  return live_streams().create({order, nullptr});
}

inline void destroy_stream(stream_handle stream) noexcept { live_streams().destroy(stream); }

inline stream_order order_of(stream_handle stream, source_location /*caller*/) {
  return stream->order;
}

inline stream_handle shareable(stream_handle stream) noexcept { return stream; }

inline bool is_capturing(stream_handle stream) noexcept {
  return stream != nullptr && stream->joined != nullptr && stream->joined->is_open;
}

/// Runs `step(caller)` now, or keeps it if the stream is being captured.
template <class Step>
void submit(stream_handle stream, source_location caller, const Step& step) {
  if (is_capturing(stream)) {
    stream->joined->steps.emplace_back(step);
  } else {
    GPUKIT_OBSERVE(queued_work work(stream));
    step(caller);
  }
}

inline bool is_done([[maybe_unused]] stream_handle stream, source_location /*caller*/) {
  GPUKIT_OBSERVE(wait(stream));
  return true;
}

inline void wait(stream_handle stream, source_location caller) {
  if (is_capturing(stream)) {
    throw cuda_error("a captured stream cannot be waited for", cudaErrorStreamCaptureUnsupported,
                     caller);
  }
  GPUKIT_OBSERVE(wait(stream));
}

inline void wait_for_device(source_location caller) {
  current_device(caller);
  GPUKIT_OBSERVE(wait_for_device());
}

inline event_handle create_event(event_use use, source_location /*caller*/) {
  return live_events().create({use});
}

inline void destroy_event(event_handle event) noexcept { live_events().destroy(event); }

inline void record(event_handle event, [[maybe_unused]] stream_handle stream,
                   source_location /*caller*/) {
  GPUKIT_OBSERVE(record(event, stream));
  event->recorded = true;
  event->nanoseconds = nanoseconds_now();
}

inline void wait([[maybe_unused]] event_handle event, source_location /*caller*/) {
  GPUKIT_OBSERVE(wait(event));
}

inline bool is_done(event_handle event, source_location caller) {
  wait(event, caller);
  return true;
}

inline void order_after([[maybe_unused]] event_handle event, [[maybe_unused]] stream_handle stream,
                        source_location /*caller*/) {
  GPUKIT_OBSERVE(order_after(event, stream));
}

inline double milliseconds_between(event_handle start, event_handle stop,
                                   source_location /*caller*/) {
  return static_cast<double>(stop->nanoseconds - start->nanoseconds) / 1e6;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
