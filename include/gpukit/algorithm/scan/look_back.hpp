/// \file
/// How the tiles of a single-pass scan learn the total of all that comes before them.
///
/// Tiles form groups of 32. Each tile posts its own total at once. A group's last tile posts the
/// group's total, and then its running total once it knows that. A tile looks back over the groups
/// to the nearest running total, as in Merrill and Garland's decoupled look-back, but joins the
/// later ones to it strictly in turn. So whichever running total it finds, the operations are the
/// same, and a floating-point scan has the same bits on every run. Blocks start in order, so a tile
/// waits only for ones that are running.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/collective.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The totals that tiles post for later tiles. It starts as zeros. Each word holds four bytes of a
/// total and what kind of total it is, so that a reader needs no fence: it has a whole total when
/// all the words agree.
template <class Total>
struct tile_states {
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

  /// Waits until `tile` has posted, sets `total`, and returns which kind of total it is.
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

  /// The posts that total_before() needs for a scan of `tiles`: the groups' follow the tiles'.
  static std::size_t posts_for(std::size_t tiles) {
    return tiles == 1 ? 0 : tiles + tiles / warp_lanes;
  }

  /// The first warp of each block calls this with its tile's total, and gets that of the earlier
  /// tiles. The last tile's `own` is not used, nor is the first tile's result.
  template <class Op>
  __device__ GPUKIT_INLINE Total total_before(const Total& own, const Op& op) const {
    const unsigned lane = threadIdx.x;
    const unsigned group = blockIdx.x / warp_lanes;
    const unsigned earlier = blockIdx.x % warp_lanes;
    const bool posts = blockIdx.x + 1 < gridDim.x;
    const bool ends_group = posts && earlier + 1 == warp_lanes;
    if (posts && lane == 0) post(blockIdx.x, own_total, own);

    auto within = zero_bits<Total>();
    if (lane < earlier) {
      read(blockIdx.x - earlier + lane, within);
      within = fold_lanes(within, lane, earlier, op);
    }
    within = from_lane<0>(within);
    const Total of_group = ends_group ? op(within, own) : own;
    if (ends_group && lane == 0)
      post(gridDim.x + group, group == 0 ? running_total : own_total, of_group);
    if (group == 0) return within;

    const Total before = total_before_group(group, ends_group, of_group, op);
    return earlier == 0 ? before : op(before, within);
  }

  /// The total of the groups before `group`. The tile that `ends_group` also posts the running
  /// total, by joining on the group's `own`.
  template <class Op>
  __device__ GPUKIT_INLINE Total total_before_group(unsigned group, bool ends_group,
                                                    const Total& own, const Op& op) const {
    const unsigned lane = threadIdx.x;
    auto theirs = zero_bits<Total>();
    const auto running_lanes = [&] {
      const bool running =
          lane < group && read(gridDim.x + group - 1 - lane, theirs) == running_total;
      return __ballot_sync(~0U, running ? 1 : 0);
    };
    unsigned running = 0;
    while ((running = running_lanes()) == 0) backend::pause();
    const auto of_lane = [&](int which) {
      return shuffled(theirs, [which](unsigned word) { return __shfl_sync(~0U, word, which); });
    };
    const int nearest = __ffs(static_cast<int>(running)) - 1;
    Total total = of_lane(nearest);
    Total previous = total;
    // Groups are joined in this one place, so that the compiler cannot round the same join in two
    // ways.
    GPUKIT_NO_UNROLL for (int next = nearest - 1; next >= (ends_group ? -1 : 0); --next) {
      previous = total;
      total = op(total, next < 0 ? own : of_lane(next));
    }
    if (ends_group && lane == 0) post(gridDim.x + group, running_total, total);
    return ends_group ? previous : total;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
