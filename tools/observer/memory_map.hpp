/// \file
/// Places allocations far apart in one reserved range, and finds the one that an address is for.
///
/// The whole range can be read and written, so a stray access harms nothing and the program goes
/// on.
#pragma once

#include "listener.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <vector>

namespace gpukit_tools {

struct address_range {
  std::uintptr_t start = 0;
  std::size_t bytes = 0;

  [[nodiscard, gnu::always_inline]] bool has(std::uintptr_t address) const {
    return address - start < bytes;
  }
};

/// Every access is compared with these first. `adopted_span` covers all adopted memory.
inline constinit address_range arena, adopted_span;

class memory_map {
 public:
  /// Each variable is aligned to this, so an access that is closer has run off it.
  static constexpr std::size_t variable_gap = 1024;

  /// False if the system will not reserve the range.
  static bool reserve_arena() {
    void* const start = map_zeros(nullptr, granules * granule_bytes);
    if (start == MAP_FAILED) return false;
    arena = {reinterpret_cast<std::uintptr_t>(start), granules * granule_bytes};
    return true;
  }

  /// Allocates in the arena, or returns null. Allocations are 4 GiB apart while there are few.
  allocation* place(std::size_t bytes) {
    // Allocations that all began at one offset in their pages would share a few cache sets.
    const std::size_t offset = granule_bytes / 2 + made_++ % 61 * 1280;
    if (bytes > arena.bytes / 2) return nullptr;
    const std::size_t count = (offset + bytes) / granule_bytes + 1;
    const std::size_t gap = 256 / (1 + live_ / 1024);
    std::size_t run = 0;
    for (std::size_t tried = 0; run < count + gap; ++tried, ++next_) {
      if (tried == 2 * granules) return nullptr;
      if (next_ == granules) next_ = run = 0;
      run = owners_[next_] == nullptr ? run + 1 : 0;
    }
    const std::size_t first = next_ - count - gap / 2;
    const std::uintptr_t start = arena.start + first * granule_bytes;
    placed_.erase(placed_.lower_bound(start), placed_.lower_bound(start + count * granule_bytes));
    allocation& made = placed_[start + offset];
    made.start = start + offset;
    made.bytes = bytes;
    std::fill_n(&owners_[first], count, &made);
    ++live_;
    return &made;
  }

  /// Frees the memory. Its record stays until the addresses are reused, to detect use after free.
  void free(allocation& gone) {
    const std::size_t first = (gone.start - arena.start) / granule_bytes;
    std::size_t end = first;
    while (end < granules && owners_[end] == &gone) owners_[end++] = nullptr;
    map_zeros(reinterpret_cast<void*>(arena.start + first * granule_bytes),
              (end - first) * granule_bytes);
    gone.is_freed = true;
    gone.notes.reset();
    --live_;
  }

  /// Records memory outside the arena, such as a variable. Null if it is already recorded.
  allocation* adopt(std::uintptr_t start, std::size_t bytes) {
    const auto [entry, is_new] = adopted_.try_emplace(start);
    if (!is_new) return nullptr;
    entry->second.start = start;
    entry->second.bytes = bytes;
    const allocation& last = adopted_.rbegin()->second;
    adopted_span = {adopted_.begin()->first, last.start + last.bytes - adopted_.begin()->first};
    return &entry->second;
  }

  void disown(std::uintptr_t start) {
    adopted_.erase(start);
    if (adopted_.empty()) adopted_span = {};
  }

  /// In the arena this is the nearest allocation, live or freed. Elsewhere it is the adopted one
  /// that is within `reach` of the address.
  allocation* find(std::uintptr_t address, std::size_t reach = 0) {
    if (!arena.has(address)) return nearest(adopted_, address, reach);
    allocation* const owner = owners_[(address - arena.start) / granule_bytes];
    return owner != nullptr ? owner : nearest(placed_, address, SIZE_MAX);
  }

  template <class Visit>
  void for_each_placed(const Visit& visit) const {
    for (const auto& entry : placed_) visit(entry.second);
  }

 private:
  using by_address = std::map<std::uintptr_t, allocation>;

  static constexpr std::size_t granule_bytes = std::size_t{16} << 20;
  static constexpr std::size_t granules = std::size_t{1} << 20;

  static void* map_zeros(void* at, std::size_t bytes) {
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != nullptr ? MAP_FIXED : 0);
    void* const start = mmap(at, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
#ifdef __linux__
    // A huge page would make each small allocation cost 2 MiB.
    if (start != MAP_FAILED) madvise(start, bytes, MADV_NOHUGEPAGE);
#endif
    return start;
  }

  static allocation* nearest(by_address& all, std::uintptr_t address, std::size_t reach) {
    const auto after = all.upper_bound(address);
    allocation* found = nullptr;
    if (after != all.begin()) {
      allocation& before = std::prev(after)->second;
      const std::size_t offset = address - before.start;
      const std::size_t past = offset < before.bytes ? 0 : offset - before.bytes + 1;
      if (past <= reach) {
        found = &before;
        reach = past;
      }
    }
    return after != all.end() && after->first - address < reach ? &after->second : found;
  }

  std::vector<allocation*> owners_ = std::vector<allocation*>(granules);
  by_address placed_, adopted_;
  std::size_t next_ = 0, made_ = 0, live_ = 0;
};

}  // namespace gpukit_tools
