/// \file
/// Cuts a product into work items: a tile of C, and all of k or a part of it.
#pragma once

#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// One digit of a number below 2^31, in a mixed base. Every thread of a short block pays for taking
/// several, so unlike a divider it has no special case for a base of 1.
struct index_digit {
  unsigned base;
  unsigned factor, shift;  ///< 2^(31 + shift) / base, rounded up.

  [[gnu::cold]] static index_digit of(std::size_t count) {
    const auto base = static_cast<unsigned>(larger<std::size_t>(count, 1));
    const auto shift = static_cast<unsigned>(63 - __builtin_clzll(2 * std::uint64_t{base} - 1));
    return {base, static_cast<unsigned>(divide_up(std::uint64_t{1} << (31 + shift), base)), shift};
  }

  /// Takes the digit off `index`, and gives it.
  __device__ GPUKIT_INLINE unsigned take(unsigned& index) const {
    const unsigned all = index;
    index = __umulhi(2 * all, factor) >> shift;
    return all - index * base;
  }
};

/// `count` things in groups of which the last may be short.
struct grouping {
  unsigned size, last, last_size;

  static grouping of(std::size_t count, unsigned size) {
    const std::size_t last = (count - 1) / size;
    return {size, static_cast<unsigned>(last), static_cast<unsigned>(count - last * size)};
  }

  [[nodiscard]] __device__ GPUKIT_INLINE unsigned size_of(unsigned group) const {
    return group == last ? last_size : size;
  }
};

/// Finds the matrices of a numbered product of a batch.
struct batch_walk {
  struct place {
    std::size_t steps[3];  ///< As in batch_axis.
    unsigned matrices;     ///< How many of the group exist.
  };

  int rank;
  grouping groups;
  struct {
    index_digit digit;
    std::size_t steps[3];
  } axes[max_batch_axes];

  /// A number stands for a `group` of neighbours along the first axis.
  [[gnu::cold]] static batch_walk over(const batch_layout& batches, unsigned group = 1) {
    batch_walk walk{batches.rank, grouping::of(batches.first_extent(), group), {}};
    for (int i = 0; i < batches.rank; ++i) {
      const batch_axis& axis = batches.axes[i];
      const std::size_t each = i == 0 ? group : 1;
      walk.axes[i] = {index_digit::of(divide_up(axis.extent, each)),
                      {axis.steps[0] * each, axis.steps[1] * each, axis.steps[2] * each}};
    }
    return walk;
  }

  [[nodiscard]] __device__ GPUKIT_INLINE place operator[](unsigned number) const {
    place found{{}, 1};
    GPUKIT_NO_UNROLL for (int i = 0; i < rank; ++i) {
      const unsigned index = axes[i].digit.take(number);
      GPUKIT_UNROLL for (unsigned role = 0; role < 3; ++role)
        found.steps[role] += index * axes[i].steps[role];
      if (i == 0) found.matrices = groups.size_of(index);
    }
    return found;
  }
};

/// What a block, or a cluster of blocks, makes of C at a time.
struct tile_extents {
  unsigned rows = 0, cols = 0;
  unsigned matrices = 1;

  [[nodiscard, gnu::cold]] std::size_t count_in(const product_layout& product) const {
    const std::size_t first = product.batches.first_extent();
    return divide_up(product.rows, rows) * divide_up(product.cols, cols) *
           divide_up(first, matrices) * (product.batches.count() / first);
  }

  /// These extents, clamped to those of a matrix of C.
  [[nodiscard]] tile_extents within(const product_layout& product) const {
    return {static_cast<unsigned>(smaller<std::size_t>(rows, product.rows)),
            static_cast<unsigned>(smaller<std::size_t>(cols, product.cols)), matrices};
  }
};

/// How k is shared among blocks. The last tiles, which would leave multiprocessors idle, are each
/// summed in `parts`. The `whole_tiles` before them are not.
struct k_sharing {
  std::size_t whole_tiles = 0;
  std::size_t part_depth = 1;
  unsigned parts = 1;
};

struct work_item {
  static constexpr unsigned all_of_k = ~0U;

  std::size_t row, col;
  unsigned rows, cols;  ///< Those of its tile that lie inside C.
  batch_walk::place batch;
  std::size_t k_first, k_count;
  unsigned slot;  ///< The number of its tile of partial sums, or `all_of_k`.
};

/// Maps a block's number to its work_item. Items are numbered in one dimension, since a grid's y
/// stops at 65,535.
struct work_grid {
  unsigned whole_tiles, items;
  index_digit in_matrix, in_band;
  index_digit band_height, last_band_height;  ///< Items go down a band before they go across.
  unsigned full_bands;
  grouping rows, cols;
  index_digit shared_tiles;
  std::size_t k, part_depth;
  batch_walk batches;

  /// Throws launch_error if there are more items than a grid can have blocks.
  [[gnu::cold]] static work_grid over(const product_layout& product, const tile_extents& tile,
                                      const k_sharing& sharing, source_location caller) {
    const std::size_t tiles = tile.count_in(product);
    const std::size_t whole = sharing.parts == 1 ? tiles : smaller(sharing.whole_tiles, tiles);
    const std::size_t items = whole + (tiles - whole) * sharing.parts;
    checked_grid(items, 1, caller);
    const std::size_t down = divide_up(product.rows, tile.rows);
    const std::size_t across = divide_up(product.cols, tile.cols);
    const auto band = smaller<std::size_t>(down, matmul_band_rows / tile.rows);
    return {static_cast<unsigned>(whole),
            static_cast<unsigned>(items),
            index_digit::of(down * across),
            index_digit::of(band * across),
            index_digit::of(band),
            index_digit::of(down % band),
            static_cast<unsigned>(down / band),
            grouping::of(product.rows, tile.rows),
            grouping::of(product.cols, tile.cols),
            index_digit::of(tiles - whole),
            product.k,
            sharing.part_depth,
            batch_walk::over(product.batches, tile.matrices)};
  }

  /// The tile `number`, with all of k.
  [[nodiscard]] __device__ GPUKIT_INLINE work_item whole_tile(unsigned number) const {
    unsigned band = in_matrix.take(number);
    unsigned across = in_band.take(band);
    const index_digit height = band < full_bands ? band_height : last_band_height;
    const unsigned down = band * band_height.base + height.take(across);
    return {std::size_t{down} * rows.size,
            std::size_t{across} * cols.size,
            rows.size_of(down),
            cols.size_of(across),
            batches[number],
            0,
            k,
            work_item::all_of_k};
  }

  [[nodiscard]] __device__ GPUKIT_INLINE work_item item(unsigned index) const {
    unsigned part = index - whole_tiles;
    work_item found =
        whole_tile(index < whole_tiles ? index : whole_tiles + shared_tiles.take(part));
    if (index >= whole_tiles) {
      found.k_first = part * part_depth;
      found.k_count = smaller(part_depth, k - found.k_first);
      found.slot = index - whole_tiles;
    }
    return found;
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
