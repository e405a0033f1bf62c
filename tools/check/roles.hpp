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

  /// Past 65,535 places, it is 0, whose place is unknown.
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
  /// Reads whose value is then put to an atomic, as in a loop of compare-and-swap, and `volatile`
  /// reads that were seen to spin.
  std::set<frame_id> first_guesses, polls;

  void use_slot(unsigned slot) {
    while (blocks_.size() <= slot) blocks_.emplace_back();
    own_ = &blocks_[slot];
  }

  void end_block() { own_->drawn = own_->drawn_before_barrier = 0; }

  void fence(unsigned rank, moment block_start) { habits_of(rank, block_start).has_fenced = true; }

  /// What the running thread's access is to others.
  role of(const access& made, unsigned rank, moment block_start) {
    habits& own = habits_of(rank, block_start);
    const role as = classify(made, own);
    if (as == role::write) own.has_fenced = false;
    if (made.address == own.last.address) note_idiom(made, own);
    if (made.kind == access_kind::atomic_update) own.drawn = made.address;
    if (made.kind == access_kind::atomic_update && made.memory->where != space::shared)
      own_->drawn = made.address;
    own.before_last = own.last;
    own.last = {made.address, made.place, made.kind};
    return as;
  }

  void barrier() { own_->drawn_before_barrier = own_->drawn; }

  /// Whether the last atomic of the running thread, or of its block before a barrier, was here.
  [[nodiscard]] bool has_drawn_from(std::uintptr_t address) const {
    return own_->threads[gpukit_cpu::thread_rank()].drawn == address ||
           own_->drawn_before_barrier == address;
  }

 private:
  struct earlier_access {
    std::uintptr_t address = 0;
    frame_id place = 0;
    access_kind kind = access_kind::write;

    [[nodiscard]] bool is_volatile_read() const { return kind == access_kind::volatile_read; }
  };

  struct habits {
    moment block_start = 0;
    earlier_access last, before_last;
    bool has_fenced = false;   ///< Since its last write of data.
    std::uintptr_t drawn = 0;  ///< The address of its last atomic.
  };

  struct block {
    std::array<habits, 1024> threads;
    std::uintptr_t drawn = 0, drawn_before_barrier = 0;
  };

  habits& habits_of(unsigned rank, moment block_start) {
    habits& own = own_->threads[rank];
    if (own.block_start != block_start) own = {block_start, {}, {}};
    return own;
  }

  /// A `volatile` write is a flag's if it follows a fence. In global memory it is also one unless
  /// it changes what the thread has just read there.
  static role classify(const access& made, const habits& own) {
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

  void note_idiom(const access& made, const habits& own) {
    const bool follows_atomic = own.before_last.address == made.address &&
                                own.before_last.kind == access_kind::atomic_update;
    if (made.kind >= access_kind::atomic_read && own.last.kind == access_kind::read &&
        !follows_atomic) {
      first_guesses.insert(own.last.place);
    }
    if (made.kind == access_kind::volatile_read && own.last.place == made.place)
      polls.insert(made.place);
  }

  std::deque<block> blocks_;
  block* own_ = nullptr;
};

}  // namespace gpukit_tools
