/// \file
/// Estimates how long a kernel would take over a product, and how best to share out its k.
#pragma once

#include <gpukit/algorithm/matmul/card.hpp>
#include <gpukit/algorithm/matmul/design.hpp>
#include <gpukit/algorithm/matmul/fitted_shape.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/pipelined/panels.hpp>
#include <gpukit/algorithm/matmul/pipelined/source.hpp>
#include <gpukit/algorithm/matmul/plan.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// What a plan must keep to.
struct matmul_limits {
  std::size_t packed_bytes = max_packed_bytes;
  std::size_t partial_bytes = max_partial_bytes;
  /// The rest are for tests and tuning. If given, they win over the estimates.
  matmul_kernel kernel = matmul_kernel::none;
  unsigned tile_rows = 0, tile_cols = 0;
  unsigned k_parts = 0;
  std::size_t whole_tiles = 0;  ///< With `k_parts`, the tiles whose k is not shared.

  bool operator==(const matmul_limits&) const = default;
};

/// The limits that every matmul() keeps to. Change it only while no call is running.
GPUKIT_SHARED_STATE inline constinit matmul_limits limits_of_matmul;

struct schedule {
  k_sharing sharing;
  std::size_t partial_bytes = 0;
  double clocks = 0;
};

/// The time of things that mostly overlap: the longest, and a fifth more if two are equal.
inline double overlapped(double x, double y, double z) {
  return std::sqrt(std::sqrt(x * x * x * x + y * y * y * y + z * z * z * z));
}

inline double ratio_of(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// How many times its own bytes a kernel reads of an operand, in runs of `depth` steps of k or of
/// `width` rows or columns. A short run wastes the rest of the sectors at its ends.
inline double read_factor(const product_layout& product, matrix_role role, std::size_t depth,
                          std::size_t width) {
  const strided_matrices& from = product.of[role];
  const bool along_k = from.inner_stride < from.outer_stride;
  const std::size_t run = along_k ? depth : width;
  if (run >= (along_k ? product.k : product.outer(role))) return 1;
  const auto bytes = static_cast<double>(run * from.element_bytes);
  return 1 + wasted_run_bytes * wasted_run_bytes / (bytes * bytes);
}

/// How many times its own bytes the writes of C cost. If its lines start inside sectors, the cache
/// must fetch the rest of those, and fewer blocks on a multiprocessor hide less of the wait.
inline double write_factor(const product_layout& product, std::size_t resident_blocks) {
  const strided_matrices& c = product.of[role_c];
  const std::size_t pitch = larger(c.outer_stride, c.inner_stride) * c.element_bytes;
  if (pitch % 16 == 0 || pitch < line_bytes) return 1;
  return 1 + ragged_write_factor / static_cast<double>(resident_blocks * c.element_bytes);
}

/// How many times design_costs::copy is charged in one step of a pipelined kernel.
inline double costly_copies(const matmul_design& design, const tile_extents& tile,
                            const panel_plan& sources) {
  const tile_extents present = tile.within(sources.first());
  double copies = 0;
  for (const matrix_role role : {role_a, role_b}) {
    const planar_operand from = sources.source(role).view(sources.first(), nullptr);
    const double lines = (role == role_a ? present.rows : present.cols) / 64.0;
    if (design.kernel == matmul_kernel::wgmma) {
      // A cluster's blocks each load half of both tiles.
      copies +=
          lines * design.rows / tile.rows * (from.pitch % line_bytes == 0 ? whole_line_factor : 1);
    } else if (design.needs.alignment[role] == line_alignment::element && from.alignment() < 16) {
      copies += (from.alignment() == 2 ? odd_copy_factor : 1) * (1 + lines) / 2;
    }
  }
  return copies;
}

/// The times of one design with one tile, over one product or panel.
class product_estimate {
 public:
  /// `sources` is null unless the design is pipelined.
  [[gnu::cold]] product_estimate(const matmul_design& design, const tile_extents& tile,
                                 const product_layout& product, const panel_plan* sources,
                                 const card_rates& card)
      : costs_(&design.costs),
        card_(&card),
        k_(product.k),
        depth_(design.depth),
        rounds_(design.rounds),
        tiles_(tile.count_in(product)),
        places_(card.multiprocessors),
        resident_(smaller<std::size_t>(design.resident_blocks,
                                       (card.shared_bytes + 1024) / (design.shared_bytes + 1024))),
        can_share_(tile.matrices == 1),
        tile_elements_(std::size_t{tile.within(product).rows} * tile.within(product).cols),
        sum_bytes_(design.sum_bytes),
        step_(design.unit_products * design.rows * design.cols * design.depth /
              (reachable_rate * card.rate_of(design.unit))),
        tile_(costs_->tile),
        general_store_(costs_->store / 4096 *
                       ratio_of(product.batches.count() * product.rows * product.cols, tiles_)) {
    if (design.kind == tiling::fitted) {
      const fitted_shape shape = fitted_shape::of(design.rows, design.threads, tile, product.k);
      depth_ = shape.depth;
      const double cells = ratio_of(std::size_t{tile.rows + tile.cols} * tile.matrices * depth_,
                                    std::size_t{2} * design.rows * design.cols * design.threads);
      const double used = ratio_of(k_, round_up(larger<std::size_t>(k_, 1), depth_));
      step_ = larger(costs_->step, step_ * design.threads) * used *
                  static_cast<double>(divide_up(depth_, shape.slices)) +
              costs_->copy * cells;
    } else {
      const unsigned blocks = tile.rows / design.rows;
      places_ = larger<std::size_t>(places_ / blocks, 1);
      tile_ += (blocks - 1) * cluster_tile_clocks;
      general_store_ *= (product.has_column_major_output() ? column_store_factor : 1) / blocks;
      step_ = larger(costs_->step, step_) +
              (sources == nullptr ? 0 : costs_->copy * costly_copies(design, tile, *sources));
    }
    store_ =
        design.kernel == matmul_kernel::wgmma && can_store_in_bulk(product) ? 0 : general_store_;
    for (const matrix_role role : {role_a, role_b, role_c}) {
      const std::size_t inner = role == role_c ? product.cols : product.k;
      bytes_ += static_cast<double>(product.batches.distinct(role) * product.outer(role) * inner *
                                    product.of[role].element_bytes) *
                (role == role_c
                     ? write_factor(product, resident_)
                     : read_factor(product, role, depth_, role == role_a ? tile.rows : tile.cols));
    }
  }

  /// Tries k whole, and shared so that the last tiles just fill the device, or do so a few times.
  /// The last tiles are those left over when every multiprocessor gets as many tiles as the others,
  /// or as many sets of resident blocks.
  [[nodiscard, gnu::cold]] schedule best(const matmul_limits& limits) const {
    if (limits.k_parts != 0) {
      return with_parts(smaller(limits.whole_tiles, tiles_ - 1), limits.k_parts, limits);
    }
    schedule fastest = with_parts(0, 1, limits);
    if (k_ <= depth_ || fastest.clocks < costs_->start + merge_start_clocks) return fastest;
    std::size_t tried = 0;
    for (const std::size_t last : {tiles_ % places_, tiles_ % (places_ * resident_)}) {
      if (last == std::exchange(tried, last)) continue;
      for (const std::size_t quarters : {1U, 2U, 4U, 8U, 12U, 16U, 24U}) {
        const std::size_t parts = quarters * places_ / 4 / last;
        if (parts < 2) continue;
        const schedule other = with_parts(tiles_ - last, parts, limits);
        if (other.clocks < fastest.clocks) fastest = other;
      }
    }
    return fastest;
  }

 private:
  [[nodiscard, gnu::cold]] schedule with_parts(std::size_t whole_tiles, std::size_t wanted,
                                               const matmul_limits& limits) const {
    const auto all_steps = larger<std::size_t>(divide_up(k_, depth_), 1);
    const std::size_t part_bytes = (tiles_ - whole_tiles) * tile_elements_ * sum_bytes_;
    const std::size_t most = can_share_ && wanted > 1 ? limits.partial_bytes / part_bytes : 1;
    const std::size_t steps = divide_up(all_steps, larger<std::size_t>(smaller(wanted, most), 1));
    const std::size_t parts = divide_up(all_steps, steps);
    if (parts == 1) whole_tiles = tiles_;

    double busy = 0;
    double waiting = 0;
    const auto add_items = [&](std::size_t items, double count, double store) {
      const std::size_t turns = divide_up(items, places_);
      const double work = count * step_ + tile_ + store;
      busy += static_cast<double>(turns) * work;
      waiting += static_cast<double>(divide_up(turns, resident_)) *
                 (work * costs_->alone + count * costs_->step_latency + costs_->tile_latency);
    };
    add_items(whole_tiles, ratio_of(divide_up(k_ * rounds_, depth_), rounds_), store_);
    add_items((tiles_ - whole_tiles) * parts, static_cast<double>(steps), general_store_);
    double clocks =
        costs_->start + overlapped(busy, waiting, costs_->memory * bytes_ / card_->bytes_per_clock);
    const std::size_t partial_bytes = parts == 1 ? 0 : parts * part_bytes;
    if (parts > 1) {
      clocks += merge_start_clocks +
                merge_memory_factor * static_cast<double>(partial_bytes) / card_->bytes_per_clock +
                merge_element_clocks * ratio_of(part_bytes / sum_bytes_, card_->multiprocessors);
    }
    return {{whole_tiles, steps * depth_, static_cast<unsigned>(parts)}, partial_bytes, clocks};
  }

  const design_costs* costs_;
  const card_rates* card_;
  std::size_t k_, depth_, rounds_, tiles_;
  std::size_t places_;  ///< Multiprocessors, or clusters of them.
  std::size_t resident_;
  bool can_share_;
  std::size_t tile_elements_, sum_bytes_;
  double step_, tile_, general_store_;
  double store_ = 0;  ///< For a tile that has all of k.
  double bytes_ = 0;
};

/// The time to repack both operands of one panel.
[[gnu::cold]] inline double repacking_clocks(const panel_plan& panels, const card_rates& card) {
  double clocks = 0;
  for (const matrix_role role : {role_a, role_b}) {
    if (panels.source(role).in_place()) continue;
    const product_layout& panel = panels.first();
    const planar_operand packed = panels.source(role).view(panel, nullptr);
    const std::size_t matrices = panel.batches.distinct(role);
    const std::size_t squares =
        matrices * divide_up(packed.outer, repack_side) * divide_up(packed.k, repack_side);
    const std::size_t bytes = panels.bytes_of(role) +
                              matrices * panel.outer(role) * panel.k * panel.of[role].element_bytes;
    clocks += repack_start_clocks +
              larger(repack_memory_factor * static_cast<double>(bytes) / card.bytes_per_clock,
                     repack_square_clocks * ratio_of(squares, card.multiprocessors));
  }
  return clocks;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
