/// \file
/// Runs a fold along some axes, from its operands to an array of results.
#pragma once

#include <gpukit/algorithm/reduce/along_axis.hpp>
#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/folding.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shared.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/traversal.hpp>
#include <gpukit/memory/fill.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Finishes a total and stores it. If a result's elements come in several chunks, its total is
/// `carried` from one to the next.
template <class Fold, int Axes>
struct store_result {
  using total_type = typename Fold::total_type;
  Fold fold;
  std::size_t count;
  layout<typename Fold::result_type, Axes> results;
  std::size_t first_result, first_folded;  ///< Of this chunk.
  total_type* carried;
  bool is_last;

  __device__ void operator()(std::size_t i, total_type total) const {
    i += first_result;
    if (first_folded != 0) total = fold.merge(carried[i], shifted(fold, total, first_folded));
    if (is_last) {
      *results.address(i) = fold.finish(total, count);
    } else {
      carried[i] = total;
    }
  }
};

/// Puts the axes of `work`, whose output is its last operand, in the order of its largest input's
/// memory. If `counts_indices`, the folded axes must keep their order among themselves.
inline folding follow_memory(statement& work, const folding& given, bool counts_indices) {
  const region* const input = largest_operand(work, work.operands.size() - 1);
  if (input == nullptr || input->distinct_size() != input->size()) return given;
  const reindexing order = memory_order(*input, false);
  folding sorted{order.dims};
  reindexing of_results = order;
  int last_folded = -1;
  for (int place = 0; place < order.dims.rank; ++place) {
    const int axis = order.source[place];
    if (!given.folds(axis)) continue;
    if (counts_indices && given.dims[axis] != 1 && std::exchange(last_folded, axis) > axis)
      return given;
    sorted.folded |= 1U << place;
    of_results.dims.extents[place] = 1;
  }
  work.reindex_from(0, order);
  region& results = work.operands.back().memory;
  try_reshape(results, given.results(true));
  results = of_results.of(results);
  return sorted;
}

/// Writes the folds of `node` along the axes `folded` to `target`, which has as many elements as
/// there are results, and gaps only if `TargetAxes` says so. `Kernels` are those that the axes can
/// need as they are written.
template <fold_kernels Kernels, int TargetAxes, class Node, class Fold>
void fold_into(const Node& node, axis_set folded, const Fold& fold, const region& target,
               source_location caller, waiting mode) {
  using total_type = typename Fold::total_type;
  static_assert(valid_fold<Fold>() && (Node::is_transparent || !Node::may_transpose));
  constexpr int target_axes = larger(TargetAxes, Node::may_transpose ? Node::rank - 1 : 0);
  folding whole{node.dims(caller), folded};
  if (target.empty()) return;
  if (whole.dims.size() == 0) return fill_without_kernel(target, fold.empty(caller), caller, mode);
  statement work =
      reading(node, visiting::in_step, caller, {{target, access::write, visiting::at_random}});
  work.mode = mode;
  work.runs_user_code |= Fold::runs_user_code;
  if constexpr (Node::may_transpose) whole = follow_memory(work, whole, counts_indices<Fold>);
  work.chunks = {.size = whole.dims.size(), .whole = whole.dims};
  operation call(std::move(work));

  const std::size_t count = whole.size(true);
  const auto results =
      layout<typename Fold::result_type, target_axes>::of(call[Node::operand_count]);
  total_type* carried = nullptr;
  call.for_each_chunk(whole.dims.size(), [&](std::size_t first, std::size_t end) {
    const folding part = whole.of_chunk(end - first);
    const std::size_t first_folded = whole.place_of(first, true);
    const bool is_last = first_folded + part.size(true) == count;
    if (!is_last && carried == nullptr)
      carried = scratch_span<total_type>(call, target.size()).data();
    const store_result<Fold, target_axes> store{
        fold, count, results, whole.place_of(first, false), first_folded, carried, is_last};
    constexpr fold_kernels usual{Kernels.rows || Node::may_transpose,
                                 Kernels.columns || Node::may_transpose, Kernels.tiles};
    constexpr int strided = Node::may_transpose ? Node::rank : own_layouts;
    if constexpr (!Node::is_tensor) {
      enqueue_along_axes<usual>(call, node.template bind<strided>(call.regions()), first, part,
                                fold, store);
    } else if (call.is_flat(Node::operand_count)) {
      enqueue_along_axes<usual>(call, node.template bind<flat_layouts>(call.regions()), first, part,
                                fold, store);
    } else {
      enqueue_along_axes<fold_kernels{.tiles = true}>(
          call, node.template bind<strided>(call.regions()), first, part, fold, store);
    }
    return true;
  });
  call.finish();
}

/// `node` in the form that fold_into() takes.
template <class Node>
auto ready_to_fold(const Node& node) {
  if constexpr (Node::may_transpose) {
    return made_transparent(node);
  } else {
    return node;
  }
}

/// A reduction along axes as an expression. It is computed into scratch memory first, unless it is
/// the whole statement or is fused into it.
template <class Input, class Fold, int Rank, bool Keep>
struct reduction_node {
  using value_type = typename Fold::result_type;
  static constexpr int rank = Rank;
  static constexpr bool is_tensor = true;
  static constexpr bool is_transparent = true;
  static constexpr bool runs_user_code = false;  // Its separate call waits for any user's code.
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = 1;
  Input input;
  Fold fold;
  axis_set folded;
  shared<char> identity{0};  ///< Shared by copies, so a fused statement computes them once.

  [[nodiscard]] shape dims(source_location caller) const {
    const shape results = folding{input.dims(caller), folded}.results(Keep);
    return results.rank == 0 ? vector_shape(1) : results;
  }

  void describe(statement& work) const {
    operand results{.memory = fresh_region<value_type>(dims({})), .kind = operand_kind::computed};
    results.computed_size = results.memory.size();
    results.array = this;
    results.produce = [](const void* node, const region& to, source_location caller, waiting mode) {
      // Most rows fuse, so the kernels for short ones are not worth compiling here.
      const auto& own = *static_cast<const reduction_node*>(node);
      fold_into<fold_kernels{.columns = true, .tiles = true}, 0>(own.input, own.folded, own.fold,
                                                                 to, caller, mode);
    };
    work.add(results);
  }

  template <int Mode>
  auto bind(const region* regions) const {
    return leaf_reader<value_type, Mode>(*regions);
  }

  /// `target` has as many elements as there are results, and at most their rank once merged.
  void write_to(const region& target, source_location caller, waiting mode) const {
    fold_into<fold_kernels{true, true, true}, Rank>(input, folded, fold, target, caller, mode);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
