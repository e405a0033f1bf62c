/// \file
/// Where the lanes of an emulated warp meet for a shuffle, a vote or `__syncwarp`.
#pragma once

#include <gpukit/backend/cpu/fiber.hpp>
#include <gpukit/backend/cpu/grid_launch.hpp>
#include <gpukit/backend/cpu/race_check.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

class warp {
 public:
  /// Starts with `lanes` lanes, of which the first `returned` have ended. Either may exceed 32.
  void reset(unsigned lanes, unsigned returned, race_check& races) {
    races_ = &races;
    present_ = first_lanes(lanes);
    live_ = present_ & ~first_lanes(returned);
    waiting_ = asking_ = stepping_ = 0;
  }

  /// Parks `thread`. If it is the last that its mask waits for, all of them go to `ready`.
  void meet(fiber& thread, const lane_request& request, fiber_queue& ready) {
    const unsigned lane = park(thread, request);
    waiting_ |= 1U << lane;
    release_if_complete(lane, ready);
  }

  /// A lane that has returned is no longer waited for, as on a GPU.
  void leave(unsigned lane, fiber_queue& ready) {
    live_ &= ~(1U << lane);
    for_each_lane(waiting_, [&](unsigned other) { release_if_complete(other, ready); });
  }

  /// Parks `thread` until nothing else can run, to learn which lanes reach the same `line`.
  void ask_who_is_active(fiber& thread, unsigned line) {
    asking_ |= 1U << park(thread, {.source = line});
  }

  /// Parks `thread` until nothing else can run, and no lane waits at an earlier `position`.
  void wait_to_step(fiber& thread, std::uint64_t position) {
    stepping_ |= 1U << park(thread, {.value = position});
  }

  void step_all(fiber_queue& ready) {
    for_each_lane(stepping_, [&](unsigned lane) { ready.push(*parked_[lane]); });
    stepping_ = 0;
  }

  /// Called when no thread can run. Releases the lanes at the earliest position, and answers those
  /// waiting in `__activemask`.
  void converge(fiber_queue& ready) {
    std::uint64_t earliest = UINT64_MAX;
    for_each_lane(stepping_,
                  [&](unsigned lane) { earliest = smaller(earliest, requests_[lane].value); });
    for_each_lane(stepping_, [&](unsigned lane) {
      if (requests_[lane].value != earliest) return;
      ready.push(*parked_[lane]);
      stepping_ &= ~(1U << lane);
    });
    for_each_lane(asking_, [&](unsigned lane) {
      results_[lane] = 0;
      for_each_lane(asking_, [&](unsigned other) {
        if (requests_[other].source == requests_[lane].source) results_[lane] |= 1U << other;
      });
      ready.push(*parked_[lane]);
    });
    asking_ = 0;
  }

  [[nodiscard]] std::uint64_t result(unsigned lane) const { return results_[lane]; }
  [[nodiscard]] bool met_whole(unsigned lane) const { return (met_whole_ >> lane & 1U) != 0; }
  [[nodiscard]] unsigned live() const { return live_; }
  [[nodiscard]] unsigned waiting() const { return waiting_; }
  [[nodiscard]] unsigned mask_of(unsigned lane) const { return requests_[lane].mask; }

 private:
  static unsigned first_lanes(unsigned count) { return count >= 32 ? ~0U : (1U << count) - 1; }

  unsigned park(fiber& thread, const lane_request& request) {
    const unsigned lane = thread.rank % 32;
    requests_[lane] = request;
    parked_[lane] = &thread;
    return lane;
  }

  void release_if_complete(unsigned lane, fiber_queue& ready) {
    const lane_request& mine = requests_[lane];
    const unsigned members = mine.mask & live_;
    if ((waiting_ & members) != members) return;
    bool same_meeting = true;
    for_each_lane(members, [&](unsigned other) {
      const lane_request& theirs = requests_[other];
      if ((theirs.mask & live_) != members || theirs.combine != mine.combine) same_meeting = false;
    });
    if (!same_meeting) return;
    for_each_lane(members, [&](unsigned member) {
      results_[member] = mine.combine(requests_, members, member);
      ready.push(*parked_[member]);
    });
    races_->order_lanes(parked_[lane]->rank / 32, members);
    GPUKIT_OBSERVE(release_lanes(parked_[lane]->rank / 32, mine.mask,
                                 mine.combine == gpukit_cpu::synchronise_lanes));
    met_whole_ = (met_whole_ & ~members) | (members == present_ ? members : 0);
    waiting_ &= ~members;
  }

  race_check* races_ = nullptr;
  unsigned present_ = 0;
  unsigned met_whole_ = 0;  ///< The lanes whose last meeting had every lane of the warp.
  unsigned live_ = 0;
  unsigned waiting_ = 0;
  unsigned asking_ = 0;
  unsigned stepping_ = 0;
  lane_request requests_[32];
  std::uint64_t results_[32] = {};
  fiber* parked_[32] = {};
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
