/// \file
/// The kinds of cooperative group, and how they are made.
#pragma once

#include <gpukit/backend/cpu/api/collectives.hpp>
#include <gpukit/toolkit/detail/launch.hpp>

#include <cstdint>

/// \cond
#define GPUKIT_CALLER gpukit_cpu::code_site site = {__builtin_FILE(), __builtin_LINE()}

namespace gpukit_cpu {

enum class group_kind : std::uint8_t { lanes, warps, block, grid };

/// The state of any group. A group of lanes has a `mask`; the others are consecutive threads.
struct group_data {
  group_kind kind;
  unsigned long long members, rank;
  unsigned mask;
  unsigned siblings, sibling_rank;  ///< In the partition that made it.
};

inline group_data group_of_lanes(unsigned mask, unsigned siblings = 1, unsigned sibling_rank = 0) {
  const unsigned below = mask & ((1U << thread_rank() % 32) - 1);
  return {group_kind::lanes,
          static_cast<unsigned>(__builtin_popcount(mask)),
          static_cast<unsigned>(__builtin_popcount(below)),
          mask,
          siblings,
          sibling_rank};
}

/// The lane of a group's member number `rank`.
inline unsigned lane_of(unsigned mask, unsigned rank) {
  for (; rank != 0; --rank) mask &= mask - 1;
  return static_cast<unsigned>(__builtin_ctz(mask));
}

inline group_data tile_of(const group_data& parent, unsigned threads) {
  if (threads == 0 || (threads & (threads - 1)) != 0) refuse_width(static_cast<int>(threads));
  const auto tiles = static_cast<unsigned>((parent.members + threads - 1) / threads);
  const auto tile = static_cast<unsigned>(parent.rank / threads);
  if (threads > 32) return {group_kind::warps, threads, parent.rank % threads, 0, tiles, tile};
  unsigned mask = ~0U >> (32 - threads) << (thread_rank() % 32 / threads * threads);
  if (parent.kind == group_kind::lanes) {
    unsigned rank = 0;
    mask = 0;
    for_each_lane(parent.mask,
                  [&](unsigned lane) { mask |= (rank++ / threads == tile ? 1U : 0U) << lane; });
  }
  return group_of_lanes(mask, tiles, tile);
}

/// A barrier for a tile of several warps. Its counter is not reset between blocks.
inline void sync_warps(unsigned threads) {
  thread_local std::uint64_t arrivals[32];
  std::uint64_t* const own = &arrivals[1024 / threads + thread_rank() / threads];
  const std::uint64_t all = (__atomic_fetch_add(own, 1, __ATOMIC_ACQ_REL) / threads + 1) * threads;
  while (__atomic_load_n(own, __ATOMIC_ACQUIRE) < all)
    take_turns(__atomic_load_n(own, __ATOMIC_RELAXED));
}

inline void sync_group(const group_data& group, code_site site) {
  switch (group.kind) {
    case group_kind::lanes:
      __syncwarp(group.mask);
      break;
    case group_kind::warps:
      sync_warps(static_cast<unsigned>(group.members));
      break;
    case group_kind::block:
      barrier(site);
      break;
    case group_kind::grid:
      sync_grid(site);
      break;
  }
}

/// A collective for a group within a block. One member calls `change(values, count)` with pointers
/// to every member's `value`, and each member then returns its own changed value.
template <class T, class Change>
T combine(const group_data& group, T value, const Change& change) {
  GPUKIT_ACT_AS(emulator);  // It reads other threads' locals.
  thread_local T* posted[1024];
  const unsigned own = thread_rank();
  posted[own] = &value;
  if (group.kind == group_kind::lanes) {
    const unsigned present = meet(group.mask, all_members, 0);
    if (own % 32 == lane_of(present, 0)) {
      T* values[32];
      unsigned count = 0;
      for_each_lane(present,
                    [&](unsigned lane) { values[count++] = posted[own / 32 * 32 + lane]; });
      change(values, count);
    }
  } else {
    sync_group(group, {});
    if (group.rank == 0) change(&posted[own], static_cast<unsigned>(group.members));
  }
  sync_group(group, {});
  return value;
}

}  // namespace gpukit_cpu

namespace cooperative_groups {

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): CUDA's
// interface.
class thread_group {
 public:
  explicit thread_group(const gpukit_cpu::group_data& data) : data_(data) {}

  unsigned long long size() const { return data_.members; }
  unsigned long long num_threads() const { return data_.members; }
  unsigned long long thread_rank() const { return data_.rank; }
  void sync(GPUKIT_CALLER) const { gpukit_cpu::sync_group(data_, site); }
  const gpukit_cpu::group_data& data() const { return data_; }

 private:
  gpukit_cpu::group_data data_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group({gpukit_cpu::group_kind::block, size(), thread_rank(), 0, 1, 0}) {}

  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return gpukit_cpu::thread_rank(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
  static void sync(GPUKIT_CALLER) { gpukit_cpu::barrier(site); }
};

class grid_group : public thread_group {
 public:
  grid_group()
      : thread_group({gpukit_cpu::group_kind::grid, num_blocks() * thread_block::size(),
                      block_rank() * thread_block::size() + thread_block::thread_rank(), 0, 1, 0}) {
  }

  static bool is_valid() { return gpukit_cpu::is_cooperative(); }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static dim3 block_index() { return blockIdx; }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
};

/// A group of lanes, and the base of the tiles. Tiles of several warps lack ballots and matches.
class coalesced_group : public thread_group {
 public:
  using thread_group::thread_group;

  unsigned size() const { return static_cast<unsigned>(data().members); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const { return static_cast<unsigned>(data().rank); }
  unsigned meta_group_size() const { return data().siblings; }
  unsigned meta_group_rank() const { return data().sibling_rank; }

  template <class T>
  T shfl(T value, unsigned source) const {
    source %= size();
    if (data().kind != gpukit_cpu::group_kind::lanes) {
      return gpukit_cpu::combine(data(), value, [source](T** values, unsigned count) {
        for (unsigned i = 0; i < count; ++i) *values[i] = *values[source];
      });
    }
    std::uint64_t words[(sizeof(T) + 7) / 8] = {};
    __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
    const auto lane = static_cast<int>(gpukit_cpu::lane_of(data().mask, source));
    for (std::uint64_t& word : words) word = __shfl_sync(data().mask, word, lane);
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }
  template <class T>
  T shfl_up(T value, unsigned distance) const {
    return from_or_own(value, thread_rank() - distance);
  }
  template <class T>
  T shfl_down(T value, unsigned distance) const {
    return from_or_own(value, thread_rank() + distance);
  }
  template <class T>
  T shfl_xor(T value, unsigned flip) const {
    return from_or_own(value, thread_rank() ^ flip);
  }

  int any(int predicate) const {
    return gpukit_cpu::combine(data(), predicate, [](int** votes, unsigned count) {
      bool found = false;
      for (unsigned i = 0; i < count; ++i) found |= *votes[i] != 0;
      for (unsigned i = 0; i < count; ++i) *votes[i] = found ? 1 : 0;
    });
  }
  int all(int predicate) const { return 1 - any(predicate == 0 ? 1 : 0); }
  unsigned ballot(int predicate) const { return by_rank(__ballot_sync(data().mask, predicate)); }
  template <class T>
  unsigned match_any(T value) const {
    return by_rank(__match_any_sync(data().mask, value));
  }
  template <class T>
  unsigned match_all(T value, int& all_match) const {
    return by_rank(__match_all_sync(data().mask, value, &all_match));
  }

 private:
  template <class T>
  T from_or_own(T value, unsigned source) const {
    return shfl(value, source < size() ? source : thread_rank());
  }

  unsigned by_rank(unsigned lanes) const {
    unsigned ranks = 0;
    unsigned rank = 0;
    gpukit_cpu::for_each_lane(data().mask,
                              [&](unsigned lane) { ranks |= (lanes >> lane & 1U) << rank++; });
    return ranks;
  }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public coalesced_group {
 public:
  static_assert(Size != 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "a tile's size must be a power of two, up to 1,024");
  using coalesced_group::coalesced_group;
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

/// Large tiles need no memory here.
template <unsigned MostThreads = 1024>
struct block_tile_memory {};

inline thread_block this_thread_block() { return {}; }
template <unsigned MostThreads>
thread_block this_thread_block(block_tile_memory<MostThreads>& /*scratch*/) {
  return {};
}
inline grid_group this_grid() { return {}; }

inline coalesced_group coalesced_threads(unsigned line = __builtin_LINE()) {
  return coalesced_group(gpukit_cpu::group_of_lanes(__activemask(line)));
}

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(gpukit_cpu::tile_of(parent.data(), Size));
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned threads) {
  return coalesced_group(gpukit_cpu::tile_of(parent.data(), threads));
}

inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class Label>
coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  return coalesced_group(gpukit_cpu::group_of_lanes(__match_any_sync(parent.data().mask, label)));
}

inline coalesced_group binary_partition(const coalesced_group& parent, bool side) {
  return labeled_partition(parent, side);
}

template <class Group>
void sync(const Group& group, GPUKIT_CALLER) {
  group.sync(site);
}
template <class Group>
auto thread_rank(const Group& group) {
  return group.thread_rank();
}
template <class Group>
auto group_size(const Group& group) {
  return group.size();
}

}  // namespace cooperative_groups

#undef GPUKIT_CALLER
/// \endcond
