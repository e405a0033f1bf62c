/// \file
/// Evaluates an expression's tree into an array, in one kernel.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/assign_kernel.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/realigning_kernel.hpp>
#include <gpukit/elementwise/transposing_kernel.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/operators.hpp>
#include <gpukit/memory/array.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Assigns the indices from `first` up to `end` of an array of `dims`, row after row.
template <std::size_t Widest, bool HasStrides, class Layout, class Reader>
void enqueue_in_order(const operation& call, const Layout& out, const Reader& in,
                      [[maybe_unused]] const shape& dims, std::size_t first, std::size_t end) {
  using tile = assign_tile_for<Widest>;
  if constexpr (worth_realigning(Widest, HasStrides)) {
    const std::size_t count = end - first;
    const std::size_t cols =
        HasStrides && dims.rank == 2 && count == dims.size() ? dims.cols : count;
    if (count >= least_elements_to_share_threads && !packs_line_up<tile>(out, in) &&
        enqueue_realigning<tile::length>(call, out, in, {first, count / cols, cols})) {
      return;
    }
  }
  enqueue_assign<tile>(call, out, in, first, end);
}

/// Writes `node`'s elements, as `T`s, to `target`, which has gaps only if `Strided`.
template <class T, bool Strided, class Node>
void assign_region(const Node& node, const region& target, source_location caller, waiting mode) {
  if constexpr (!std::is_same_v<typename Node::value_type, T>) {
    static_assert(std::is_convertible_v<typename Node::value_type, T>,
                  "gpukit: the expression's elements do not convert to the output's");
    assign_region<T, Strided>(make_map<T>(identity{}, node), target, caller, mode);
  } else {
    common_shape(node.dims(caller), target.dims, caller);
    if (target.empty()) return;
    constexpr std::size_t widest = larger(sizeof(T), reader_of<Node>::widest);
    constexpr bool has_strides = Node::may_transpose || Strided;
    statement work = reading(node, visiting::in_step, caller, {{target, access::write}});
    work.mode = mode;
    work.chunks = {target.size(), assign_tile_for<widest>::elements};
    shape transposed = work.transposed;
    for (const operand& each : work.operands) {
      if (each.memory.column_major()) transposed = each.memory.dims;
    }
    operation call(std::move(work));
    call.for_each_chunk(target.size(), [&](std::size_t first, std::size_t end) {
      const auto out = layout<T, Strided>::of(call[Node::operand_count]);
      const auto in = node.bind(call.regions());
      if constexpr (has_strides) {
        if (first == 0 && end == target.size() && transposed.size() == end) {
          enqueue_transposing(call, out, in, transposed);
          return true;
        }
      }
      enqueue_in_order<widest, has_strides>(call, out, in, target.dims, first, end);
      return true;
    });
    call.finish();
  }
}

template <class Node, class Out>
void assign(const Node& node, Out& out, source_location caller, waiting mode = waiting::as_needed) {
  GPUKIT_TRACE("assign");
  static_assert(valid_output<Out>());
  assign_region<value_of<Out>, strided_array<Out>>(node, region_of(out, caller), caller, mode);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
