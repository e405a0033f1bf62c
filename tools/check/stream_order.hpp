/// \file
/// Which kernels and copies are known to have ended, for each stream and for the host.
///
/// Work here ends before its call returns, so this follows what a GPU would promise instead. All of
/// the host's threads count as one.
#pragma once

#include "findings.hpp"

#include <gpukit/backend/cpu/stream.hpp>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <iterator>
#include <map>

namespace gpukit_tools {

/// A reading of the checker's clock, which ticks at every event that can order accesses.
using moment = std::uint64_t;

/// A kernel, a copy or a fill.
struct operation {
  moment start = 0;
  cudaStream_t stream = nullptr;
  frame_id queued_at = 0;
  const char* kernel = nullptr;
};

class stream_order {
 public:
  /// For each stream, the start of its last operation that has ended.
  using progress = std::map<cudaStream_t, moment>;

  operation& begin(cudaStream_t stream, moment start, frame_id queued_at) {
    progress& own = catch_up(stream);
    own[stream] = start;
    return unfinished_.emplace_back(operation{start, stream, queued_at});
  }

  void record(cudaEvent_t event, cudaStream_t stream) { events_[event] = catch_up(stream); }
  void order_after(cudaEvent_t event, cudaStream_t stream) {
    join(catch_up(stream), events_[event]);
  }
  void wait(cudaStream_t stream) { wait_for(catch_up(stream)); }
  void wait_for_event(cudaEvent_t event) { wait_for(events_[event]); }
  void wait_for(const operation& one) { wait_for(progress{{one.stream, one.start}}); }

  void wait_for_device() {
    unfinished_.clear();
    streams_.clear();
    host_.clear();
  }

  [[nodiscard]] bool is_idle() const { return unfinished_.empty(); }
  [[nodiscard]] const progress& seen_by_host() const { return host_; }

  /// Updates and returns the work that the next operation on `stream` is ordered after.
  progress& catch_up(cudaStream_t stream) {
    lane& own = streams_[stream];
    if (stream != nullptr && gpukit::detail::backend::live_streams().has(stream))
      own.joins_default = stream->order == gpukit::detail::stream_order::with_default;
    join(own.seen, host_);
    for (const auto& [other, its] : streams_) {
      if ((stream == nullptr && its.joins_default) || (other == nullptr && own.joins_default))
        join(own.seen, its.seen);
    }
    return own.seen;
  }

  /// The operation that was running at `time`, or null if `seen` shows that it has ended.
  [[nodiscard]] const operation* unordered_at(moment time, const progress& seen) const {
    const auto after = std::ranges::upper_bound(unfinished_, time, {}, &operation::start);
    if (after == unfinished_.begin() || has_ended(*std::prev(after), seen)) return nullptr;
    return &*std::prev(after);
  }

  /// A time before which every operation has ended, according to `seen`. It is at most `now`, the
  /// start of the latest operation.
  [[nodiscard]] moment horizon(const progress& seen, moment now) const {
    for (const auto& [stream, its] : streams_) {
      const moment known = reached(seen, stream);
      if (reached(its.seen, stream) > known) now = std::min(now, known + 1);
    }
    return unfinished_.empty() ? now : std::max(now, unfinished_.front().start);
  }

 private:
  struct lane {
    progress seen;
    bool joins_default = false;
  };

  static moment reached(const progress& seen, cudaStream_t stream) {
    const auto known = seen.find(stream);
    return known == seen.end() ? 0 : known->second;
  }

  static bool has_ended(const operation& one, const progress& seen) {
    return reached(seen, one.stream) >= one.start;
  }

  static void join(progress& into, const progress& other) {
    for (const auto& [stream, start] : other) into[stream] = std::max(into[stream], start);
  }

  void wait_for(const progress& seen) {
    join(host_, seen);
    while (!unfinished_.empty() && has_ended(unfinished_.front(), host_)) unfinished_.pop_front();
    if (unfinished_.empty()) wait_for_device();
  }

  std::deque<operation> unfinished_;  ///< From the first that the host has not waited for.
  std::map<cudaStream_t, lane> streams_;
  std::map<cudaEvent_t, progress> events_;
  progress host_;
};

}  // namespace gpukit_tools
