/// \file
/// Runs a fold over a whole array, from its operands to its result.
#pragma once

#include <gpukit/algorithm/fusion/run.hpp>
#include <gpukit/algorithm/reduce/finish.hpp>
#include <gpukit/algorithm/reduce/kernel.hpp>
#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/mailbox.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Folds the `size` elements of `node`, of which there is at least one. The last thread calls
/// `finish_at(place)`, where `place` is the region that `target` is given.
template <class Node, class Fold, class FinishAt>
void fold_whole(operation& call, const Node& node, std::size_t size, const Fold& fold,
                const operand& target, const FinishAt& finish_at) {
  static_assert(valid_fold<Fold>());
  if constexpr (row_folds_in<Node> != 0 && folds_rows<Fold>) {
    if (fold_by_rows(call, node, size, fold, target, finish_at)) return;
  }
  using tile = reduce_tile_for<widest_of<reader_of<Node>>, typename Fold::total_type,
                               window_cells<reader_of<Node>> != 0>;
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

}  // namespace gpukit::inline GPUKIT_ABI::detail
