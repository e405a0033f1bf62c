/// \file
/// The host side of a fused statement: its tree again, with nodes that read arrays and work
/// reductions out a row at a time.
#pragma once

#include <gpukit/algorithm/fusion/row_readers.hpp>
#include <gpukit/algorithm/reduce/run_along.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/view_node.hpp>
#include <gpukit/execution/row_plan.hpp>
#include <gpukit/execution/row_staging.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Fold>
inline constexpr bool folds_rows = sizeof(typename Fold::total_type) <= max_fused_total_bytes &&
                                   sizeof(typename Fold::result_type) <= max_fused_total_bytes &&
                                   alignof(typename Fold::total_type) <= 16;

template <class Input, class Fold, int Rank, bool Keep>
inline constexpr std::size_t row_folds_in<reduction_node<Input, Fold, Rank, Keep>> =
    folds_rows<Fold> ? 1 + row_folds_in<Input> : 0;

/// Tells the nodes what was planned for their operands, while they are bound.
struct row_binding {
  const region* regions = nullptr;
  const row_role* roles = nullptr;

  [[nodiscard]] const row_role& role_of(const region* own) const { return roles[own - regions]; }
};

/// An array_node in a statement of `Axes` axes.
template <class Node, int Axes>
struct stored_rows_node : Node {
  const row_binding* binding;

  void describe(statement& work) const {
    Node::describe(work);
    work.operands.back().is_read_by_rows = true;
  }
  template <int Mode>
  auto bind(const region* regions) const {
    return stored_rows<typename Node::value_type, Axes>::of(binding->role_of(regions));
  }
};

/// Adds the operand for the folds of a shape along some axes, which have the shape `results`.
[[gnu::noinline]] inline void describe_row_fold(const folding& whole, const shape& results,
                                                const void* identity, statement& work) {
  const folding few = whole.merged();
  const bool is_along_rows =
      whole.size(true) == 1 || (few.dims.rank <= 2 && few.folds(few.dims.rank - 1));
  work.add(operand{.memory = fresh_region<char>(results),
                   .kind = operand_kind::row_fold,
                   .computed_size = results.size(),
                   .row_length = is_along_rows ? whole.size(true) : 0,
                   .array = identity});
}

/// The fold to use within one row. A fold that has a cheaper form for few elements overloads this.
template <class Fold>
Fold for_one_row(const Fold& fold) {
  return fold;
}

/// A reduction_node, whose input has become `Input`.
template <class Reduction, class Input>
struct row_fold_node {
  using value_type = typename Reduction::value_type;
  using fold_type = decltype(for_one_row(std::declval<const Reduction&>().fold));
  static constexpr int rank = Reduction::rank;
  static constexpr bool is_tensor = true;
  static constexpr bool is_transparent = true;
  static constexpr bool runs_user_code = Input::runs_user_code || fold_type::runs_user_code;
  static constexpr bool may_transpose = false;
  static constexpr std::size_t operand_count = 1 + Input::operand_count;
  const Reduction* reduction;
  Input input;
  const row_binding* binding;

  [[nodiscard]] shape dims(source_location caller) const { return reduction->dims(caller); }
  void describe(statement& work) const {
    describe_row_fold({input.dims({}), reduction->folded}, dims({}), &*reduction->identity, work);
    const std::size_t first = work.operands.size();
    input.describe(work);
    for (std::size_t i = first; i < work.operands.size(); ++i) work.operands[i].is_in_fold = true;
  }
  template <int Mode>
  row_fold_reader<reader_of<Input>, fold_type> bind(const region* regions) const {
    return {input.template bind<own_layouts>(regions + 1), for_one_row(reduction->fold),
            binding->role_of(regions).duplicate_of};
  }
};

/// `node`, of a statement that has `Axes` axes, in the form that a fused kernel takes. The result
/// refers to it. Any other kind of node stays as it is, with the reductions inside it.
template <int Axes, class Node>
Node by_rows(const Node& node, const row_binding& /*binding*/) {
  return node;
}

template <int Axes, class Array, class Holder>
  requires(alignof(value_of<Array>) <= 16)
auto by_rows(const array_node<Array, Holder>& node, const row_binding& binding) {
  return stored_rows_node<array_node<Array, Holder>, Axes>{node, &binding};
}

template <int Axes, class Result, class F, std::size_t... I, class... Inputs>
auto by_rows(const map_node<Result, F, std::index_sequence<I...>, Inputs...>& node,
             const row_binding& binding) {
  return map_node<Result, F, std::index_sequence<I...>,
                  decltype(by_rows<Axes>(held_in<I>(node), binding))...>{
      {by_rows<Axes>(held_in<I>(node), binding)}..., node.f};
}

template <int Axes, class Input, int Rank, bool IsTensor, bool Permutes>
auto by_rows(const view_node<Input, Rank, IsTensor, Permutes>& node, const row_binding& binding) {
  auto input = by_rows<Axes>(node.input, binding);
  return view_node<decltype(input), Rank, IsTensor, Permutes>{input, node.from, node.how};
}

template <int Axes, class Input, class Fold, int Rank, bool Keep>
  requires folds_rows<Fold>
auto by_rows(const reduction_node<Input, Fold, Rank, Keep>& node, const row_binding& binding) {
  auto input = by_rows<Input::rank>(node.input, binding);
  return row_fold_node<reduction_node<Input, Fold, Rank, Keep>, decltype(input)>{&node, input,
                                                                                 &binding};
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
