/// \file
/// CUDA streams and events.
#pragma once

#include <gpukit/backend/cuda/status.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

using stream_handle = cudaStream_t;
using event_handle = cudaEvent_t;

/// Kernels on different streams can run at the same time.
inline constexpr bool kernels_overlap = true;

/// The legacy default stream, by name, because each translation unit chooses what stream 0 means.
inline stream_handle default_stream() noexcept { return cudaStreamLegacy; }

inline stream_handle create_stream(stream_order order, source_location caller) {
  stream_handle stream = nullptr;
  const unsigned flags = order == stream_order::with_default ? 0 : cudaStreamNonBlocking;
  check(cudaStreamCreateWithFlags(&stream, flags), caller);
  return stream;
}

/// Does not wait. The stream's queued work still runs.
inline void destroy_stream(stream_handle stream) noexcept { succeeded(cudaStreamDestroy(stream)); }

inline stream_order order_of(stream_handle stream, source_location caller) {
  unsigned flags = 0;
  check(cudaStreamGetFlags(stream, &flags), caller);
  return (flags & cudaStreamNonBlocking) != 0 ? stream_order::independent
                                              : stream_order::with_default;
}

/// A handle by which any thread can follow `stream`'s work. `cudaStreamPerThread` is not one, so
/// the default stream, which waits for it, stands in.
inline stream_handle shareable(stream_handle stream) noexcept {
  return stream == cudaStreamPerThread ? default_stream() : stream;
}

inline bool is_capturing(stream_handle stream) noexcept {
  cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
  return succeeded(cudaStreamIsCapturing(stream, &state)) && state != cudaStreamCaptureStatusNone;
}

inline bool finished(cudaError_t status, source_location caller) {
  if (status != cudaErrorNotReady) check(status, caller);
  return status == cudaSuccess;
}

inline bool is_done(stream_handle stream, source_location caller) {
  return finished(cudaStreamQuery(stream), caller);
}

inline void wait(stream_handle stream, source_location caller) {
  check(cudaStreamSynchronize(stream), caller);
}

inline void wait_for_device(source_location caller) { check(cudaDeviceSynchronize(), caller); }

inline event_handle create_event(event_use use, source_location caller) {
  event_handle event = nullptr;
  const unsigned flags = use == event_use::timing ? cudaEventDefault : cudaEventDisableTiming;
  check(cudaEventCreateWithFlags(&event, flags), caller);
  return event;
}

inline void destroy_event(event_handle event) noexcept { succeeded(cudaEventDestroy(event)); }

inline void record(event_handle event, stream_handle stream, source_location caller) {
  check(cudaEventRecord(event, stream), caller);
}

inline bool is_done(event_handle event, source_location caller) {
  return finished(cudaEventQuery(event), caller);
}

inline void wait(event_handle event, source_location caller) {
  check(cudaEventSynchronize(event), caller);
}

/// Makes `stream`'s later work follow what `event` last recorded. The host does not wait.
inline void order_after(event_handle event, stream_handle stream, source_location caller) {
  check(cudaStreamWaitEvent(stream, event), caller);
}

/// Waits for `stop`, and returns the time from `start` to it.
inline double milliseconds_between(event_handle start, event_handle stop, source_location caller) {
  float elapsed = 0;
  wait(stop, caller);
  check(cudaEventElapsedTime(&elapsed, start, stop), caller);
  return elapsed;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
