/// \file
/// Which axes of a shape a reduction folds, and how the tile kernel cuts that work up.
#pragma once

#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/layout.hpp>
#include <gpukit/kernel/divider.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A shape, and which of its axes are reduced.
struct folding {
  shape dims;
  axis_set folded = 0;

  [[nodiscard]] bool folds(int axis) const { return has_axis(folded, axis); }

  /// The product of the folded extents, or of the others, from axis `first` on.
  [[nodiscard]] std::size_t size(bool of_folded, int first = 0) const {
    std::size_t count = 1;
    for (int axis = first; axis < dims.rank; ++axis) {
      if (folds(axis) == of_folded) count *= dims[axis];
    }
    return count;
  }

  /// The results' shape. If they `keep` the folded axes, those have extent 1.
  [[nodiscard]] shape results(bool keep) const {
    shape kept;
    // Without the second bound, GCC unrolls past the extents and warns that they are not set.
    for (int axis = 0; axis < dims.rank && axis < max_rank; ++axis) {
      if (keep || !folds(axis)) kept.append(folds(axis) ? 1 : dims[axis]);
    }
    return kept;
  }

  /// An equivalent folding with the fewest axes, at least one. Folded and kept axes then alternate.
  [[nodiscard]] folding merged() const {
    folding few;
    for (int axis = 0; axis < dims.rank; ++axis) {
      if (dims[axis] == 1) continue;
      if (few.dims.rank == 0 || few.folds(few.dims.rank - 1) != folds(axis)) {
        few.folded |= (folds(axis) ? 1U : 0U) << few.dims.rank;
        few.dims.append(1);
      }
      few.dims.extents[few.dims.rank - 1] *= dims[axis];
    }
    if (few.dims.rank == 0) few.dims.append(1);
    return few;
  }

  /// The work on a chunk of `count` indices that is a box, as `chunking::whole` makes them.
  [[nodiscard]] folding of_chunk(std::size_t count) const {
    folding part = *this;
    for (int axis = 0; axis < dims.rank; ++axis) {
      part.dims.extents[axis] = smaller(dims[axis], divide_up(count, dims.size(axis + 1)));
    }
    return part;
  }

  /// Where flat index `i` falls among the folded axes' indices, or among the others'.
  [[nodiscard]] std::size_t place_of(std::size_t i, bool in_folded) const {
    std::size_t place = 0;
    for (int axis = 0; axis < dims.rank; ++axis) {
      if (folds(axis) == in_folded)
        place = place * dims[axis] + i / dims.size(axis + 1) % dims[axis];
    }
    return place;
  }
};

/// One pass over a tile's totals in shared memory, which are outer x extent x inner. It leaves
/// outer x groups x inner: a thread merges every `groups`th along the middle axis.
struct fold_pass {
  divider step;        ///< groups x inner.
  unsigned span;       ///< extent x inner.
  unsigned pad_shift;  ///< Its input skips a place after every 2^this, to spread over the banks.
  unsigned weight;     ///< How far the folded index moves in a step.
};

/// A tile is a run of neighbouring indices: a range along the *cut* axis, and all of the later
/// axes. A *line* is the tiles along the cut axis. A block folds the tiles that share their
/// results element by element, and then folds the tile's own axes.
struct fold_tiling {
  static constexpr int outer_axes = max_rank / 2;

  std::size_t line;                  ///< Elements in a line.
  unsigned tile;                     ///< Elements in all of its tiles but the last.
  divider kept_tiles, folded_tiles;  ///< Tiles in a line. The one that is not the cut axis's is 1.
  index_map<outer_axes> kept, folded;     ///< From the numbers of the outer axes to a line's start.
  std::size_t line_results, line_folded;  ///< The kept and the folded indices in a line,
  unsigned tile_results, tile_folded;     ///< and in a tile.
  divider blocks;                         ///< In a part.
  std::size_t turns;                      ///< The tiles that share their results,
  std::size_t part_turns;                 ///< and how many of those a block takes.
  std::size_t parts, results;
  unsigned pass_count;
  fold_pass passes[max_rank];

  /// `work` is merged and not empty. A tile has at most `capacity` elements.
  static fold_tiling of(const folding& work, std::size_t capacity) {
    const shape& dims = work.dims;
    // A small array waits on latency, not bandwidth, so it is spread over more blocks.
    capacity = smaller(capacity, larger<std::size_t>(dims.size() / fold_blocks_wanted, 512));
    int cut = 0;
    while (dims.size(cut + 1) > capacity) ++cut;
    const std::size_t slab = dims.size(cut + 1);
    const std::size_t tiles = divide_up(dims[cut], capacity / slab);
    folding inside = work;
    inside.dims.extents[cut] = divide_up(dims[cut], tiles);

    fold_tiling made{};
    made.line = dims.size(cut);
    made.tile = static_cast<unsigned>(inside.dims.size(cut));
    made.kept_tiles = divider::by(work.folds(cut) ? 1 : tiles);
    made.folded_tiles = divider::by(work.folds(cut) ? tiles : 1);
    made.kept = outer_map(work, cut, false);
    made.folded = outer_map(work, cut, true);
    made.line_results = work.size(false, cut);
    made.line_folded = work.size(true, cut);
    made.tile_results = static_cast<unsigned>(inside.size(false, cut));
    made.tile_folded = static_cast<unsigned>(inside.size(true, cut));
    made.results = work.size(false);
    made.blocks = divider::by(made.results / made.line_results * made.kept_tiles.cols);
    made.turns = work.size(true) / made.line_folded * made.folded_tiles.cols;
    const std::size_t most_parts =
        smaller(fold_blocks_wanted / made.blocks.cols, made.turns / least_turns_in_part);
    made.part_turns = divide_up(made.turns, larger<std::size_t>(most_parts, 1));
    made.parts = divide_up(made.turns, made.part_turns);
    for (int axis = dims.rank - 1; axis >= cut; --axis) {
      if (work.folds(axis)) made.add_passes(inside, axis);
    }
    return made;
  }

 private:
  static index_map<outer_axes> outer_map(const folding& work, int cut, bool of_folded) {
    region lines{nullptr, 1, {}};
    for (int axis = 0; axis < cut; ++axis) {
      if (work.folds(axis) != of_folded) continue;
      lines.strides[lines.dims.rank] = static_cast<std::ptrdiff_t>(work.dims.size(axis + 1));
      lines.dims.append(work.dims[axis]);
    }
    return index_map<outer_axes>::of(lines);
  }

  void add_passes(const folding& inside, int axis) {
    const std::size_t inner = inside.size(false, axis);
    for (std::size_t extent = inside.dims[axis]; extent > 1;) {
      const std::size_t groups = divide_up(extent, most_merges_in_pass);
      const auto span = static_cast<unsigned>(extent * inner);
      passes[pass_count++] = {divider::by(groups * inner), span, span % 8 == 0 ? 5U : 31U,
                              static_cast<unsigned>(groups * inside.size(true, axis + 1))};
      extent = groups;
    }
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
