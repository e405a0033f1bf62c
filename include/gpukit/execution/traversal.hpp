/// \file
/// The part of a plan that chooses the order in which a kernel visits a statement's indices. Like
/// the rest of the plan, it touches no device and no element.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/execution/statement.hpp>
#include <gpukit/memory/reindexing.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Below this many elements, setting tiles up costs more than they save.
inline constexpr std::size_t least_elements_for_tiles = std::size_t{1} << 16;

/// If input and output both have contiguous rows this long, and packs line up, tiles gain nothing.
inline constexpr std::size_t least_bytes_in_shared_row = 512;

/// The axis along which `r`'s elements lie closest, or -1 if it has only one element.
inline int fastest_axis(const region& r) {
  if (r.distinct_size() < 2) return -1;
  return memory_order(r).source[r.dims.rank - 1];
}

/// The operand that follows the statement's indices and has the most memory to move, or null.
inline const region* largest_operand(const statement& work, std::size_t count) {
  const region* largest = nullptr;
  std::size_t most = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const operand& each = work.operands[i];
    const std::size_t bytes = each.memory.distinct_size() * each.memory.element_bytes;
    if (!each.follows_indices() || each.kind == operand_kind::positions || bytes <= most) continue;
    largest = &each.memory;
    most = bytes;
  }
  return largest;
}

/// An operand of fewer bytes than this stays in the cache while it is repeated.
inline constexpr std::size_t least_bytes_to_leave_cache = std::size_t{4} << 20;

/// An operand's elements are read `count` times, `period` indices apart. 0 means no repetition.
struct repetition {
  std::size_t count = 0, period = 0;
};

/// The repetition that would fetch the most from memory again, among `count` operands of a
/// statement that has `size` indices.
inline repetition costliest_repetition(const region* operands, std::size_t count,
                                       std::size_t size) {
  repetition costliest;
  std::size_t most = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (operands[i].size() != size || size * operands[i].element_bytes < least_bytes_to_leave_cache)
      continue;
    const region r = merged(operands[i]);
    std::size_t inner_bytes = r.element_bytes;
    for (int axis = r.dims.rank; axis-- > 0;) {
      if (r.strides[axis] != 0) {
        inner_bytes *= r.dims[axis];
        continue;
      }
      const std::size_t again = r.distinct_size() * r.element_bytes * (r.dims[axis] - 1);
      if (inner_bytes < least_bytes_to_leave_cache || again <= most) continue;
      most = again;
      costliest = {r.dims[axis], r.dims.size(axis + 1)};
    }
  }
  return costliest;
}

enum class assignment_kernel : std::uint8_t {
  in_order,  ///< Index after index.
  patches,   ///< In small squares of `matrix`, since operands lie in different orders.
  tiles,  ///< Through shared memory, since all inputs lie in one order and the output in another.
};

struct traversal {
  assignment_kernel kernel = assignment_kernel::in_order;
  shape matrix{};
  reindexing input_order{};  ///< For tiles: it makes every input contiguous.
};

/// What the readers and the layout that an assignment has compiled can cope with.
struct traversal_options {
  bool has_tiles = false;
  bool may_reorder = false;  ///< Every operand is read through strides, which may then change.
};

/// Whether tiles can move `work`, and do better than visiting the output in order.
inline bool wants_tiles(const statement& work, const reindexing& input_order) {
  const region out = input_order.of(work.operands.back().memory);
  for (std::size_t i = 0; i + 1 < work.operands.size(); ++i) {
    const operand& each = work.operands[i];
    if (!each.is_flat_at(each.follows_indices() ? input_order.of(each.memory) : each.memory))
      return false;
  }
  for (const std::ptrdiff_t stride : out.strides) {
    if (distance_of(stride) % out.element_bytes != 0) return false;
  }
  const region rows = merged(out);
  const std::size_t row_bytes = rows.dims.last() * rows.element_bytes;
  const bool shares_rows = distance_of(rows.strides[rows.dims.rank - 1]) == rows.element_bytes &&
                           row_bytes >= least_bytes_in_shared_row && row_bytes % 16 == 0;
  bool is_permuted = false;
  for (int axis = 1; axis < rows.dims.rank; ++axis) {
    is_permuted |= distance_of(rows.strides[axis - 1]) < distance_of(rows.strides[axis]);
  }
  return is_permuted && !shares_rows && out.size() >= least_elements_for_tiles;
}

/// The identity on `dims`, but with `axis` moved to just before the last.
inline reindexing moving_before_last(const shape& dims, int axis) {
  reindexing how;
  for (int other = 0; other + 1 < dims.rank; ++other) {
    if (other != axis) how.append(dims[other], other);
  }
  how.append(dims[axis], axis);
  how.append(dims.last(), dims.rank - 1);
  return how;
}

/// Chooses patches if an operand is contiguous along some axis other than the last. If it
/// `reorders`, it first moves that axis to just before the last.
inline traversal patches_if_needed(statement& work, bool reorders) {
  for (const operand& each : work.operands) {
    const region& r = each.memory;
    if (!each.follows_indices() || r.distinct_size() != r.size()) continue;
    if (!reorders && r.column_major()) return {assignment_kernel::patches, r.dims};
    if (const int axis = fastest_axis(r); reorders && axis >= 0 && axis != r.dims.rank - 1) {
      const shape matrix = matrix_shape(r.size() / r.dims.last(), r.dims.last());
      work.reindex_from(0, moving_before_last(r.dims, axis));
      return {assignment_kernel::patches, matrix};
    }
  }
  return {};
}

/// Chooses the kernel for an assignment, whose output is the last operand, and puts the operands'
/// axes in the order that it wants.
inline traversal plan_traversal(statement& work, const traversal_options& options) {
  shape dims;
  bool is_flat = true;
  bool uses_host = false;
  for (const operand& each : work.operands) {
    if (!each.follows_indices()) continue;
    if (each.memory.dims.rank > dims.rank) dims = each.memory.dims;
    is_flat = is_flat && each.memory.contiguous();
    uses_host = uses_host || each.memory.is(memory_kind::host);
  }
  if (is_flat) return {};
  for (operand& each : work.operands) {
    if (each.follows_indices()) each.memory = shaped_as(each.memory, dims);
  }
  const region* const input = largest_operand(work, work.operands.size() - 1);
  // A host range comes in chunks of neighbouring indices, and the link limits its speed anyway.
  if (options.has_tiles && !uses_host && input != nullptr) {
    const reindexing input_order = memory_order(*input, false);
    if (wants_tiles(work, input_order)) return {assignment_kernel::tiles, {}, input_order};
  }
  const bool reorders = options.may_reorder && !uses_host;
  if (reorders) work.reindex_from(0, memory_order(work.operands.back().memory));
  return patches_if_needed(work, reorders);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
