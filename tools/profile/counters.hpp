/// \file
/// What a request costs on a GPU, and the sums of those costs.
#pragma once

#include "requests.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace gpukit_tools {

inline constexpr std::size_t sector_bytes = 32, banks = 32, bank_bytes = 4;

/// The distinct units of memory that some lanes of a request begin in.
class distinct_units {
 public:
  distinct_units(const request& one, std::uint32_t lanes, std::size_t unit_bytes) {
    const int shift = std::countr_zero(unit_bytes);
    std::uintptr_t* last = units_;
    gpukit_cpu::for_each_lane(one.lanes & lanes,
                              [&](unsigned lane) { *last++ = one.addresses[lane] >> shift; });
    std::sort(units_, last);
    size_ = static_cast<std::size_t>(std::unique(units_, last) - units_);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::uintptr_t* begin() const { return units_; }
  [[nodiscard]] const std::uintptr_t* end() const { return units_ + size_; }

 private:
  std::uintptr_t units_[32];
  std::size_t size_;
};

/// In sectors for global memory, in wavefronts for shared memory, and for an atomic in the turns
/// that its lanes must take.
struct cost {
  std::size_t actual, fewest;
};

inline bool lanes_pair_up(const request& one, unsigned flip) {
  bool agree = true;
  gpukit_cpu::for_each_lane(one.lanes, [&](unsigned lane) {
    if ((one.lanes >> (lane ^ flip) & 1) != 0)
      agree &= one.addresses[lane] == one.addresses[lane ^ flip];
  });
  return agree;
}

/// A wide access goes by half or quarter warps. A load takes twice as many lanes at a time if they
/// read in pairs.
inline cost wavefronts_of(const request& one) {
  const std::size_t unit = std::max<std::size_t>(one.first.bytes, bank_bytes),
                    slots = banks * bank_bytes / unit;
  const bool doubles = slots < 32 && one.first.kind == traffic::shared_load &&
                       (lanes_pair_up(one, 1) || lanes_pair_up(one, 2));
  const std::size_t group = doubles ? 2 * slots : slots;
  cost total{0, 0};
  for (std::size_t first = 0; first < 32; first += group) {
    std::array<std::size_t, banks> depths{};
    for (const std::uintptr_t each : distinct_units(one, ~0U >> (32 - group) << first, unit))
      ++depths[each % slots];
    const std::size_t deepest = std::ranges::max(depths);
    total = {total.actual + deepest, total.fewest + std::min<std::size_t>(deepest, 1)};
  }
  return total;
}

inline cost cost_of(const request& one) {
  if (is_atomic(one.first.kind)) {
    std::size_t most = 0;
    gpukit_cpu::for_each_lane(one.lanes, [&](unsigned lane) {
      most = std::max(
          most, static_cast<std::size_t>(std::ranges::count(one.addresses, one.addresses[lane])));
    });
    return {most, 1};
  }
  if (is_shared(one.first.kind)) return wavefronts_of(one);
  const std::size_t bytes = distinct_units(one, ~0U, one.first.bytes).size() * one.first.bytes;
  return {distinct_units(one, ~0U, sector_bytes).size(), (bytes + sector_bytes - 1) / sector_bytes};
}

struct tally {
  double requests = 0, lanes = 0, actual = 0, fewest = 0;
  request worst{};  ///< The first of those that waste the most.
  cost worst_cost{0, 0};

  /// The request stands for `weight` of them.
  void add(const request& one, double weight) {
    const cost own = cost_of(one);
    requests += weight;
    lanes += weight * std::popcount(one.lanes);
    actual += weight * static_cast<double>(own.actual);
    fewest += weight * static_cast<double>(own.fewest);
    consider(one, own);
  }

  void add(const tally& other) {
    requests += other.requests;
    lanes += other.lanes;
    actual += other.actual;
    fewest += other.fewest;
    consider(other.worst, other.worst_cost);
  }

  [[nodiscard]] double waste() const { return actual - fewest; }

 private:
  void consider(const request& one, cost own) {
    if (own.actual - own.fewest <= worst_cost.actual - worst_cost.fewest) return;
    worst = one;
    worst_cost = own;
  }
};

struct kernel_counts {
  std::string name, signature;
  frame_id launched_at = 0;
  std::uint64_t launches = 0, blocks = 0, watched_blocks = 0;
  bool has_long_threads = false;  ///< Some accesses were counted without their addresses.
  std::map<std::pair<frame_id, traffic>, tally> by_place;

  [[nodiscard]] bool is_sampled() const { return watched_blocks != blocks || has_long_threads; }
};

}  // namespace gpukit_tools
