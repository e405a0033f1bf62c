/// \file
/// Where the lanes of an emulated warp meet for a shuffle, a vote or `__syncwarp`.
#pragma once

#include <gpukit/backend/cpu/fiber.hpp>
#include <gpukit/backend/cpu/race_check.hpp>
#include <gpukit/core/config.hpp>

#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// What one lane brings to a meeting.
struct lane_request {
  /// Works out the result for `lane` from what the lanes in `members` brought.
  using combiner = std::uint64_t (*)(const lane_request* lanes, unsigned members, unsigned lane);

  unsigned mask = 0;
  combiner combine = nullptr;
  std::uint64_t value = 0;
  unsigned source = 0;
};

/// Calls `visit` with each lane whose bit is set.
template <class Visit>
void for_each_lane(unsigned lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(__builtin_ctz(lanes)));
}

class warp {
 public:
  void reset(unsigned lanes, race_check& races) {
    races_ = &races;
    present_ = live_ = lanes >= 32 ? ~0U : (1U << lanes) - 1;
    waiting_ = 0;
    asking_ = 0;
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

  void answer_who_is_active(fiber_queue& ready) {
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
  [[nodiscard]] unsigned waiting() const { return waiting_; }
  [[nodiscard]] unsigned mask_of(unsigned lane) const { return requests_[lane].mask; }

 private:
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
    met_whole_ = (met_whole_ & ~members) | (members == present_ ? members : 0);
    waiting_ &= ~members;
  }

  race_check* races_ = nullptr;
  unsigned present_ = 0;
  unsigned met_whole_ = 0;  ///< The lanes whose last meeting had every lane of the warp.
  unsigned live_ = 0;
  unsigned waiting_ = 0;
  unsigned asking_ = 0;
  lane_request requests_[32];
  std::uint64_t results_[32] = {};
  fiber* parked_[32] = {};
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
