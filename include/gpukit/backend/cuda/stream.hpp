/// \file
/// CUDA streams and events.
#pragma once

#include <gpukit/backend/cuda/status.hpp>
#include <gpukit/core/config.hpp>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

using stream_handle = cudaStream_t;
using event_handle = cudaEvent_t;

/// Named outright, because each translation unit chooses what stream 0 means.
inline stream_handle default_stream() noexcept { return cudaStreamLegacy; }

inline void wait(stream_handle stream, source_location caller) {
  check(cudaStreamSynchronize(stream), caller);
}

inline void wait_for_device(source_location caller) { check(cudaDeviceSynchronize(), caller); }

inline event_handle create_event(source_location caller) {
  event_handle event = nullptr;
  check(cudaEventCreate(&event), caller);
  return event;
}

inline void destroy_event(event_handle event) noexcept { succeeded(cudaEventDestroy(event)); }

inline void record(event_handle event, stream_handle stream, source_location caller) {
  check(cudaEventRecord(event, stream), caller);
}

/// Waits for `stop`.
inline double milliseconds_between(event_handle start, event_handle stop, source_location caller) {
  float elapsed = 0;
  check(cudaEventSynchronize(stop), caller);
  check(cudaEventElapsedTime(&elapsed, start, stop), caller);
  return elapsed;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
