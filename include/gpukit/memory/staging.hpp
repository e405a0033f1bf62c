/// \file
/// Moves ordinary host memory to and from a device, through pinned slots on several threads.
///
/// The driver stages such memory on one core, at a fifth of what the link can carry.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/plain_vector.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/core/simulation.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/thread_team.hpp>
#include <gpukit/memory/staging_lane.hpp>
#include <gpukit/runtime/copy_account.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A lane is one thread with two pinned slots, and these hold 64 MiB in all. On an H100 host, 40 MB
/// come down in 1.7 ms on 12 lanes and 1.25 ms on 16.
inline constexpr unsigned max_lanes = 16;

/// Below this, waking threads costs more than they save.
inline constexpr std::size_t least_staged_bytes = std::size_t{2} << 20;

/// A lane takes about 1 ms to pin, and the driver 2 ms to upload this much. So the process gains a
/// lane each time it has uploaded this much.
inline constexpr std::size_t break_even_bytes_per_lane = std::size_t{12} << 20;

/// The bytes that `transfers` count towards new lanes. A download counts a quarter, since the
/// driver downloads about twice as fast as it uploads, which leaves far less to gain. Counted in
/// full, a first download of 40 MB took 7.2 ms on an H200 host, against the driver's 3.4.
inline std::size_t weighted_bytes(const plain_vector<host_transfer>& transfers) {
  std::size_t weighted = 0;
  for (const host_transfer& t : transfers) weighted += t.to_device ? t.bytes : t.bytes / 4;
  return weighted;
}

/// Staging starts once this many lanes have broken even. Fewer would not make up for starting
/// threads.
inline constexpr std::size_t least_justified_lanes = 3;

/// Cuts transfers into pieces, which lanes take in turn.
class staged_job : immovable {
 public:
  staged_job(const plain_vector<host_transfer>& transfers, std::size_t piece_bytes,
             staging_lane* lanes, int device, source_location caller)
      : transfers_(&transfers),
        piece_bytes_(piece_bytes),
        lanes_(lanes),
        device_(device),
        caller_(caller) {}

  [[gnu::cold]] void operator()(unsigned member) noexcept {
    staging_lane& lane = lanes_[member];
    try {
      backend::set_device(device_, caller_);
      if (!lane.open(device_, caller_)) {
        const lock held(guard_);
        pinning_failed_ = true;
        return;
      }
      for (;;) {
        lane.make_room(caller_);
        const host_transfer piece = take(piece_bytes_);
        if (piece.bytes == 0) break;
        lane.start(piece, caller_);
        if (static_cast<int>(member) == simulated.failing_staging_lane) {
          throw cuda_error("a simulated failure of a staging lane", cudaErrorUnknown, caller_);
        }
      }
      lane.make_room(caller_);
    } catch (...) {
      lane.abandon();
      const lock held(guard_);
      if (!failure_) failure_ = std::current_exception();
      next_ = transfers_->size();
    }
  }

  /// The next piece of at most `most` bytes; it has none once all are taken.
  host_transfer take(std::size_t most) {
    const lock held(guard_);
    for (; next_ < transfers_->size(); ++next_, offset_ = 0) {
      const host_transfer& whole = (*transfers_)[next_];
      if (offset_ == whole.bytes) continue;
      // The link is idle until the first upload is staged, so the first ones are short.
      const std::size_t ramp = round_up((std::size_t{64} << 10) + taken_ / 8, 4096);
      const std::size_t bytes =
          smaller(whole.to_device ? smaller(most, ramp) : most, whole.bytes - offset_);
      const host_transfer piece{whole.host + offset_, whole.device + offset_, bytes,
                                whole.to_device};
      taken_ += bytes;
      offset_ += piece.bytes;

      return piece;
    }
    return {};
  }

  [[nodiscard]] bool pinning_failed() const { return pinning_failed_; }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const plain_vector<host_transfer>* transfers_;
  std::size_t piece_bytes_;
  staging_lane* lanes_;
  int device_;
  source_location caller_;
  mutex guard_;
  std::size_t next_ = 0;
  std::size_t offset_ = 0;
  std::size_t taken_ = 0;
  bool pinning_failed_ = false;
  std::exception_ptr failure_;
};

/// The sum of weighted_bytes() over the large copies since the process began or pinning last
/// failed.
GPUKIT_SHARED_STATE inline constinit std::size_t weighted_bytes_copied = 0;

struct staging_area {
  mutex one_job_at_a_time;
  thread_team team;
  staging_lane lanes[max_lanes];
  std::size_t bytes_moved = 0;
  unsigned made_at_fork_depth = 0;
  staging_area* inherited = nullptr;  ///< The parent process's, kept reachable for leak checkers.

  /// Counts a job of `bytes`, and returns how many lanes it gets. `weighted` is its
  /// weighted_bytes(), and `justified` the number of lanes that the process's copies so far make
  /// worth pinning.
  unsigned lanes_for(std::size_t bytes, std::size_t weighted, std::size_t justified) {
    bytes_moved += bytes;
    std::size_t pinned = 0;
    while (pinned < max_lanes && lanes[pinned].has_memory()) ++pinned;
    // A job pins only as many new lanes as its own size justifies, but may always pin two.
    const std::size_t affordable =
        pinned + larger<std::size_t>(weighted / break_even_bytes_per_lane, 2);
    const std::size_t open =
        larger(pinned, justified < least_justified_lanes ? 0 : smaller(justified, affordable));
    if (open == 0) return 0;
    const auto useful = smaller<std::size_t>(divide_up(bytes, 512 << 10), max_lanes);
    return smaller(static_cast<unsigned>(smaller(open, useful)), usable_cores());
  }
};

/// Null until a copy is worth staging: building the area adds a fifth to a copy of 4 MB.
GPUKIT_SHARED_STATE inline constinit staging_area* staging_area_slot = nullptr;

inline staging_area& this_staging_area() { return state_of_this_process(staging_area_slot); }

inline void queue_transfer(const host_transfer& t, const queue& on, source_location caller) {
  backend::copy(t.to_device ? t.device : t.host, t.to_device ? t.host : t.device, t.bytes,
                on.stream, caller);
}

/// Adds `fresh` to `transfers`, joined with those that it overlaps on both sides, so that no byte
/// moves twice.
[[gnu::noinline]] inline void add_transfer(plain_vector<host_transfer>& transfers,
                                           host_transfer fresh) {
  const auto number = [](const char* address) { return reinterpret_cast<std::uintptr_t>(address); };
  transfers.erase_if([&](const host_transfer& t) {
    const std::uintptr_t begin = smaller(number(t.host), number(fresh.host));
    const std::uintptr_t end = larger(number(t.host) + t.bytes, number(fresh.host) + fresh.bytes);
    const bool is_parallel =
        number(t.host) - number(t.device) == number(fresh.host) - number(fresh.device);
    if (!is_parallel || end - begin >= t.bytes + fresh.bytes) return false;
    if (begin == number(t.host)) fresh = t;
    fresh.bytes = end - begin;
    return true;
  });
  transfers.push_back(fresh);
}

/// Whether transfers follow the work on their queue, or are known not to depend on it.
enum class transfer_order : std::uint8_t { after_queue, beside_queue };

/// False, with nothing moved, if the driver would do as well or another thread has the lanes.
[[gnu::cold]] inline bool try_staged(const plain_vector<host_transfer>& transfers,
                                     std::size_t bytes, const queue& on, transfer_order order,
                                     source_location caller) {
  const std::size_t weighted = weighted_bytes(transfers);
  const std::size_t justified =
      __atomic_add_fetch(&weighted_bytes_copied, weighted, __ATOMIC_RELAXED) /
      break_even_bytes_per_lane;
  if (justified < least_justified_lanes &&
      __atomic_load_n(&staging_area_slot, __ATOMIC_RELAXED) == nullptr)
    return false;
  if (order == transfer_order::after_queue) backend::wait(on.stream, caller);
  staging_area& area = this_staging_area();
  const lock held(area.one_job_at_a_time, lock::if_free);
  const unsigned lanes = held.acquired() ? area.lanes_for(bytes, weighted, justified) : 0;
  if (lanes < 2) return false;  // One lane is no faster than the driver.

  // With four pieces a lane, little time is lost while the first and the last are under way.
  const std::size_t even_share = round_up(bytes / (std::size_t{4} * lanes), 4096);
  const std::size_t piece_bytes =
      smaller(larger<std::size_t>(even_share, 256 << 10), staging_lane::slot_bytes);
  staged_job job(transfers, piece_bytes, area.lanes, on.device, caller);
  area.team.run(lanes, job);
  job.rethrow();
  if (job.pinning_failed()) {
    __atomic_store_n(&weighted_bytes_copied, 0, __ATOMIC_RELAXED);
    for (auto rest = job.take(SIZE_MAX); rest.bytes != 0; rest = job.take(SIZE_MAX)) {
      queue_transfer(rest, on, caller);
    }
    backend::wait(on.stream, caller);
  }
  return true;
}

/// Does all of `transfers`, none of which depends on another, before it returns. The device of `on`
/// is current, and no graph is being recorded on it.
[[gnu::noinline]] inline void run_transfers(const plain_vector<host_transfer>& transfers,
                                            const queue& on, transfer_order order,
                                            source_location caller) {
  std::size_t bytes = 0;
  for (const host_transfer& t : transfers) bytes += t.bytes;
  if (bytes == 0) return;
  const counted_copy counted(bytes, caller);
  if (bytes >= least_staged_bytes && try_staged(transfers, bytes, on, order, caller)) return;
  if (const host_transfer& only = transfers[0]; transfers.size() == 1 && !only.to_device) {
    backend::download(only.host, only.device, only.bytes, on.stream, caller);
    return;
  }
  for (const host_transfer& t : transfers) queue_transfer(t, on, caller);
  backend::wait(on.stream, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
