/// \file
/// How the tiles of a single-pass scan learn the total of all that comes before them.
///
/// Each posts its own total at once, and its running total once it knows that. A tile walks back
/// over the first kind until it meets the second: Merrill and Garland's decoupled look-back. Blocks
/// start in order, so a tile waits only for ones that are running.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/collective.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Starts as zeros. Each word holds four bytes of a total and what kind of total it is, so that a
/// reader needs no fence: it has a whole total when all the words agree.
template <class Total>
struct tile_board {
  enum kind : unsigned { nothing, own_total, running_total };
  static constexpr std::size_t words_each = as_words<Total>::count;
  std::uint64_t* words;

  /// The storage for `totals` posts.
  static allocation cleared(const operation& call, std::size_t totals) {
    const std::size_t bytes = totals * words_each * sizeof(std::uint64_t);
    allocation storage = allocation::temporary(bytes, call.caller());
    if (bytes != 0) backend::set_bytes(storage.data(), 0, bytes, call.on().stream, call.caller());
    return storage;
  }

  __device__ GPUKIT_INLINE void post(std::size_t tile, kind what, const Total& total) const {
    const as_words<Total> parts(total);
    for (std::size_t i = 0; i < words_each; ++i) {
      backend::publish(words + tile * words_each + i, std::uint64_t{what} << 32 | parts.words[i]);
    }
  }

  /// Waits until `tile` has posted, and says what.
  __device__ GPUKIT_INLINE kind read(std::size_t tile, Total& total) const {
    while (true) {
      as_words<Total> parts;
      unsigned kinds = 0;
      for (std::size_t i = 0; i < words_each; ++i) {
        const std::uint64_t word = backend::observe(words + tile * words_each + i);
        parts.words[i] = static_cast<unsigned>(word);
        kinds |= 1U << (word >> 32);
      }
      if (kinds == 1U << own_total || kinds == 1U << running_total) {
        total = parts.value();
        return kinds == 1U << own_total ? own_total : running_total;
      }
      backend::pause();
    }
  }

  /// A whole warp calls this for a tile after the first. Lane 0 gets the total of the earlier
  /// tiles.
  template <class Op>
  __device__ GPUKIT_INLINE Total look_back(unsigned tile, const Op& op) const {
    const unsigned lane = threadIdx.x;
    const auto earlier_first = [&op](const Total& later, const Total& earlier) {
      return op(earlier, later);
    };
    auto before = zero_bits<Total>();
    for (unsigned end = tile;; end -= warp_lanes) {
      auto theirs = zero_bits<Total>();
      const bool running = lane < end && read(end - 1 - lane, theirs) == running_total;
      const unsigned complete = __ballot_sync(~0U, running ? 1 : 0);
      const unsigned lanes =
          complete == 0 ? 32 : static_cast<unsigned>(__ffs(static_cast<int>(complete)));
      if (lane < lanes) theirs = fold_lanes(theirs, lane, lanes, earlier_first);
      if (lane == 0) before = end == tile ? theirs : earlier_first(before, theirs);
      if (complete != 0) return before;
    }
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
