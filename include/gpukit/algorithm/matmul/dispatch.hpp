/// \file
/// Chooses the kernel for a product, and queues it.
#pragma once

#include <gpukit/algorithm/matmul/choice.hpp>
#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/algorithm/matmul/pipelined/offers.hpp>
#include <gpukit/algorithm/matmul/plan.hpp>
#include <gpukit/algorithm/matmul/tiled_kernel.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/algorithm/matmul/vector_shapes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/memory/pool.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class Tile, class Problem>
void offer_tiled(matmul_chooser<Problem>& chooser) {
  const Problem& problem = chooser.problem();
  const schedule work = chooser.schedule_for(
      {matmul_kernel::generic, Tile::rows, Tile::cols, Tile::depth, Tile::resident_blocks,
       Tile::speed * generic_rate<typename Problem::sum>(), generic_step_nanoseconds,
       generic_tile_nanoseconds},
      problem.a.outer, problem.b.outer);
  const matmul_choice<Problem> choice{
      {matmul_kernel::generic, precision::ieee, Tile::rows, Tile::cols, work.parts,
       work.partial_bytes},
      work,
      [](const operation& call, const Problem& whole, const matmul_choice<Problem>& chosen,
         char* scratch) { enqueue_tiled_matmul<Tile>(call, whole, chosen.work, scratch); }};
  if (chooser.would_take(choice)) chooser.take(choice);
}

template <class Problem>
matmul_choice<Problem> choose_without_scratch(const operation& call, const Problem& problem) {
  matmul_chooser<Problem> chooser(call, problem, {.packed_bytes = 0, .partial_bytes = 0});
  offer_tiled<large_matmul_tile<Problem>>(chooser);
  offer_tiled<small_matmul_tile<Problem>>(chooser);
  return chooser.best();
}

/// `Mode` is a `precision`, or `ieee_only`, which spares a program from compiling the other modes.
template <class Problem, class Mode>
matmul_choice<Problem> choose_matmul(const operation& call, const Problem& problem, Mode mode) {
  static_assert(matmul_element_bytes<Problem> <= max_matmul_element_bytes,
                "gpukit: matmul takes elements of at most 256 bytes");
  matmul_chooser<Problem> chooser(call, problem, limits_of_matmul);
  offer_tiled<large_matmul_tile<Problem>>(chooser);
  offer_tiled<small_matmul_tile<Problem>>(chooser);
  if (problem.k != 0) offer_pipelined(chooser, mode);
  const std::size_t scratch = chooser.best().plan.scratch_bytes;
  const bool fits = scratch == 0 || scratch <= pool_of(call.on().device, call.caller()).headroom();
  return fits ? chooser.best() : choose_without_scratch(call, problem);
}

template <class Problem, class Mode>
matmul_plan plan_of(const operation& call, const Problem& problem, Mode mode) {
  if (is_vector_shaped(problem)) return {matmul_kernel::vector};
  return choose_matmul(call, problem.with_row_major_output(), mode).plan;
}

template <class Problem, class Mode>
void enqueue_matmul(operation& call, const Problem& given, Mode mode) {
  if (is_vector_shaped(given)) {
    try {
      return enqueue_vector_shaped(call, given);
    } catch (const out_of_memory&) {
      // It allocates before it queues anything.
      const matmul_choice<Problem> plain = choose_without_scratch(call, given);
      return plain.enqueue(call, given, plain, nullptr);
    }
  }
  const Problem problem = given.with_row_major_output();
  matmul_choice<Problem> choice = choose_matmul(call, problem, mode);
  void* scratch = nullptr;
  try {
    if (choice.plan.scratch_bytes != 0) scratch = call.scratch(choice.plan.scratch_bytes).data();
  } catch (const out_of_memory&) {
    choice = choose_without_scratch(call, problem);
  }
  choice.enqueue(call, problem, choice, static_cast<char*>(scratch));
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
