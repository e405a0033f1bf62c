/// \file
/// Notices when all of a grid's running blocks wait for something that none of them will do.
#pragma once

#include <gpukit/core/clock.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// The blocks that one multiprocessor of an H100 holds at once, if registers are no limit.
constexpr std::size_t blocks_in_multiprocessor(std::size_t threads, std::size_t shared_bytes) {
  constexpr std::size_t reserved_bytes = 1024;
  const std::size_t by_memory = std::size_t{228} * 1024 / (shared_bytes + reserved_bytes);
  return smaller(smaller<std::size_t>(32, 2048 / round_up(threads, 32)), by_memory);
}

constexpr std::size_t blocks_in_gpu(std::size_t threads, std::size_t shared_bytes) {
  return 132 * blocks_in_multiprocessor(threads, shared_bytes);
}

/// Counts *rounds* without progress. A round ends when every worker has found its block stalled.
/// The owner holds a lock around each call.
class deadlock_detector {
 public:
  [[nodiscard]] std::size_t workers() const { return workers_; }

  void join() {
    ++workers_;
    note_progress();
  }
  void leave() {
    --workers_;
    note_progress();
  }
  void note_progress() {
    begin_round();
    quiet_rounds_ = 0;
  }

  /// Records a worker's stall, and returns true if that ends a round. `counted_in` is the round in
  /// which the worker last stalled.
  bool note_stall(std::uint64_t& counted_in) {
    if (counted_in == round_) return false;
    counted_in = round_;
    if (++stalled_ < workers_) return false;
    begin_round();
    if (quiet_rounds_++ == 0) quiet_since_ = nanoseconds_now();
    return true;
  }

  /// True after five seconds without progress. Rounds count too, since a debugger may pause the
  /// process.
  [[nodiscard]] bool is_deadlocked() const {
    return quiet_rounds_ > 20 && nanoseconds_now() - quiet_since_ > 5'000'000'000;
  }

 private:
  void begin_round() {
    ++round_;
    stalled_ = 0;
  }

  std::size_t workers_ = 0;
  std::size_t stalled_ = 0;
  std::uint64_t round_ = 1;
  std::uint64_t quiet_rounds_ = 0;
  std::int64_t quiet_since_ = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
