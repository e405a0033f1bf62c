/// \file
/// Tells a flag from data by how a thread uses it, and notes the idioms that read a value which
/// others are changing on purpose.
#pragma once

#include "history.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <set>
#include <vector>

namespace gpukit_tools {

/// Gives places the small numbers that a record has room for.
class site_numbers {
 public:
  struct site {
    frame_id place;
    access_kind kind;
  };

  /// The number of the access's site. Past 65,535 sites it is 0, which means unknown.
  std::uint16_t of(const access& made) {
    const std::size_t key = 2 * std::size_t{made.place} + (writes(made.kind) ? 1 : 0);
    if (key >= numbers_.size()) numbers_.resize(2 * key + 2);
    if (numbers_[key] == 0 && sites_.size() <= UINT16_MAX) {
      numbers_[key] = static_cast<std::uint16_t>(sites_.size());
      sites_.push_back({made.place, made.kind});
    }
    return numbers_[key];
  }

  const site& operator[](std::size_t number) const { return sites_[number]; }

 private:
  std::vector<std::uint16_t> numbers_;
  std::vector<site> sites_{{0, access_kind::read}};
};

class roles {
 public:
  /// Plain reads followed by an atomic on the same address, as in a compare-and-swap loop; and
  /// `volatile` reads that were seen to spin.
  std::set<frame_id> reads_before_atomics, polls;

  void use_slot(unsigned slot) {
    while (blocks_.size() <= slot) blocks_.emplace_back();
    own_ = &blocks_[slot];
  }

  void end_block() { own_->last_atomic = own_->last_atomic_before_barrier = 0; }

  void fence(unsigned rank, moment block_start) { state_of(rank, block_start).has_fenced = true; }

  /// Classifies the running thread's access as data or flag, and records it.
  role of(const access& made, unsigned rank, moment block_start) {
    thread_state& own = state_of(rank, block_start);
    const role as = classify(made, own);
    if (as == role::write) own.has_fenced = false;
    if (made.address == own.last.address) note_idiom(made, own);
    if (made.kind == access_kind::atomic_update) own.last_atomic = made.address;
    if (made.kind == access_kind::atomic_update && made.memory->where != space::shared)
      own_->last_atomic = made.address;
    own.before_last = own.last;
    own.last = {made.address, made.place, made.kind};
    return as;
  }

  void barrier() { own_->last_atomic_before_barrier = own_->last_atomic; }

  /// Whether the running thread's last atomic, or its block's before a barrier, was on `address`.
  [[nodiscard]] bool was_last_atomic_on(std::uintptr_t address) const {
    return own_->threads[gpukit_cpu::thread_rank()].last_atomic == address ||
           own_->last_atomic_before_barrier == address;
  }

 private:
  struct earlier_access {
    std::uintptr_t address = 0;
    frame_id place = 0;
    access_kind kind = access_kind::write;

    [[nodiscard]] bool is_volatile_read() const { return kind == access_kind::volatile_read; }
  };

  struct thread_state {
    moment block_start = 0;
    earlier_access last, before_last;
    bool has_fenced = false;         ///< Since its last write of data.
    std::uintptr_t last_atomic = 0;  ///< The address that it updated.
  };

  struct block {
    std::array<thread_state, 1024> threads;
    std::uintptr_t last_atomic = 0, last_atomic_before_barrier = 0;
  };

  thread_state& state_of(unsigned rank, moment block_start) {
    thread_state& own = own_->threads[rank];
    if (own.block_start != block_start) own = {block_start, {}, {}};
    return own;
  }

  /// A `volatile` write is a flag's if it follows a fence. In global memory it is also one unless
  /// it changes what the thread has just read there.
  static role classify(const access& made, const thread_state& own) {
    if (made.kind == access_kind::read) return role::read;
    if (made.kind == access_kind::write) return role::write;
    if (!writes(made.kind)) return role::flag_read;
    if (made.kind != access_kind::volatile_write || own.has_fenced) return role::flag_write;
    const bool is_update =
        own.last.is_volatile_read() &&
        (own.last.address == made.address ||
         (own.before_last.is_volatile_read() && own.before_last.address == made.address));
    return is_update || made.memory->where == space::shared ? role::write : role::flag_write;
  }

  void note_idiom(const access& made, const thread_state& own) {
    const bool follows_atomic = own.before_last.address == made.address &&
                                own.before_last.kind == access_kind::atomic_update;
    if (made.kind >= access_kind::atomic_read && own.last.kind == access_kind::read &&
        !follows_atomic) {
      reads_before_atomics.insert(own.last.place);
    }
    if (made.kind == access_kind::volatile_read && own.last.place == made.place)
      polls.insert(made.place);
  }

  std::deque<block> blocks_;
  block* own_ = nullptr;
};

}  // namespace gpukit_tools
