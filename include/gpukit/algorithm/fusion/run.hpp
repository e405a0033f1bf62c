/// \file
/// Runs an assignment or a whole reduction as one kernel, if the reductions inside it are all along
/// the same rows.
#pragma once

#include <gpukit/algorithm/fusion/kernel.hpp>
#include <gpukit/algorithm/fusion/row_nodes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/zip.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/execution/row_plan.hpp>
#include <gpukit/execution/row_staging.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Lets host arrays pass through the device `granule` rows at a time. An array with one element for
/// each row is copied whole, since chunks are counted in the reductions' indices.
inline void stream_rows(statement& work, const row_work& shared, std::size_t granule) {
  work.chunks = {shared.rows * shared.cols, granule * shared.cols};
  for (operand& each : work.operands) {
    if (each.follows_indices() && each.memory.is(memory_kind::host) &&
        shared.cols_of(each) != shared.cols) {
      each.order = visiting::at_random;
    }
  }
}

/// A statement in the form that the fused kernel takes.
template <class Node>
class fused_statement : immovable {
  row_binding binding_;
  decltype(by_rows<Node::rank>(std::declval<const Node&>(), binding_)) tree_;
  using reader = reader_of<decltype(tree_)>;
  static constexpr unsigned length = pack_length(reader::widest);

 public:
  statement work;
  row_work shared;
  row_teams teams{};

  /// `node` must outlive it. Add the outputs to `work`, and call plan().
  fused_statement(const Node& node, source_location caller)
      : tree_(by_rows<Node::rank>(node, binding_)),
        work(reading(tree_, visiting::in_step, caller)) {}

  /// False if the statement, which has `size` elements, does not fuse.
  bool plan(std::size_t size) {
    shared = shared_rows(work, size);
    if (shared.rows != 0) teams = row_teams::over(shared, length);
    return shared.rows != 0;
  }

  /// Queues the kernel for the reductions' indices from `first` up to `end`. `consumer_for(roles)`
  /// is given the outputs' roles, and needs `consumer_bytes` of shared memory once the last row is
  /// done.
  template <class ConsumerFor>
  void enqueue_rows(const operation& call, std::size_t first, std::size_t end,
                    std::size_t block_rows, std::size_t consumer_bytes,
                    const ConsumerFor& consumer_for) {
    const int device = call.on().device;
    const device_info& card = backend::info_of(device, call.caller());
    const row_staging staging(call.operands(), call.regions(), shared, teams, length,
                              card.max_shared_bytes);
    binding_ = {call.regions(), staging.roles.data()};
    auto consumer = consumer_for(staging.roles.data() + tree_.operand_count);
    constexpr std::size_t folds = row_form<reader>::folds;
    const auto kernel =
        staging.one_thread_per_row
            ? fused_rows_kernel<single_thread_team<folds>, reader, decltype(consumer)>
            : fused_rows_kernel<row_team<length, folds>, reader, decltype(consumer)>;
    const std::size_t bytes = larger(staging.shared_bytes, consumer_bytes);
    backend::prepare_kernel(reinterpret_cast<const void*>(kernel), device, bytes, call.caller());
    const row_launch plan{
        first / shared.cols,
        end / shared.cols,
        block_rows,
        static_cast<unsigned>(shared.cols),
        static_cast<unsigned>(shared.result_cols),
        block_rows == teams.tile_rows ? staging.rows_ahead(card.multiprocessors) : 0,
        staging.teams,
        staging.transfers};
    enqueue(call, kernel, divide_up(plan.end_row - plan.first_row, block_rows),
            {teams.threads, bytes}, tree_.template bind<own_layouts>(call.regions()), plan,
            consumer);
    binding_ = {};
  }
};

/// Writes `node` to the arrays `targets`, which have as many elements. False, with nothing done, if
/// it does not fuse.
template <class Node, output_kind Out>
bool assign_by_rows(const Node& node, output_tag<Out> /*kind*/, const region* targets,
                    source_location caller, waiting mode) {
  using element = typename Node::value_type;
  if constexpr (alignof(element) > 16) {
    return false;
  } else if constexpr (Out.zipped == 0) {
    constexpr output_kind alone{.rank = Out.rank, .zipped = 1};
    return assign_by_rows(make_map<tuple<element>>(zipping<false, false>{}, node),
                          output_tag<alone>{}, targets, caller, mode);
  } else {
    fused_statement<Node> fused(node, caller);
    for (std::size_t i = 0; i < Out.zipped; ++i) {
      fused.work.add(operand{.memory = targets[i], .use = access::write, .is_read_by_rows = true});
    }
    if (!fused.plan(targets->size())) return false;
    fused.work.mode = mode;
    stream_rows(fused.work, fused.shared, 1);
    operation call(std::move(fused.work));
    call.for_each_chunk(fused.shared.rows * fused.shared.cols,
                        [&](std::size_t first, std::size_t end) {
                          fused.enqueue_rows(call, first, end, fused.teams.tile_rows, 0,
                                             row_writer<element, larger(Node::rank, Out.rank)>::of);
                          return true;
                        });
    call.finish();
    return true;
  }
}

/// As fold_whole(). False, with nothing done, if `node` does not fuse.
template <class Node, class Fold, class FinishAt>
bool fold_by_rows(operation& call, const Node& node, std::size_t size, const Fold& fold,
                  const operand& target, const FinishAt& finish_at) {
  using total_type = typename Fold::total_type;
  fused_statement<Node> fused(node, call.caller());
  if (!fused.plan(size)) return false;
  const row_work& shared = fused.shared;
  const std::size_t block_rows =
      round_up(divide_up(shared.rows, most_partials<total_type>), fused.teams.tile_rows);
  fused.work.add(target);
  fused.work.runs_user_code |= Fold::runs_user_code;
  stream_rows(fused.work, shared, block_rows);
  call.start(std::move(fused.work));
  const auto finish = finish_at(call[call.operands().size() - 1]);
  for_each_stretch<total_type>(
      call, shared.rows * shared.cols, block_rows * shared.cols,
      [&](reduce_plan plan, std::size_t first, std::size_t end) {
        plan.size = size;
        fused.enqueue_rows(call, first, end, block_rows, fused.teams.threads * sizeof(total_type),
                           [&](const row_role* /*outputs*/) {
                             return row_folder<Fold, plain<decltype(finish)>>{plan, fold, finish};
                           });
      });
  call.finish();
  return true;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
