/// \file
/// Cuts a product into work items: a tile of C, and a part of k.
#pragma once

#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

struct work_item {
  std::size_t row, col;
  std::size_t k_first, k_count;
  unsigned part;
};

/// Items are numbered in one dimension, since a grid's y stops at 65,535.
struct work_grid {
  unsigned tile_rows, tile_cols;
  std::size_t down, across;
  unsigned parts;
  unsigned band;  ///< Items go down this many tiles before they go across.
  std::size_t k, part_depth;

  /// `part_depth` is not 0.
  static work_grid over(std::size_t rows, std::size_t cols, std::size_t k, unsigned tile_rows,
                        unsigned tile_cols, std::size_t part_depth) {
    const std::size_t down = divide_up(rows, tile_rows);
    return {tile_rows,
            tile_cols,
            down,
            divide_up(cols, tile_cols),
            static_cast<unsigned>(larger<std::size_t>(divide_up(k, part_depth), 1)),
            static_cast<unsigned>(smaller<std::size_t>(down, matmul_band_rows / tile_rows)),
            k,
            part_depth};
  }

  [[nodiscard]] GPUKIT_FN std::size_t items() const { return down * across * parts; }

  [[nodiscard]] __device__ GPUKIT_INLINE work_item item(unsigned index) const {
    const auto tiles = static_cast<unsigned>(down * across);
    const unsigned band_tiles = band * static_cast<unsigned>(across);
    const unsigned part = index / tiles;
    const unsigned top = index % tiles / band_tiles * band;
    const unsigned within = index % tiles % band_tiles;
    const unsigned height = smaller(static_cast<unsigned>(down) - top, band);
    return {std::size_t{top + within % height} * tile_rows,
            std::size_t{within / height} * tile_cols, part * part_depth,
            smaller(part_depth, k - part * part_depth), part};
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
