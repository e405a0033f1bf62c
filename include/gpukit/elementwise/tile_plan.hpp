/// \file
/// Cuts a permuting copy into tiles that have long runs both where they are read and where they are
/// written.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Takes a number apart into a digit for each axis, and sums the digits' weights. It numbers both
/// the tiles of an array and the elements of a tile.
struct tile_numbering {
  struct digit {
    divider base;
    std::ptrdiff_t read_weight, write_weight;
    unsigned edge;  ///< From this digit on, the result has `edge_bit`.
    unsigned edge_bit;
  };
  struct sums {
    std::ptrdiff_t read, write;
    unsigned edges;
  };

  /// Set for a number past the last.
  static constexpr unsigned outside = 1U << max_rank;

  int count = 0;
  digit digits[max_rank] = {};  ///< The fastest is first.

  void append(std::size_t base, std::ptrdiff_t read_weight, std::ptrdiff_t write_weight,
              std::size_t edge, int axis) {
    if (base == 1) return;
    digits[count++] = {divider::by(base), read_weight, write_weight, static_cast<unsigned>(edge),
                       1U << axis};
  }

  __device__ GPUKIT_INLINE sums operator()(unsigned number) const {
    sums total{0, 0, 0};
    GPUKIT_UNROLL for (int i = 0; i < max_rank; ++i) {
      if (i == count) break;
      const unsigned own = digits[i].base.divide(number);
      total.read += own * digits[i].read_weight;
      total.write += own * digits[i].write_weight;
      total.edges |= own >= digits[i].edge ? digits[i].edge_bit : 0;
    }
    total.edges |= number != 0 ? outside : 0;
    return total;
  }
};

/// How an array is cut into tiles. The last tile along an axis may be short: it has that axis's
/// *edge bit*, as do the elements past its end. An element that shares an edge bit with its tile is
/// skipped.
struct tile_plan {
  tile_numbering tiles;    ///< To the first element in the input and in the output.
  tile_numbering reading;  ///< In the input's order, to the offset in the input.
  tile_numbering writing;  ///< In the output's order, to the number in `reading` and the offset.
  std::size_t count = 1;
  /// Shared memory skips a place after every 2^this, to avoid bank conflicts.
  unsigned pad_shift = 31;
  bool fits = true;  ///< Whether 32 bits hold a tile's number, and the offsets within one.

  /// `target` is the output, with its axes in the order in which the inputs are contiguous. A tile
  /// has at most `capacity` elements.
  static tile_plan of(const region& target, std::size_t capacity) {
    const region out = merged(target);
    const region in = fresh_region<char>(out.dims);
    const reindexing out_order = memory_order(out);
    const shape tile = tile_for(out.dims, out_order, capacity);
    const auto element_bytes = static_cast<std::ptrdiff_t>(out.element_bytes);
    tile_plan made;
    std::size_t reach = 0;
    const auto tiles_on = [&](int axis) { return divide_up(out.dims[axis], tile[axis]); };
    const auto number_tiles = [&](int axis) {
      made.tiles.append(tiles_on(axis), strides_along(in.strides[axis], tile[axis]),
                        strides_along(out.strides[axis] / element_bytes, tile[axis]),
                        tiles_on(axis) - 1, axis);
    };
    // Tiles that share a sector at the end of a run must come soon after one another, while it is
    // in the cache. They go in the output's order, but first across the input's runs if that is
    // short.
    int first_axis = out.dims.rank - 1;
    while (first_axis > 0 && tiles_on(first_axis) == 1) --first_axis;
    if (tiles_on(first_axis) > most_tiles_across) first_axis = -1;
    if (first_axis >= 0) number_tiles(first_axis);
    for (int place = out.dims.rank; place-- > 0;) {
      const int axis = out_order.source[place];
      const std::size_t tiles_along = tiles_on(axis);
      const std::ptrdiff_t stride = out.strides[axis] / element_bytes;
      if (axis != first_axis) number_tiles(axis);
      made.writing.append(tile[axis], static_cast<std::ptrdiff_t>(tile.size(axis + 1)), stride,
                          out.dims[axis] - (tiles_along - 1) * tile[axis], axis);
      made.reading.append(tile[place], in.strides[place], 0,
                          (out.dims[place] - 1) % tile[place] + 1, place);
      made.count *= tiles_along;
      reach += (tile[axis] - 1) * larger(distance_of(stride), distance_of(in.strides[axis]));
    }
    made.fits = larger(reach, made.count) <= INT32_MAX;
    const auto spacing = static_cast<unsigned>(made.writing.digits[0].read_weight);
    if (spacing != 0 && spacing % 4 == 0) {
      made.pad_shift = larger(5U, static_cast<unsigned>(__builtin_ctz(spacing)));
    }
    return made;
  }

 private:
  /// The smallest tile with runs of up to `read_run` and `write_run` elements.
  static shape tile_with(const shape& dims, const reindexing& out_order, std::size_t read_run,
                         std::size_t write_run) {
    shape tile = dims;
    for (int axis = dims.rank; axis-- > 0;) {
      tile.extents[axis] = larger<std::size_t>(smaller(read_run, dims[axis]), 1);
      read_run /= dims[axis];
    }
    for (int place = dims.rank; place-- > 0;) {
      const int axis = out_order.source[place];
      tile.extents[axis] = larger(tile[axis], smaller(write_run, dims[axis]));
      write_run /= dims[axis];
    }
    return tile;
  }

  /// The share of elements that end a run, where `order` lists the axes as they lie in memory.
  static double run_ends(const shape& dims, const shape& tile, const reindexing& order) {
    double ends = 1;
    for (int place = dims.rank; place-- > 0;) {
      const int axis = order.source[place];
      ends *=
          static_cast<double>(divide_up(dims[axis], tile[axis])) / static_cast<double>(dims[axis]);
      if (tile[axis] < dims[axis]) break;
    }
    return ends;
  }

  /// A square tile, unless the extents would leave its written runs much shorter than its read
  /// ones.
  static shape tile_for(const shape& dims, const reindexing& out_order, std::size_t capacity) {
    const auto cost = [&](const shape& tile) {
      return run_ends(dims, tile, reversal(dims, 0)) +
             write_run_cost * run_ends(dims, tile, out_order);
    };
    const shape square = grown_tile(dims, out_order, capacity, 1);
    const shape oblong = grown_tile(dims, out_order, capacity, 2);
    return cost(oblong) < cost(square) ? oblong : square;
  }

  /// Lengthens both runs, the written one `write_share` times as fast, and then each, for as long
  /// as the tile fits. Then evens the tiles out.
  static shape grown_tile(const shape& dims, const reindexing& out_order, std::size_t capacity,
                          std::size_t write_share) {
    std::size_t runs[2] = {1, 1};
    for (const std::size_t sides : {3U, 2U, 1U}) {
      for (std::size_t more = capacity; more != 0; more /= 2) {
        const std::size_t read_run = runs[0] + (sides & 1) * more;
        const std::size_t write_run =
            runs[1] + (sides >> 1) * more * (sides == 3 ? write_share : 1);
        if (tile_with(dims, out_order, read_run, write_run).size() > capacity) continue;
        runs[0] = read_run;
        runs[1] = write_run;
      }
    }
    shape tile = tile_with(dims, out_order, runs[0], runs[1]);
    for (int axis = 0; axis < dims.rank; ++axis) {
      const std::size_t even = divide_up(dims[axis], divide_up(dims[axis], tile[axis]));
      // Whole sectors of 8 keep aligned runs aligned.
      tile.extents[axis] = round_up(even, 8) <= tile[axis] ? round_up(even, 8) : even;
    }
    return tile;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
