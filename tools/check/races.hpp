/// \file
/// Checks that conflicting accesses are ordered: between threads, between streams, and between the
/// host and the device.
#pragma once

#include "findings.hpp"
#include "history.hpp"
#include "roles.hpp"
#include "stream_order.hpp"
#include "thread_order.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

namespace gpukit_tools {

inline constexpr mistake race_in_block{"race",
                                       "put __syncthreads() between the two, or give each thread "
                                       "its own element; for a sum or a count, use an atomic"};
inline constexpr mistake race_between_blocks{
    "race",
    "blocks run in any order: use an atomic, a second array or a second kernel; to hand data over, "
    "call __threadfence() before setting the flag"};
inline constexpr mistake lanes_in_step{
    "lanes_in_step",
    "put __syncwarp() between a warp's reads and its writes, or use __shfl_down_sync()"};
inline constexpr mistake same_value{"same_value", "none is needed; one thread could do it alone",
                                    true};
inline constexpr mistake stream_race{
    "stream_race",
    "record an event on one stream and make the other wait for it, or use one stream"};
inline constexpr mistake missing_wait{
    "missing_wait",
    "call cudaDeviceSynchronize(), or wait for that stream, before the host uses the memory"};

class race_check {
 public:
  race_check(const moment& clock, stream_order& streams, thread_order& threads, findings& found)
      : clock_(clock), streams_(streams), threads_(threads), found_(found) {}

  roles usage;

  /// The accesses that follow are those of `started`.
  void begin(const operation& started) {
    operation_start_ = started.start;
    seen_ = streams_.catch_up(started.stream);
    horizon_ = streams_.horizon(seen_, started.start);
  }

  void check_thread(const access& made, history& past) {
    const unsigned rank = gpukit_cpu::thread_rank();
    const role as = usage.of(made, rank, threads_.block_start());
    if (as == role::flag_read || made.kind == access_kind::atomic_update)
      threads_.read_flag(rank, made.address);
    const bool is_shared = made.memory->where == space::shared;
    check(made, past, rank, as, is_shared ? threads_.block_start() : horizon_);
    if (as == role::flag_write) threads_.write_flag(rank, made.address);
  }

  /// Checks an access by a copy or a fill.
  void check_stream(const access& made, history& past) {
    check(made, past, 0, writes(made.kind) ? role::write : role::read, horizon_);
  }

  /// Checks a host access. It is not recorded, since all work queued later is ordered after it.
  void check_host(const access& made, history& past) {
    const auto [first, end] = past.cells_of(made.address - made.memory->start, made.bytes);
    for (std::size_t cell = first; cell < end; ++cell) {
      for (const record& earlier : {past.last_write[cell], past.early[cell], past.far[cell]}) {
        if (earlier.time == 0 || (!earlier.is_write() && !writes(made.kind))) continue;
        const operation* const other = streams_.unordered_at(earlier.time, streams_.seen_by_host());
        if (other == nullptr) continue;
        // Polling a flag that the device writes counts as waiting. So does a reported mistake, so
        // that it is reported only once.
        if (made.kind <= access_kind::write || (writes(made.kind) && !earlier.is_flag()))
          report(missing_wait, "the host uses memory that the device may still be using", made,
                 earlier, other);
        streams_.wait_for(*other);
      }
    }
  }

  /// Reports the pending write-write conflict, now that the second value can be compared with the
  /// first. Call it before memory changes again.
  void resolve_pending_write() {
    if (!pending_) return;
    const auto* const now = reinterpret_cast<const void*>(pending_->made.address);
    const bool is_same = std::memcmp(now, pending_->before, compared_bytes(pending_->made)) == 0;
    const uint3 running = std::exchange(threadIdx, pending_->thread);
    is_same ? report(same_value, "several threads store the same value here, which does no harm",
                     pending_->made, pending_->earlier)
            : report_race(pending_->made, pending_->earlier, pending_->apart);
    threadIdx = running;
    pending_.reset();
  }

  /// Whether a race turned out to be one of the idioms that `usage` knows.
  [[nodiscard]] bool is_idiom(const finding& race) const {
    if (race.kind.name != "race" && race.kind.name != lanes_in_step.name) return false;
    const auto is_excused = [&](const party& reader, const party& writer) {
      return (usage.reads_before_atomics.contains(reader.place) &&
              flag_writers_.contains(writer.place)) ||
             (usage.polls.contains(reader.place) && volatile_writers_.contains(writer.place));
    };
    return is_excused(race.parties[0], race.parties[1]) ||
           is_excused(race.parties[1], race.parties[0]);
  }

 private:
  /// A write that races with an earlier one, unless it stores the same value.
  struct pending_write {
    access made;
    record earlier;
    distance apart;
    uint3 thread;
    unsigned char before[64];
  };

  static std::size_t compared_bytes(const access& made) {
    return std::min(made.bytes, sizeof pending_write::before);
  }

  static bool conflict(role a, role b) {
    return a == role::write || b == role::write || (a == role::read && b == role::flag_write) ||
           (a == role::flag_write && b == role::read);
  }

  [[nodiscard]] distance distance_to(const record& earlier, const access& made, unsigned rank,
                                     moment horizon) const {
    if (earlier.time < horizon) return distance::ordered;
    if (earlier.time < operation_start_)
      return streams_.unordered_at(earlier.time, seen_) != nullptr ? distance::streams
                                                                   : distance::ordered;
    if (made.by != actor::kernel) return distance::ordered;
    if (earlier.is_flag() && threads_.has_seen_flag(rank, made.address, earlier.time))
      return distance::ordered;
    return threads_.to(rank, static_cast<unsigned>(earlier.rank), earlier.time, earlier.is_write());
  }

  void check(const access& made, history& past, unsigned rank, role as, moment horizon) {
    constexpr moment last_moment = (moment{1} << record::time_bits) - 1;
    const record own{clock_ & last_moment, rank & 1023U, sites_.of(made), as};
    const auto [first, end] = past.cells_of(made.address - made.memory->start, made.bytes);
    bool is_clean = true;
    for (std::size_t cell = first; cell < end; ++cell) {
      const auto compare = [&](const record& earlier) {
        const distance apart = distance_to(earlier, made, rank, horizon);
        if (apart != distance::ordered && is_clean && conflict(as, earlier.as))
          is_clean = !handle_conflict(made, as, earlier, apart);
        return apart;
      };
      compare(past.last_write[cell]);
      const distance to_early = past.has_others ? compare(past.early[cell]) : distance::ordered;
      const distance to_far = past.has_far ? compare(past.far[cell]) : distance::ordered;
      if (as != role::write) {
        keep(own, past, cell, to_early, to_far, horizon);
        continue;
      }
      past.last_write[cell] = own;
      if (past.has_others && past.early[cell].time != 0) past.early[cell] = {};
      if (past.has_far && past.far[cell].time != 0) past.far[cell] = {};
    }
  }

  /// Records `own` over an access that it makes redundant. Failing that, it replaces `far` if it
  /// has a new role or is farther from `early`.
  static void keep(const record& own, history& past, std::size_t cell, distance to_early,
                   distance to_far, moment horizon) {
    const auto stands_for = [&](const record& other) {
      return other.as == own.as || other.as == role::flag_read;
    };
    past.has_others = true;
    record& early = past.early[cell];
    if (early.time < horizon || (to_early == distance::ordered && stands_for(early))) {
      early = own;
      return;
    }
    past.has_far = true;
    record& far = past.far[cell];
    const bool is_new_role = own.as != role::flag_read && own.as != early.as && own.as != far.as;
    if (far.time < horizon || is_new_role || (stands_for(far) && to_far <= to_early)) {
      far = own;
    } else if (to_early == distance::ordered && own.as != role::flag_read) {
      early = own;
    }
  }

  /// Reports a conflict, or defers one between two writes. False if it is not a mistake.
  bool handle_conflict(const access& made, role as, const record& earlier, distance apart) {
    if (apart == distance::streams) {
      report(stream_race, "two streams use the same memory with nothing to order them", made,
             earlier, streams_.unordered_at(earlier.time, seen_));
    } else if (as == role::write && earlier.as == role::write) {
      pending_ = pending_write{made, earlier, apart, threadIdx, {}};
      std::memcpy(pending_->before, reinterpret_cast<const void*>(made.address),
                  compared_bytes(made));
    } else if (as == role::write && earlier.as != role::read &&
               usage.was_last_atomic_on(made.address)) {
      return false;  // The last thread to increment a counter may reset it.
    } else {
      report_race(made, earlier, apart);
    }
    return true;
  }

  void report_race(const access& made, const record& earlier, distance apart) {
    const site_numbers::site other = sites_[earlier.site];
    bool is_volatile = false;
    for (const site_numbers::site side : {other, {made.place, made.kind}}) {
      if (side.kind >= access_kind::atomic_write) flag_writers_.insert(side.place);
      if (side.kind == access_kind::volatile_write) {
        volatile_writers_.insert(side.place);
        is_volatile = true;
      }
    }
    if (apart == distance::blocks) {
      report(race_between_blocks, "two blocks use the same memory with nothing to order them", made,
             earlier);
    } else if (apart == distance::lanes && is_volatile) {
      report(lanes_in_step, "this counts on a warp's lanes running in step, which they need not",
             made, earlier);
    } else {
      report(race_in_block, "two threads of a block use the same memory with nothing to order them",
             made, earlier);
    }
  }

  /// Reports two conflicting accesses. `earlier` belongs to `of`, or by default to this launch.
  void report(const mistake& kind, const char* sentence, const access& made, const record& earlier,
              const operation* of = nullptr) {
    const site_numbers::site site = sites_[earlier.site];
    const frame_id other = of != nullptr && of->kernel == nullptr ? of->queued_at : site.place;
    found_.add(kind, made.place, other, [&] {
      party before{verb_for(site.kind), other};
      if (of == nullptr) {
        before = found_.running_thread(verb_for(site.kind), other);
        before.thread = {coordinates(threads_.block_at(earlier.time), gridDim),
                         coordinates(earlier.rank, blockDim)};
      } else if (of->kernel != nullptr) {
        before = {verb_for(site.kind), other, of->kernel, of->queued_at};
      } else {
        before.action += " by this call";
      }
      return finding{kind,
                     sentence,
                     {found_.maker_of(made), before},
                     memory_place::of(made.memory, made.address)};
    });
  }

  const moment& clock_;
  stream_order& streams_;
  thread_order& threads_;
  findings& found_;
  site_numbers sites_;
  moment operation_start_ = 0;
  moment horizon_ = 0;  ///< Every earlier access is ordered before the running operation.
  stream_order::progress seen_;
  std::optional<pending_write> pending_;
  std::set<frame_id> flag_writers_, volatile_writers_;  ///< Places whose writes raced.
};

}  // namespace gpukit_tools
