/// \file
/// Gives a pipelined kernel one operand: in place if it can copy that, or else repacked.
#pragma once

#include <gpukit/algorithm/matmul/design.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/pipelined/planar_operand.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A repacking block moves a square of this side.
inline constexpr unsigned repack_side = 64;

/// Bulk copies count in 32 bits, with a sign.
inline constexpr std::size_t max_pipelined_size = INT32_MAX - 1024;

struct repack_job {
  const operation& call;
  strided_matrices from;
  planar_operand to;
  batch_layout matrices;  ///< `steps[0]` count in `from`, and `steps[1]` in `to`.
  /// Whether the two parts of each complex number become two rows or columns, as well as two steps
  /// of k.
  bool doubles_outer;
  operand_magnitudes* magnitudes;
  kernel_gate gate;
  bool is_follow_up;
};

/// Where a pipelined kernel finds one operand. Whether to repack is decided for the whole operand,
/// so no panel needs more scratch than the first.
///
/// A complex product is a real one of twice the depth and twice the width. A and C are the same in
/// memory either way, and each `x + iy` of B is repacked as the block `[x y; -y x]`.
class operand_source {
 public:
  [[gnu::cold]] operand_source(const product_layout& whole, matrix_role role,
                               const operand_needs& needs)
      : needs_(&needs),
        role_(role),
        outer_major_(needs.of[role] == directions::across_k ||
                     (needs.of[role] == directions::either &&
                      whole.of[role].outer_stride < whole.of[role].inner_stride)),
        in_place_(can_copy_in_place(whole)) {}

  [[nodiscard]] bool in_place() const { return in_place_; }

  /// How the kernel sees this operand of `panel`. Repacked, it lies at `scratch`.
  [[nodiscard, gnu::cold]] planar_operand view(const product_layout& panel,
                                               const char* scratch) const {
    if (in_place_) return where_it_is(panel);
    planar_operand packed = where_it_is(panel);
    const std::size_t bytes = packed.length() * needs_->stored_bytes;
    packed.data = scratch;
    packed.pitch = round_up(bytes, bytes >= std::size_t{4} * line_bytes ? line_bytes : 32);
    // A bulk copy that crosses an operand's edge is slow, and integers' digits are copied many
    // times. So zeros fill their pitch, and the last square of a large operand. Split floats are
    // left out: on an H100, filling both gained them nothing at 1,000^3.
    const bool has_digits = needs_->cuts_values && needs_->stored_bytes == 1;
    const std::size_t filled = has_digits ? packed.pitch : round_up(bytes, 16);
    packed.zeros_in_line = static_cast<unsigned>((filled - bytes) / needs_->stored_bytes);
    if (has_digits && packed.lines() >= std::size_t{8} * repack_side) {
      packed.zero_lines = static_cast<unsigned>((0 - packed.lines()) % repack_side);
    }
    packed.plane_pitch = round_up(packed.padded_lines() * packed.pitch, 256);
    packed.planes = panel.batches.distinct(role_) * needs_->planes;
    return packed;
  }

  [[nodiscard, gnu::cold]] std::size_t scratch_bytes(const product_layout& panel) const {
    if (in_place_) return 0;
    const planar_operand packed = view(panel, nullptr);
    return packed.planes * packed.plane_pitch;
  }

  /// Makes the steps of `batches` count repacked matrices, and gives repack_job::matrices.
  batch_layout renumber(batch_layout& batches) const {
    batch_layout distinct;
    std::size_t before = 1;
    for (int i = 0; i < batches.rank; ++i) {
      batch_axis& axis = batches.axes[i];
      if (axis.steps[role_] == 0) continue;
      distinct.axes[distinct.rank++] = {axis.extent, {axis.steps[role_], before}};
      axis.steps[role_] = before;
      before *= axis.extent;
    }
    return distinct;
  }

  [[nodiscard]] bool doubles_outer() const { return needs_->reals == 2 && role_ == role_b; }

 private:
  [[nodiscard]] planar_operand where_it_is(const product_layout& panel) const {
    const strided_matrices& from = panel.of[role_];
    return {from.data,
            panel.outer(role_) * (doubles_outer() ? 2 : 1),
            panel.k * needs_->reals,
            (outer_major_ ? from.inner_stride : from.outer_stride) * from.element_bytes,
            from.matrix_stride * from.element_bytes,
            panel.batches.reach(role_) + 1,
            outer_major_};
  }

  /// Whether the kernel can read the operand without repacking. A pitch has 40 bits in a bulk copy.
  [[nodiscard]] bool can_copy_in_place(const product_layout& whole) const {
    const strided_matrices& from = whole.of[role_];
    const planar_operand own = where_it_is(whole);
    if (needs_->cuts_values || (needs_->reals == 2 && (doubles_outer() || outer_major_)) ||
        (outer_major_ ? from.outer_stride : from.inner_stride) != 1 || own.pitch == 0 ||
        (own.pitch | own.plane_pitch) >> 40 != 0 || own.planes > max_pipelined_size) {
      return false;
    }
    const bool length_is_aligned = needs_->alignment[role_] != line_alignment::word_and_length ||
                                   own.length() * needs_->stored_bytes % 16 == 0;
    return needs_->alignment[role_] == line_alignment::element ||
           (own.alignment() == 16 && length_is_aligned);
  }

  const operand_needs* needs_;
  matrix_role role_;
  bool outer_major_;
  bool in_place_;
};

/// Whether bulk copies can write C, which needs no element of it to be read.
[[gnu::cold]] inline bool can_store_in_bulk(const product_layout& product) {
  const strided_matrices& c = product.of[role_c];
  const std::size_t pitches = (c.outer_stride | c.matrix_stride) * c.element_bytes;
  const std::size_t ends =
      reinterpret_cast<std::uintptr_t>(c.data) | product.cols * c.element_bytes;
  return (c.element_bytes == 2 || c.element_bytes == 4) && !product.reads_c &&
         !product.has_transcendental && product.bias.row_stride == 0 && c.inner_stride == 1 &&
         c.outer_stride != 0 && pitches >> 40 == 0 && (pitches | ends) % 16 == 0 &&
         product.batches.reach(role_c) < max_pipelined_size;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
