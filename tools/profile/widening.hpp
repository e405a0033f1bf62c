/// \file
/// Cuts and joins accesses into the instructions that nvcc would give them.
#pragma once

#include "requests.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace gpukit_tools {

inline constexpr std::size_t widest_access = 16;

/// The bytes that a GPU moves at a time for `made`: as many as the alignment of its type. Where
/// that is not known, it takes a struct for one of 4-byte members.
inline std::size_t piece_bytes(const access& made) {
  const std::size_t known = made.memory->alignment;
  const std::size_t most = std::size_t{1}
                           << std::countr_zero(made.bytes | made.address | widest_access);
  if (made.form == access_form::word) return most;
  if (made.form == access_form::range) return std::min(most, known != 0 ? known : 4);
  return known == 8 ? std::min(most, known) : most;
}

/// Joins requests to neighbouring bytes that are aligned as one in every lane.
class widener {
 public:
  explicit widener(std::vector<request>& all) : all_(all) {}

  /// A request with no place is a boundary for joins. An absorbed request is left with no lanes.
  void join_all() {
    for (unsigned bytes = 1; bytes < widest_access; bytes *= 2) {
      for (std::size_t i = 0; i < all_.size(); ++i) {
        const step& own = all_[i].first;
        const bool may_grow =
            is_shared(own.kind) ? own.alignment != 0 && bytes >= 4 : own.alignment > bytes;
        if (own.bytes == bytes && all_[i].lanes != 0 && may_grow) widen(i);
      }
    }
  }

 private:
  /// How many later requests a partner may be among.
  static constexpr std::size_t reach = 12;

  /// The distance from `a` to `b` if it is the same in all of their lanes, and otherwise 0.
  static std::intptr_t gap(const request& a, const request& b) {
    if (a.lanes != b.lanes) return 0;
    std::uintptr_t common = b.first.address - a.first.address;
    gpukit_cpu::for_each_lane(a.lanes, [&](unsigned lane) {
      if (b.addresses[lane] - a.addresses[lane] != common) common = 0;
    });
    return static_cast<std::intptr_t>(common);
  }

  static bool is_aligned(const request& one, std::size_t bytes) {
    std::uintptr_t all = 0;
    gpukit_cpu::for_each_lane(one.lanes, [&](unsigned lane) { all |= one.addresses[lane]; });
    return all % bytes == 0;
  }

  /// nvcc knows where a shared array lies, so it also joins its elements, if it can see that they
  /// are neighbours: in the turns of a loop, or at two places that are always that far apart.
  bool is_provable(const request& a, const request& b) {
    const frame_id from = a.first.place, to = b.first.place;
    if (a.first.alignment > a.first.bytes || from == to) return true;
    const auto [known, is_new] = is_fixed_.try_emplace({from, to}, true);
    const std::uintptr_t distance = b.first.address - a.first.address;
    for (std::size_t i = 0; is_new && i < all_.size(); ++i) {
      if (all_[i].first.place != from) continue;
      const std::size_t end = std::min(all_.size(), i + reach + 1);
      std::size_t k = i + 1;
      while (k < end && all_[k].first.place != to) ++k;
      if (k < end && all_[k].first.address - all_[i].first.address != distance)
        known->second = false;
    }
    return known->second;
  }

  void widen(std::size_t i) {
    request& own = all_[i];
    const std::intptr_t bytes = own.first.bytes;
    for (std::size_t k = i + 1; k < std::min(all_.size(), i + reach + 1); ++k) {
      request& other = all_[k];
      if (other.first.place == 0) return;
      if (other.first.kind != own.first.kind) {
        if (other.first.address == own.first.address) return;
        continue;
      }
      if (other.first.bytes != bytes || other.first.alignment == 0) continue;
      const std::intptr_t distance = gap(own, other);
      const request& lower = distance > 0 ? own : other;
      if ((distance != bytes && distance != -bytes) || !is_aligned(lower, 2 * own.first.bytes) ||
          !is_provable(own, other)) {
        continue;
      }
      own.addresses = lower.addresses;
      own.first.address = lower.first.address;
      own.first.bytes *= 2;
      other.lanes = 0;
      return;
    }
  }

  std::vector<request>& all_;
  std::map<std::pair<frame_id, frame_id>, bool> is_fixed_;
};

}  // namespace gpukit_tools
