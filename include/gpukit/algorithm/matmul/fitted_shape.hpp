/// \file
/// The shapes that the fitted kernel's tile can have, and how its threads share one.
#pragma once

#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The least power of two that is at least `count`, but no more than `most`.
inline unsigned covering_power(std::size_t count, unsigned most) {
  unsigned power = 1;
  while (power < count && power < most) power *= 2;
  return power;
}

/// How a block's threads share a tile. All members are powers of two, and the first four multiply
/// to the threads of a block.
struct fitted_shape {
  unsigned down, across;  ///< Threads along a matrix's rows, and along its columns.
  unsigned matrices;
  unsigned slices;  ///< Groups of threads that make the same sums from different steps of k.
  unsigned depth;   ///< The steps of k in shared memory.

  /// A thread holds `side` x `side` sums, and loads as many elements of each operand at a time.
  static fitted_shape of(unsigned side, unsigned threads, const tile_extents& tile, std::size_t k) {
    const unsigned down = tile.rows / side;
    const unsigned across = tile.cols / side;
    return {down, across, tile.matrices, threads / (down * across * tile.matrices),
            covering_power(k, threads * side / (larger(down, across) * tile.matrices))};
  }
};

/// Calls `use(tile)` for the tiles that are worth an estimate, from the largest down to one that
/// makes `enough` work items.
template <class Use>
void for_each_fitted_tile(unsigned side, unsigned threads, const product_layout& product,
                          std::size_t enough, const Use& use) {
  const unsigned most_down = covering_power(divide_up(product.rows, side), threads);
  const unsigned most_across = covering_power(divide_up(product.cols, side), threads);
  const unsigned most_matrices = covering_power(product.batches.first_extent(), threads);
  const unsigned most_short = smaller(most_down, most_across);
  const auto with_short_side = [&](unsigned area, unsigned count) {
    return most_across <= most_down ? tile_extents{area / count * side, count * side}
                                    : tile_extents{count * side, area / count * side};
  };
  for (unsigned area = smaller(threads, most_down * most_across * most_matrices); area != 0;
       area /= 2) {
    tile_extents tile{most_down * side, most_across * side, area / (most_down * most_across)};
    if (tile.matrices == 0) {
      unsigned count = 1;
      while (count < most_short && 4 * count * count <= area) count *= 2;
      tile = with_short_side(area, count);
      // A narrower tile may overhang the matrix less.
      if (count > 1 && 2 * area / count <= larger(most_down, most_across)) {
        use(with_short_side(area, count / 2));
      }
    }
    // A thread stores `side` sums in a row along one axis, which is that of the matrices if any.
    if (tile.matrices > 1 && tile.matrices < side) continue;
    use(tile);
    if (tile.count_in(product) >= enough) return;
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
