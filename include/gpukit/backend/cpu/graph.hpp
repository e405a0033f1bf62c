/// \file
/// Captures a virtual stream's work as a list of steps, and replays it.
#pragma once

#include <gpukit/backend/cpu/launch.hpp>
#include <gpukit/backend/cpu/stream.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>

#include <memory>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

using graph_handle = step_list*;

inline void begin_capture(stream_handle stream, source_location /*caller*/) {
  stream->joined = std::make_shared<capture>();
}

inline graph_handle end_capture(stream_handle stream, source_location /*caller*/) {
  const std::shared_ptr<capture> ended = std::exchange(stream->joined, nullptr);
  ended->is_open = false;
  return new step_list(std::move(ended->steps));
}

/// Ends the capture if there still is one, and drops what it holds.
inline void abandon_capture(stream_handle stream) noexcept {
  if (const std::shared_ptr<capture> ended = std::exchange(stream->joined, nullptr))
    *ended = {{}, false};
}

/// No other thread's kernel or graph comes between the steps. CUDA keeps the runs of one graph
/// apart too, which lets them share its temporaries.
inline void launch_graph(graph_handle graph, [[maybe_unused]] stream_handle stream,
                         source_location caller) {
  if (running_block != nullptr) refuse<launch_error>(caller, {"a kernel cannot run a graph"});
  const lock held(this_executor().turn);
  GPUKIT_OBSERVE(queued_work work(stream));
  for (const auto& step : *graph) step(caller);
}

inline void destroy_graph(graph_handle graph) noexcept { delete graph; }

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
