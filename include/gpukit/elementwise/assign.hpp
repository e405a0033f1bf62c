/// \file
/// Evaluates an expression's tree into an array, in one kernel.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/assign_kernel.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/realigning_kernel.hpp>
#include <gpukit/elementwise/transposing_kernel.hpp>
#include <gpukit/elementwise/tuning.hpp>
#include <gpukit/kernel/operators.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/operands.hpp>
#include <gpukit/memory/operation.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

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
    operation call(caller, mode);
    if (Node::runs_user_code) call.require_wait();
    operands arrays(call);
    arrays.output(target);
    constexpr std::size_t widest = larger(sizeof(T), reader_of<Node>::widest);
    constexpr bool has_strides = Node::may_transpose || Strided;
    using tile = assign_tile_for<widest>;
    node.bind(arrays, reading::in_step);
    arrays.for_each_chunk(target.size(), tile::elements, [&](std::size_t first, std::size_t end) {
      const auto out = layout<T, Strided>::of(arrays.output(target));
      const auto in = node.bind(arrays, reading::in_step);
      if constexpr (has_strides) {
        if (first == 0 && end == target.size() && arrays.transposed_shape().size() == end) {
          enqueue_transposing(call, out, in, arrays.transposed_shape());
          return;
        }
      }
      if constexpr (worth_realigning(widest, has_strides)) {
        const bool by_rows = has_strides && target.dims.rank == 2 && end - first == target.size();
        const std::size_t cols = by_rows ? target.dims.cols : end - first;
        if (end - first >= least_elements_to_share_threads && !packs_line_up<tile>(out, in) &&
            enqueue_realigning<tile::length>(call, out, in, {first, (end - first) / cols, cols})) {
          return;
        }
      }
      enqueue_assign<tile>(call, out, in, first, end);
    });
    call.finish();
  }
}

template <class Node, class Out>
void assign(const Node& node, Out& out, source_location caller, waiting mode = waiting::as_needed) {
  static_assert(valid_output<Out>());
  assign_region<value_of<Out>, strided_array<Out>>(node, region_of(out), caller, mode);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
