/// \file
/// Makes a warp's requests from what its lanes did one after another.
///
/// Lanes make a request together if they are at one place in the code, and in the same turn of each
/// loop around it. The loops are learnt from the basic blocks that the lanes come back to.
#pragma once

#include "../observer/listener.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace gpukit_tools {

enum class traffic : std::uint8_t {
  global_load,
  global_store,
  shared_load,
  shared_store,
  global_atomic,
  shared_atomic,
};
inline constexpr std::size_t kinds_of_traffic = 6;

constexpr bool is_atomic(traffic kind) { return kind >= traffic::global_atomic; }
constexpr bool is_shared(traffic kind) {
  return kind == traffic::shared_load || kind == traffic::shared_store ||
         kind == traffic::shared_atomic;
}

/// One access of a lane, or with no `bytes`, the start of a basic block.
struct step {
  std::uintptr_t address;
  frame_id place;
  std::uint8_t bytes;
  traffic kind;
  std::uint8_t alignment;  ///< Of the type that it is part of. 0 if it must not be widened.
  std::uint8_t piece;      ///< Its number among those that one access was cut into.
};

struct request {
  step first{};  ///< The access of its lowest lane.
  std::uint32_t lanes = 0;
  std::array<std::uintptr_t, 32> addresses{};
};

class request_builder {
 public:
  /// Adds to `made` the requests of a warp whose lanes all began at one place.
  void build(std::span<const std::vector<step>> lanes, std::vector<request>& made) {
    for (const frame_id block : in_loops_) blocks_[block].loop = 0;
    in_loops_.clear();
    for (const std::vector<step>& lane : lanes) walk(lane, [](const step& /*access*/) {});
    numbers_.clear();
    keys_.clear();
    const std::size_t first = made.size();
    for (unsigned lane = 0; lane < lanes.size(); ++lane) {
      std::size_t next = 0;
      walk(lanes[lane], [&](const step& access) {
        for (std::uint64_t key = key_of(access);; ++key) {
          if (next == keys_.size() || keys_[next] != key) next = number_of(key, access, made);
          request& joined = made[first + next++];
          if ((joined.lanes >> lane & 1) != 0) continue;
          joined.lanes |= 1U << lane;
          joined.addresses[lane] = access.address;
          return;
        }
      });
    }
  }

 private:
  struct basic_block {
    frame_id loop = 0;        ///< The header of the innermost enclosing loop, other than itself.
    std::uint32_t depth = 0;  ///< Its place in `path_`, from 1.
    std::uint32_t turn = 0;   ///< How often the lane has come back to it.
  };

  static std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
  }

  std::size_t number_of(std::uint64_t key, const step& access, std::vector<request>& made) {
    const auto [known, is_new] = numbers_.try_emplace(key, keys_.size());
    if (is_new) {
      keys_.push_back(key);
      made.push_back({access});
    }
    return known->second;
  }

  template <class Visit>
  void walk(const std::vector<step>& lane, const Visit& visit) {
    for (const step& each : lane) each.bytes == 0 ? enter(each.place) : visit(each);
    for (const frame_id block : path_) blocks_[block].depth = blocks_[block].turn = 0;
    path_.clear();
  }

  /// The path has no block twice: coming back to one ends a turn of the loop that it begins.
  void enter(frame_id block) {
    if (block >= blocks_.size()) blocks_.resize(2 * std::size_t{block} + 1);
    basic_block& entered = blocks_[block];
    if (entered.depth == 0) {
      path_.push_back(block);
      entered.depth = static_cast<std::uint32_t>(path_.size());
      return;
    }
    ++entered.turn;
    for (; path_.size() > entered.depth; path_.pop_back()) {
      basic_block& inner = blocks_[path_.back()];
      const std::uint32_t known_depth = blocks_[inner.loop].depth;
      if (inner.loop == 0) in_loops_.push_back(path_.back());
      if (inner.loop == 0 || (known_depth != 0 && known_depth < entered.depth)) inner.loop = block;
      inner.depth = inner.turn = 0;
    }
  }

  [[nodiscard]] std::uint64_t key_of(const step& access) const {
    constexpr int deepest_loop = 12;
    std::uint64_t key =
        mixed(access.place, std::uint64_t{access.piece} << 40 | std::uint64_t{access.bytes} << 48 |
                                static_cast<std::uint64_t>(access.kind) << 56);
    frame_id block = path_.empty() ? 0 : path_.back();
    for (int depth = 0; block != 0 && depth < deepest_loop; ++depth, block = blocks_[block].loop) {
      if (blocks_[block].turn != 0)
        key = mixed(key, std::uint64_t{block} << 32 | blocks_[block].turn);
    }
    return key;
  }

  std::vector<basic_block> blocks_;
  std::vector<frame_id> path_, in_loops_;
  std::vector<std::uint64_t> keys_;  ///< Of this warp's requests, in order.
  std::unordered_map<std::uint64_t, std::size_t> numbers_;
};

}  // namespace gpukit_tools
