/// \file
/// Evaluates an expression's tree into an array, in one kernel.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/assign_kernel.hpp>
#include <gpukit/elementwise/node.hpp>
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

/// What is known of an output before the program runs.
struct output_kind {
  int rank;
  bool is_strided = false;
  bool may_broadcast = false;
};

/// Assigns the indices from `first` up to `end` of an array of `dims`, row after row.
template <std::size_t Widest, bool HasStrides, class Order = tiles_in_order, class Layout,
          class Reader>
void enqueue_in_order(const operation& call, const Layout& out, const Reader& in,
                      [[maybe_unused]] const shape& dims, std::size_t first, std::size_t end,
                      const repetition& repeats = {}) {
  using tile = assign_tile_for<Widest>;
  if constexpr (worth_realigning(Widest, HasStrides)) {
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
  static constexpr std::size_t widest = larger(sizeof(element), reader_of<Node>::widest);
  static constexpr bool has_tensor = Node::is_tensor || Out.may_broadcast;
  static constexpr bool may_transpose = Node::may_transpose || (Out.is_strided && Out.rank > 1);
  static constexpr int axes = larger(Node::rank, Out.rank);
  static constexpr int mode =
      has_tensor && (may_transpose || Out.may_broadcast) ? axes : own_layouts;
  static constexpr traversal_options options{
      may_transpose && Node::is_transparent && sizeof(element) <= max_tiled_bytes,
      has_tensor && may_transpose};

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
      if (call.is_flat(Node::operand_count + 1)) {
        return enqueue_in_order<widest, false>(call, linear_layout<element>::of(target),
                                               node.template bind<flat_layouts>(call.regions()),
                                               target.dims, first, end);
      }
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
    // A tensor's reader copes with packs that do not line up, so only its output can need more.
    using block_order = std::conditional_t<has_tensor, tiles_by_repeat, tiles_in_order>;
    enqueue_in_order<widest, Out.is_strided || (may_transpose && !has_tensor), block_order>(
        call, layout<element, out_axes>::of(target), in, target.dims, first, end,
        has_tensor ? costliest_repetition(call.regions(), Node::operand_count, target.size())
                   : repetition{});
  }
};

/// Writes `node`'s elements, as `T`s, to `target`.
template <class T, output_kind Out, class Node>
void assign_region(const Node& node, const region& target, source_location caller, waiting mode) {
  if constexpr (!std::is_same_v<typename Node::value_type, T>) {
    static_assert(std::is_convertible_v<typename Node::value_type, T>,
                  "gpukit: the expression's elements do not convert to the output's");
    assign_region<T, Out>(make_map<T>(identity{}, node), target, caller, mode);
  } else if constexpr (assignment<Node, Out>::mode != own_layouts && !Node::is_transparent) {
    assign_region<T, Out>(made_transparent(node), target, caller, mode);
  } else {
    using kernels = assignment<Node, Out>;
    const shape dims = node.dims(caller);
    const bool broadcasts = Out.may_broadcast && can_broadcast(dims, target.dims);
    if (!broadcasts) common_shape(dims, target.dims, caller);
    if (target.empty()) return;
    if constexpr (requires { node.write_to(target, caller, mode); }) {
      if (dims.size() == target.size()) return node.write_to(target, caller, mode);
    }
    statement work = reading(node, visiting::in_step, caller);
    if (broadcasts && dims.size() != target.size()) {
      work.reindex_from(0, broadcasting(dims, target.dims));
    }
    work.add(target, access::write);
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

template <class Node, class Out>
void assign(const Node& node, Out& out, source_location caller, waiting mode = waiting::as_needed) {
  GPUKIT_TRACE("assign");
  static_assert(valid_output<Out>());
  constexpr output_kind kind{rank_of<Out>(), strided_array<Out>,
                             may_broadcast_into<Node::is_tensor, larger(Node::rank, 1), Out>};
  assign_region<value_of<Out>, kind>(node, region_of(out, caller), caller, mode);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
