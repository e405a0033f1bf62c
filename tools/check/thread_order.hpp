/// \file
/// Which accesses of one launch are ordered before the running thread.
///
/// Within a block, barriers and `__syncwarp` order them. Beyond that, a fence *covers* what is
/// ordered before its thread, and a later write of a flag *publishes* what was covered. A thread
/// that reads a flag learns of everything that was published up to that flag's last write. That is
/// more than a GPU promises, so no correct program is blamed, and it takes one number a thread.
#pragma once

#include "stream_order.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace gpukit_tools {

/// Whether an earlier access is ordered before the running thread, and if not, what separates them.
enum class distance : std::uint8_t { ordered, lanes, warps, blocks, streams };

class thread_order {
 public:
  explicit thread_order(moment& clock) : clock_(clock) {}

  void begin_launch() {
    settled_ = clock_;
    turns_ = {};
    published_.clear();
    flags_ = {};
  }

  void begin_block(unsigned slot) {
    while (blocks_.size() <= slot) blocks_.emplace_back();
    block& own = blocks_[slot];
    own.number = (std::uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    if (own.most_known != 0) own.known_by.fill(0);
    own.known = own.most_known = 0;
    own.has_published = false;
    own.covered.clear();
    resume_block(slot);
    own.start = own.barrier = clock_;
  }

  void resume_block(unsigned slot) {
    own_ = &blocks_[slot];
    turns_.push_back({++clock_, own_->number});
  }

  [[nodiscard]] moment block_start() const { return own_->start; }

  void barrier() {
    own_->barrier = ++clock_;
    own_->known = own_->most_known;
  }

  void grid_barrier() { settled_ = ++clock_; }

  void lanes_met(unsigned warp, unsigned lanes, bool orders_memory) {
    own_->met[warp].join(lanes, ++clock_);
    if (orders_memory) own_->synced[warp].join(lanes, clock_);
    if (own_->most_known == own_->known) return;
    moment* const known = &own_->known_by[warp * 32];
    moment most = 0;
    gpukit_cpu::for_each_lane(lanes, [&](unsigned lane) { most = std::max(most, known[lane]); });
    gpukit_cpu::for_each_lane(lanes, [&](unsigned lane) { known[lane] = most; });
  }

  void fence(unsigned rank, bool is_for_block) {
    const moment now = ++clock_;
    const auto cover = [&](unsigned whose, moment before) {
      own_->covered.push_back({whose + (is_for_block ? within_block : 0), rank, before, now});
    };
    cover(rank, now);
    if (own_->barrier > own_->start) cover(whole_block, own_->barrier);
    const unsigned first = rank / 32 * 32;
    for (unsigned other = first; other < first + 32; ++other) {
      const moment synced = own_->synced[rank / 32].of(rank, other);
      if (synced > own_->barrier && other != rank) cover(other, synced);
    }
    // A thread that spins on a fence must not use up the memory.
    if (own_->covered.size() > most_covered) publish_if([](const coverage&) { return true; });
  }

  void write_flag(unsigned rank, std::uintptr_t address) {
    if (!own_->covered.empty()) {
      publish_if(
          [&](const coverage& one) { return is_before(rank, one.fencer, one.fenced - 1, true); });
    }
    if (own_->has_published || known_by(rank) != 0) flags_[address] = ++clock_;
  }

  void read_flag(unsigned rank, std::uintptr_t address) {
    const moment written = last_release(address);
    if (written == 0) return;
    own_->known_by[rank] = std::max(own_->known_by[rank], written);
    own_->most_known = std::max(own_->most_known, written);
  }

  /// Whether thread `rank` has acquired the flag at `address` since it was accessed at `time`.
  [[nodiscard]] bool has_seen_flag(unsigned rank, std::uintptr_t address, moment time) const {
    return last_release(address) != 0 && time < known_by(rank);
  }

  /// The distance from thread `rank` of the running block to thread `other`'s access at `time`.
  [[nodiscard]] distance to(unsigned rank, unsigned other, moment time, bool was_write) const {
    if (time < settled_) return distance::ordered;
    if (time < own_->start && known_by(rank) <= time) return distance::blocks;
    const std::uint64_t its_block = block_at(time);
    const bool is_same_block = its_block == own_->number;
    if (is_same_block && is_before(rank, other, time, was_write)) return distance::ordered;
    if (const moment known = known_by(rank); known > time) {
      for (const unsigned whose : {other, whole_block}) {
        if (was_published(its_block, whose, time, known) ||
            (is_same_block && was_published(its_block, whose + within_block, time, known))) {
          return distance::ordered;
        }
      }
    }
    if (!is_same_block) return distance::blocks;
    return rank / 32 == other / 32 ? distance::lanes : distance::warps;
  }

  [[nodiscard]] std::uint64_t block_at(moment time) const {
    if (time >= turns_.back().start) return turns_.back().block;
    return std::prev(std::ranges::upper_bound(turns_, time, {}, &turn::start))->block;
  }

 private:
  static constexpr unsigned whole_block = 1024, within_block = 2048;
  static constexpr std::size_t most_covered = 100'000;

  /// A vector clock for each lane: when it last synchronised with each other lane. Times left by
  /// earlier blocks are harmless.
  class lane_clocks {
   public:
    void join(unsigned lanes, moment now) {
      if (lanes == ~0U) {
        whole_ = now;
        return;
      }
      if (parts_ == nullptr) parts_ = std::make_unique<std::array<row, 32>>();
      row joined{};
      gpukit_cpu::for_each_lane(lanes, [&](unsigned lane) {
        for (unsigned k = 0; k < 32; ++k) joined[k] = std::max(joined[k], (*parts_)[lane][k]);
        joined[lane] = now;
      });
      gpukit_cpu::for_each_lane(lanes, [&](unsigned lane) { (*parts_)[lane] = joined; });
    }

    [[nodiscard]] moment of(unsigned rank, unsigned other) const {
      return parts_ == nullptr ? whole_ : std::max(whole_, (*parts_)[rank % 32][other % 32]);
    }

   private:
    using row = std::array<moment, 32>;
    moment whole_ = 0;
    std::unique_ptr<std::array<row, 32>> parts_;
  };

  /// The accesses of thread `whose` before time `before`, covered by `fencer`'s fence at `fenced`.
  struct coverage {
    unsigned whose, fencer;
    moment before, fenced;
  };

  struct block {
    std::uint64_t number = 0;
    moment start = 0, barrier = 0;
    moment known = 0, most_known = 0;  ///< The last flag write seen by all threads, and by any.
    bool has_published = false;
    std::vector<coverage> covered;
    std::array<moment, 1024> known_by{};
    lane_clocks synced[32], met[32];  ///< By `__syncwarp`, and by any warp operation.
  };

  struct turn {
    moment start;
    std::uint64_t block;
  };

  [[nodiscard]] moment known_by(unsigned rank) const {
    return std::max(own_->known, own_->known_by[rank]);
  }

  [[nodiscard]] moment last_release(std::uintptr_t address) const {
    if (flags_.empty()) return 0;
    const auto flag = flags_.find(address);
    return flag == flags_.end() ? 0 : flag->second;
  }

  /// A shuffle orders no memory, but a read has its value by then.
  [[nodiscard]] bool is_before(unsigned rank, unsigned other, moment time, bool was_write) const {
    if (rank == other || time < own_->barrier) return true;
    return rank / 32 == other / 32 &&
           time < (was_write ? own_->synced : own_->met)[rank / 32].of(rank, other);
  }

  template <class Test>
  void publish_if(const Test& test) {
    std::erase_if(own_->covered, [&](const coverage& one) {
      if (!test(one)) return false;
      published_.try_emplace({own_->number, one.whose, one.before}, clock_ + 1);
      return own_->has_published = true;
    });
  }

  [[nodiscard]] bool was_published(std::uint64_t its_block, unsigned whose, moment time,
                                   moment known) const {
    const auto first = published_.upper_bound({its_block, whose, time});
    return first != published_.end() && std::get<0>(first->first) == its_block &&
           std::get<1>(first->first) == whose && first->second <= known;
  }

  moment& clock_;
  moment settled_ = 0;  ///< The launch's start, or its last barrier across the grid.
  std::deque<block> blocks_;
  block* own_ = nullptr;
  std::deque<turn> turns_;
  std::map<std::tuple<std::uint64_t, unsigned, moment>, moment> published_;
  std::unordered_map<std::uintptr_t, moment> flags_;
};

}  // namespace gpukit_tools
