/// \file
/// Captures a stream's work as a CUDA graph, and replays it.
#pragma once

#include <gpukit/backend/cuda/status.hpp>
#include <gpukit/backend/cuda/stream.hpp>
#include <gpukit/core/config.hpp>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

using graph_handle = cudaGraphExec_t;

/// Captures in relaxed mode, so that this thread may still allocate and others are unaffected.
inline void begin_capture(stream_handle stream, source_location caller) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), caller);
}

inline graph_handle end_capture(stream_handle stream, source_location caller) {
  cudaGraph_t captured = nullptr;
  check(cudaStreamEndCapture(stream, &captured), caller);
  graph_handle runnable = nullptr;
  const cudaError_t status = cudaGraphInstantiate(&runnable, captured, 0);
  succeeded(cudaGraphDestroy(captured));
  check(status, caller);
  return runnable;
}

/// Ends the capture if there still is one, and drops what it holds.
inline void abandon_capture(stream_handle stream) noexcept {
  cudaGraph_t captured = nullptr;
  if (is_capturing(stream) && succeeded(cudaStreamEndCapture(stream, &captured))) {
    succeeded(cudaGraphDestroy(captured));
  }
}

inline void launch_graph(graph_handle graph, stream_handle stream, source_location caller) {
  check(cudaGraphLaunch(graph, stream), caller);
}

inline void destroy_graph(graph_handle graph) noexcept { succeeded(cudaGraphExecDestroy(graph)); }

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
