/// \file
/// Runs a fold over a whole array or along an axis, from its operands to its result.
#pragma once

#include <gpukit/algorithm/axis.hpp>
#include <gpukit/algorithm/reduce/along_axis.hpp>
#include <gpukit/algorithm/reduce/finish.hpp>
#include <gpukit/algorithm/reduce/kernel.hpp>
#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_vector.hpp>
#include <gpukit/memory/fill.hpp>
#include <gpukit/memory/mailbox.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Fold>
constexpr bool valid_fold() {
  static_assert(sizeof(typename Fold::total_type) <= max_accumulator_bytes,
                "gpukit: a reduction's result can have at most 1,024 bytes");
  return valid_element<typename Fold::total_type>();
}

/// Folds the `size` elements of `node`, of which there is at least one. The last thread calls
/// `finish_at(place)`, where `place` is the region that `target` is given.
template <class Node, class Fold, class FinishAt>
void fold_whole(operation& call, const Node& node, std::size_t size, const Fold& fold,
                const operand& target, const FinishAt& finish_at) {
  static_assert(valid_fold<Fold>());
  using tile = reduce_tile_for<widest_of<reader_of<Node>>, typename Fold::total_type>;
  statement work = reading(node, visiting::in_step, call.caller(), {target});
  work.runs_user_code |= Fold::runs_user_code;
  work.chunks = {size, stretch_for<tile, typename Fold::total_type>(size)};
  call.start(std::move(work));
  enqueue_reduce<tile>(call, node, size, fold, finish_at(call[Node::operand_count]));
  call.finish();
}

template <class Node, class Fold>
typename Fold::result_type run_fold(const Node& node, const Fold& fold, source_location caller) {
  using result = typename Fold::result_type;
  const std::size_t size = node.dims(caller).size();
  if (size == 0) return fold.empty(caller);
  require_not_recording("hand data to the host (reduce_into leaves it on the device)", caller);
  operation call(caller);
  const mailbox box(as_words<result>::count, caller);
  fold_whole(call, node, size, fold, {}, [&](const region&) { return post_to_host{box.words()}; });
  return box.collect<result>(call.on(), caller);
}

template <class Fold>
struct store_result {
  Fold fold;
  std::size_t count;
  typename Fold::result_type* results;

  __device__ void operator()(std::size_t i, const typename Fold::total_type& total) const {
    results[i] = fold.finish(total, count);
  }
};

template <class Node>
concept matrix_in_memory = Node::may_transpose && requires(const Node& node) { node.holder; };

template <class Node, class Fold, bool PerRow>
device_vector<typename Fold::result_type> run_fold(const Node& node, const Fold& fold,
                                                   axis<PerRow> /*along*/, source_location caller) {
  static_assert(has_axes<Node::rank>() && valid_fold<Fold>());
  const shape dims = node.dims(caller);
  device_vector<typename Fold::result_type> results(PerRow ? dims.rows : dims.cols, no_init,
                                                    caller);
  if (dims.size() == 0) {
    if (results.empty()) return results;
    const auto value = fold.empty(caller);
    fill_region(results.memory_region(), &value, caller);
    return results;
  }
  statement work = reading(node, visiting::in_step, caller);
  work.runs_user_code |= Fold::runs_user_code;
  operation call(std::move(work));
  auto in = node.bind(call.regions());
  const store_result<Fold> store{fold, PerRow ? dims.cols : dims.rows, results.data()};
  if constexpr (matrix_in_memory<Node>) {
    // The rows of a transposed view are the columns of what is in memory.
    if (in.width.cols != 1 && in.col_stride != 1) {
      in = {{in.data, divider::by(dims.rows), in.col_stride, in.row_stride}};
      enqueue_along_axis<!PerRow>(call, in, matrix_shape(dims.cols, dims.rows), fold, store);
      call.finish();
      return results;
    }
  }
  enqueue_along_axis<PerRow>(call, in, dims, fold, store);
  call.finish();
  return results;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
