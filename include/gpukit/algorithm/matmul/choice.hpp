/// \file
/// Finds the fastest way to compute a product among the *offers*, the kernels compiled for its
/// types. It touches no device.
#pragma once

#include <gpukit/algorithm/matmul/card.hpp>
#include <gpukit/algorithm/matmul/design.hpp>
#include <gpukit/algorithm/matmul/fitted_shape.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/pipelined/panels.hpp>
#include <gpukit/algorithm/matmul/plan.hpp>
#include <gpukit/algorithm/matmul/schedule.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/immovable.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// With a shorter k, the IEEE kernel rounds so few times that precision::split could not match it.
inline constexpr std::size_t least_split_depth = 128;

struct matmul_choice {
  const matmul_candidate* offer = nullptr;
  bool transposed = false;  ///< It computes C' = B'A'.
  tile_extents tile;
  schedule work;
  std::size_t packed_limit = 0;  ///< The scratch limit that its panel_plan was made with.
  std::size_t scratch_bytes = 0;

  [[nodiscard]] matmul_plan plan() const {
    const matmul_design& design = offer->design;
    return {
        design.kernel, design.mode,        design.kind == tiling::fitted ? tile.rows : design.rows,
        tile.cols,     work.sharing.parts, scratch_bytes};
  }
};

/// The offers for one call. The first is the fitted kernel, which can make any product anywhere.
struct candidate_list {
  const matmul_candidate* first;
  std::size_t count;

  [[nodiscard]] const matmul_candidate* begin() const { return first; }
  [[nodiscard]] const matmul_candidate* end() const { return first + count; }
};

/// Estimates every way in which the offers can make a product, and keeps the fastest.
class matmul_chooser : immovable {
 public:
  explicit matmul_chooser(const card_rates& card) : card_(card) {}
  virtual ~matmul_chooser() = default;

  [[gnu::cold]] matmul_choice choose(const candidate_list& offers, const product_layout& product,
                                     precision mode, const matmul_limits& limits) {
    limits_ = limits;
    best_ = {};
    const bool is_forced = limits.kernel != matmul_kernel::none || limits.tile_cols != 0;
    for (const matmul_candidate& offer : offers) {
      const matmul_design& design = offer.design;
      if (design.mode != precision::ieee && design.mode != mode) continue;
      if (best_.offer != nullptr && !is_forced && design.costs.start > best_.work.clocks) continue;
      if (design.kind == tiling::pipelined) {
        try_pipelined(offer, product);
      } else {
        try_generic(offer, product);
      }
    }
    return best_;
  }

 private:
  /// Whether the offer's kernel was compiled for the device. It is asked only of one that would
  /// win, since the answer loads the kernel.
  [[nodiscard]] virtual bool can_run(const matmul_candidate& offer) const = 0;

  [[gnu::cold]] void try_generic(const matmul_candidate& offer, const product_layout& product) {
    const matmul_design& design = offer.design;
    const auto try_tile = [&](const tile_extents& tile) {
      const schedule work = product_estimate(design, tile, product, nullptr, card_).best(limits_);
      consider({&offer, false, tile, work, 0, work.partial_bytes});
    };
    const unsigned forced_area =
        limits_.tile_rows / design.rows * (limits_.tile_cols / design.cols);
    if (design.kind == tiling::fixed) {
      try_tile({design.rows, design.cols});
    } else if (forced_area != 0 && design.threads % forced_area == 0) {
      try_tile({limits_.tile_rows, limits_.tile_cols});
    } else {
      for_each_fitted_tile(design.rows, design.threads, product, 8 * card_.multiprocessors,
                           try_tile);
    }
  }

  [[gnu::cold]] void try_pipelined(const matmul_candidate& offer, const product_layout& product) {
    const matmul_design& design = offer.design;
    const operand_needs& needs = design.needs;
    const std::size_t longest = larger(larger(product.rows, product.cols), product.k);
    if (product.k < (design.mode == precision::split ? least_split_depth : 1) ||
        longest > max_pipelined_size / needs.reals || design.shared_bytes > card_.shared_bytes) {
      return;
    }
    try_clusters(offer, product, false);
    // The transposed product can avoid a repacking, or suit a tall tile.
    const bool is_asymmetric = needs.of[role_a] != needs.of[role_b] || needs.reals == 2 ||
                               (design.rows > design.cols && product.rows < design.rows);
    if (product.commutes && is_asymmetric) try_clusters(offer, product.transposed(), true);
  }

  [[gnu::cold]] void try_clusters(const matmul_candidate& offer, const product_layout& product,
                                  bool transposed) {
    const matmul_design& design = offer.design;
    const panel_plan panels(product, design.needs, limits_.packed_bytes);
    const std::size_t packed_bytes = panels.packed_bytes();
    if (packed_bytes > limits_.packed_bytes) return;
    // Clearing the product_magnitudes takes a launch. precision::split adds three: to check them,
    // and for the IEEE kernels that are queued in case the values cannot be split.
    const int launches = design.mode == precision::split ? 4 : int{design.needs.cuts_values};
    const double repacking = repacking_clocks(panels, card_);
    const unsigned most_blocks = product.rows > design.rows ? design.cluster_blocks : 1;
    for (unsigned blocks = 1; blocks <= most_blocks; ++blocks) {
      const tile_extents tile{blocks * design.rows, design.cols};
      if (tile.count_in(product) > max_pipelined_size) continue;
      schedule work = product_estimate(design, tile, panels.first(), &panels, card_).best(limits_);
      work.clocks = (work.clocks + repacking) * static_cast<double>(panels.count_in(product)) +
                    launches * repack_start_clocks;
      consider({&offer, transposed, tile, work, limits_.packed_bytes,
                packed_bytes + work.partial_bytes});
    }
  }

  [[gnu::noinline]] void consider(const matmul_choice& other) {
    const int gain = best_.offer == nullptr ? 1 : forced_matches(other) - forced_matches(best_);
    const bool wins = gain > 0 || (gain == 0 && other.work.clocks < best_.work.clocks);
    if (wins && (other.offer->design.kind == tiling::fitted || can_run(*other.offer)))
      best_ = other;
  }

  /// Ranks a choice by how well it matches the kernel and tile that a test forces.
  [[nodiscard]] int forced_matches(const matmul_choice& choice) const {
    const matmul_plan plan = choice.plan();
    return 4 * int{plan.kernel == limits_.kernel} + 2 * int{plan.tile_cols == limits_.tile_cols} +
           int{plan.tile_rows == limits_.tile_rows};
  }

  card_rates card_;
  matmul_limits limits_;
  matmul_choice best_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
