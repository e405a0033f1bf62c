/// \file
/// Evaluates an expression's tree into an array, in one kernel.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/assign_kernel.hpp>
#include <gpukit/elementwise/layer_kernel.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/output.hpp>
#include <gpukit/elementwise/realigning_kernel.hpp>
#include <gpukit/elementwise/tile_kernel.hpp>
#include <gpukit/elementwise/transposing_kernel.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/execution/traversal.hpp>
#include <gpukit/kernel/operators.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Assigns the indices from `first` up to `end` of an array of `dims`, row after row.
template <std::size_t Widest, bool HasStrides, class Order = tiles_in_order, class Layout,
          class Reader>
void enqueue_in_order(const operation& call, const Layout& out, const Reader& in,
                      [[maybe_unused]] const shape& dims, std::size_t first, std::size_t end,
                      const repetition& repeats = {}) {
  using tile = assign_tile_for<Widest>;
  if constexpr (worth_realigning(Widest, HasStrides) && requires { out.run_length(); }) {
    const std::size_t count = end - first;
    const std::size_t cols = HasStrides && count == dims.size() ? dims.last() : count;
    if (count >= least_elements_to_share_threads && !packs_line_up<tile>(out, in) &&
        enqueue_realigning<tile::length>(call, out, in, {first, count / cols, cols})) {
      return;
    }
  }
  enqueue_assign<tile, Order>(call, out, in, first, end, repeats);
}

/// The kernels that writing a `Node` to an output of the kind `Out` may need.
template <class Node, output_kind Out>
struct assignment {
  using element = typename Node::value_type;
  static constexpr std::size_t widest =
      larger(widest_stored<element, Out.zipped != 0>, reader_of<Node>::widest);
  static constexpr bool has_tensor = Node::is_tensor || Out.may_broadcast;
  static constexpr bool may_transpose =
      Out.zipped == 0 && (Node::may_transpose || (Out.is_strided && Out.rank > 1));
  static constexpr int axes = larger(Node::rank, Out.rank);
  static constexpr int mode =
      has_tensor && (may_transpose || Out.may_broadcast) ? axes : own_layouts;
  static constexpr traversal_options options{
      may_transpose && Node::is_transparent && sizeof(element) <= max_tiled_bytes,
      has_tensor && may_transpose};

  /// For a tensor statement whose operands have all turned out to be contiguous.
  static void enqueue_flat(const operation& call, const Node& node, std::size_t first,
                           std::size_t end) {
    const region& target = call[Node::operand_count];
    const auto out = output_layout<element, 0, Out>(&target);
    const auto in = node.template bind<flat_layouts>(call.regions());
    if constexpr (window_cells<reader_of<Node>> != 0 && Node::rank > 1) {
      // The target may be a vector of the same size, so use the node's shape.
      const shape dims = node.dims({});
      if (end - first == dims.size() && dims.size() == target.size() &&
          enqueue_layers<widest>(call, out, in, dims)) {
        return;
      }
    }
    enqueue_in_order<widest, false>(call, out, in, target.dims, first, end);
  }

  static void enqueue(const operation& call, const Node& node, const traversal& order,
                      std::size_t first, std::size_t end) {
    const region& target = call[Node::operand_count];
    if constexpr (options.has_tiles) {
      if (order.kernel == assignment_kernel::tiles &&
          enqueue_tiles(call, order.input_order.of(target),
                        node.template bind<flat_layouts>(call.regions()))) {
        return;
      }
    }
    if constexpr (has_tensor) {
      if (call.is_flat(Node::operand_count + Out.arrays()))
        return enqueue_flat(call, node, first, end);
    }
    const auto in = node.template bind<mode>(call.regions());
    constexpr int strided_axes = has_tensor ? axes : Out.rank;
    constexpr int out_axes = Out.is_strided ? strided_axes : 0;
    if constexpr (may_transpose) {
      if (order.kernel == assignment_kernel::patches && end - first == target.size()) {
        using places = layout<element, has_tensor ? axes : out_axes>;
        return enqueue_transposing(call, places::of(target), in, order.matrix);
      }
    }
    // A tensor's reader handles unaligned packs, so only a strided output counts as strided here.
    using block_order = std::conditional_t<has_tensor, tiles_by_repeat, tiles_in_order>;
    enqueue_in_order<widest, Out.is_strided || (may_transpose && !has_tensor), block_order>(
        call, output_layout<element, out_axes, Out>(&target), in, target.dims, first, end,
        has_tensor ? costliest_repetition(call.regions(), Node::operand_count, target.size())
                   : repetition{});
  }
};

/// Writes `node` to `targets`, which have as many elements, by the kernels of the reductions in it.
/// False, with nothing done, if it has no reductions, or if they must be computed separately first.
template <output_kind Out, class Node>
bool assign_with_folds([[maybe_unused]] const Node& node, [[maybe_unused]] const region* targets,
                       [[maybe_unused]] source_location caller, [[maybe_unused]] waiting mode) {
  constexpr bool is_reduction =
      Out.zipped == 0 && requires { node.write_to(*targets, caller, mode); };
  if constexpr (row_folds_in<Node> > (is_reduction ? 1 : 0)) {
    // Argument-dependent lookup finds it in algorithm/fusion/run.hpp.
    if (assign_by_rows(node, output_tag<Out>{}, targets, caller, mode)) return true;
  }
  if constexpr (is_reduction) node.write_to(*targets, caller, mode);
  return is_reduction;
}

/// Writes `node`'s elements, as `T`s, to the output whose arrays are `targets`.
template <class T, output_kind Out, class Node>
void assign_regions(const Node& node, const region* targets, source_location caller, waiting mode) {
  if constexpr (!std::is_same_v<typename Node::value_type, T>) {
    static_assert(std::is_convertible_v<typename Node::value_type, T>,
                  "gpukit: the expression's elements do not convert to the output's");
    assign_regions<T, Out>(make_map<T>(identity{}, node), targets, caller, mode);
  } else if constexpr (assignment<Node, Out>::mode != own_layouts && !Node::is_transparent) {
    assign_regions<T, Out>(made_transparent(node), targets, caller, mode);
  } else {
    using kernels = assignment<Node, Out>;
    const region& target = targets[0];
    const shape dims = node.dims(caller);
    const bool broadcasts = Out.may_broadcast && can_broadcast(dims, target.dims);
    if (!broadcasts) common_shape(dims, target.dims, caller);
    if (target.empty()) return;
    if (dims.size() == target.size() && assign_with_folds<Out>(node, targets, caller, mode)) return;
    statement work = reading(node, visiting::in_step, caller);
    if (broadcasts && dims.size() != target.size()) work.broadcast_from(0, dims, target.dims);
    for (std::size_t i = 0; i < Out.arrays(); ++i) work.add(targets[i], access::write);
    work.mode = mode;
    work.chunks = {target.size(), assign_tile_for<kernels::widest>::elements};
    traversal order;
    if constexpr (kernels::may_transpose) order = plan_traversal(work, kernels::options);
    operation call(std::move(work));
    call.for_each_chunk(target.size(), [&](std::size_t first, std::size_t end) {
      kernels::enqueue(call, node, order, first, end);
      return true;
    });
    call.finish();
  }
}

template <class T, output_kind Out, class Node>
void assign_region(const Node& node, const region& target, source_location caller, waiting mode) {
  assign_regions<T, Out>(node, &target, caller, mode);
}

template <class Node, class Out>
void assign(const Node& node, Out& out, source_location caller, waiting mode = waiting::as_needed) {
  GPUKIT_TRACE("assign");
  if constexpr (zipped<Out>) {
    out.assign(node, caller, mode);
  } else {
    static_assert(valid_output<Out>());
    constexpr output_kind kind{rank_of<Out>(), strided_array<Out>,
                               may_broadcast_into<Node::is_tensor, larger(Node::rank, 1), Out>};
    assign_region<value_of<Out>, kind>(node, region_of(out, caller), caller, mode);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
