/// \file
/// Queues a product on a pipelined kernel: it repacks the operands, a panel at a time if they are
/// large.
#pragma once

#include <gpukit/algorithm/matmul/choice.hpp>
#include <gpukit/algorithm/matmul/output.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/source.hpp>
#include <gpukit/algorithm/matmul/tiled_kernel.hpp>
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

template <class Design, class T>
operand_source<Design, T> source_of(const matmul_operand<T>& whole, std::size_t k) {
  return {whole, k};
}

/// Scratch holds the survey, then a panel of A, one of B, and the sums of the parts of k.
struct scratch_layout {
  std::size_t a, b, partials;

  template <class Design, class Problem>
  static scratch_layout of(const Problem& problem, std::size_t rows, std::size_t cols) {
    const std::size_t a = Design::scheme::cuts_values ? round_up(sizeof(product_survey), 256) : 0;
    const std::size_t b = a + source_of<Design>(problem.a, problem.k).scratch_bytes(rows);
    return {a, b, b + source_of<Design>(problem.b, problem.k).scratch_bytes(cols)};
  }
};

template <class Scheme>
__global__ void judge_kernel(product_survey* survey, std::size_t k) {
  survey->can_split = Scheme::can_split(*survey, k) ? 1 : 0;
}

/// For precision::split it queues the IEEE kernel too, and the survey decides on the device which
/// of the two does the work. So the host need not wait, and a graph can be replayed on other data.
template <class Design, class Problem>
void enqueue_panel(const operation& call, Problem panel, const matmul_choice<Problem>& choice,
                   const aligned_operand& a, const aligned_operand& b, product_survey* survey,
                   void* partials) {
  using scheme = typename Design::scheme;
  using kernel = decltype(Design::template kernel<typename Problem::output>());
  if constexpr (scheme::mode == precision::split) {
    enqueue(call, judge_kernel<scheme>, 1, 1, survey, panel.k);
    panel.out.gate = {&survey->can_split, 0};
    enqueue_tiled_matmul<large_matmul_tile<Problem>>(call, panel, choice.ieee_work, partials);
    panel.out.gate.opens_on = 1;
  }
  if (choice.work.parts > 1) panel.out.partials = static_cast<typename Problem::sum*>(partials);
  Design::launch(call, reinterpret_cast<kernel>(choice.kernel), a, b, choice.work.part_depth,
                 panel.out, survey);
  enqueue_merge(call, panel.out, panel.ring, choice.work.parts);
}

template <class Design, class Problem>
void enqueue_panels(const operation& call, const Problem& problem,
                    const matmul_choice<Problem>& choice, char* scratch) {
  using scheme = typename Design::scheme;
  const std::size_t rows = choice.panel_rows;
  const std::size_t cols = choice.panel_cols;
  const scratch_layout room = scratch_layout::of<Design>(problem, rows, cols);
  auto* const survey = reinterpret_cast<product_survey*>(scratch);
  // It grows to cover every panel so far, which is safe.
  if (scheme::cuts_values)
    backend::set_bytes(survey, 0, sizeof *survey, call.on().stream, call.caller());

  const auto a_source = source_of<Design>(problem.a, problem.k);
  const auto b_source = source_of<Design>(problem.b, problem.k);
  aligned_operand a{};
  for (std::size_t left = 0; left < problem.b.outer; left += cols) {
    const aligned_operand b = b_source.panel(call, left, cols, scratch + room.b,
                                             scheme::cuts_values ? &survey->b : nullptr);
    for (std::size_t top = 0; top < problem.a.outer; top += rows) {
      if (left == 0 || rows < problem.a.outer) {
        a = a_source.panel(call, top, rows, scratch + room.a,
                           scheme::cuts_values ? &survey->a : nullptr);
      }
      enqueue_panel<Design>(call, problem.panel(top, left, rows, cols), choice, a, b, survey,
                            scratch + room.partials);
    }
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
