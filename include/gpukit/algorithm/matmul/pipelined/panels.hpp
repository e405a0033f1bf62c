/// \file
/// Cuts a product into panels whose repacked operands fit in scratch memory.
#pragma once

#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/pipelined/planar_operand.hpp>
#include <gpukit/algorithm/matmul/pipelined/source.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Panels are multiples of this, which keeps them aligned.
inline constexpr std::size_t least_panel_side = 128;

/// The start of scratch is kept for a product_magnitudes.
inline constexpr std::size_t magnitudes_bytes = round_up(sizeof(product_magnitudes), 256);

/// The sources of both operands of a pipelined kernel, and the size of the panels.
class panel_plan {
 public:
  /// It cuts the batches first, and then whichever operand is larger. If no panel is small enough,
  /// packed_bytes() is more than `limit`.
  [[gnu::cold]] panel_plan(const product_layout& whole, const operand_needs& needs,
                           std::size_t limit)
      : sources_{{whole, role_a, needs}, {whole, role_b, needs}},
        first_(whole),
        magnitudes_bytes_(needs.cuts_values ? magnitudes_bytes : 0) {
    for (int axis = whole.axes() - 1; axis >= 2; --axis) {
      while (first_.extent(axis) > 1 && packed_bytes() > limit) {
        first_.set_extent(axis, divide_up(first_.extent(axis), 2));
      }
    }
    while (packed_bytes() > limit) {
      const std::size_t a_bytes = first_.rows > least_panel_side ? bytes_of(role_a) : 0;
      const std::size_t b_bytes = first_.cols > least_panel_side ? bytes_of(role_b) : 0;
      if (a_bytes + b_bytes == 0) break;
      std::size_t& side = a_bytes > b_bytes ? first_.rows : first_.cols;
      side = round_up(divide_up(side, 2), least_panel_side);
    }
  }

  [[nodiscard]] const operand_source& source(matrix_role role) const { return sources_[role]; }

  /// No other panel is larger along any axis.
  [[nodiscard]] const product_layout& first() const { return first_; }

  /// Scratch holds any product_magnitudes, then a panel of A, one of B, and the sums of the parts
  /// of k.
  [[nodiscard]] std::size_t offset_of(matrix_role role) const {
    return magnitudes_bytes_ + (role == role_b ? bytes_of(role_a) : 0);
  }
  [[nodiscard]] std::size_t bytes_of(matrix_role role) const {
    return sources_[role].scratch_bytes(first_);
  }
  [[nodiscard]] std::size_t packed_bytes() const { return offset_of(role_b) + bytes_of(role_b); }

  [[nodiscard, gnu::cold]] std::size_t count_in(const product_layout& whole) const {
    std::size_t panels = 1;
    for (int axis = 0; axis < whole.axes(); ++axis) {
      panels *= divide_up(whole.extent(axis), first_.extent(axis));
    }
    return panels;
  }

  /// The panel `number`. They go down the rows first, so that each part of B is repacked once.
  [[nodiscard, gnu::cold]] product_layout panel_of(product_layout whole, std::size_t number) const {
    for (int axis = 0; axis < whole.axes(); ++axis) {
      const std::size_t each = first_.extent(axis);
      const std::size_t along = divide_up(whole.extent(axis), each);
      if (along > 1) whole.cut(axis, number % along * each, each);
      number /= along;
    }
    return whole;
  }

 private:
  operand_source sources_[2];  // NOLINT(modernize-use-default-member-init): it needs arguments
  product_layout first_;
  std::size_t magnitudes_bytes_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
