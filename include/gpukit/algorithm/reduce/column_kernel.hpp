/// \file
/// The kernel that folds each column of a matrix. A thread keeps the totals of a pack of
/// neighbouring columns, and the threads that share those columns take the rows in turn.
#pragma once

#include <gpukit/algorithm/reduce/for_each_pack.hpp>
#include <gpukit/algorithm/reduce/partial_totals.hpp>
#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

struct column_plan {
  std::size_t rows, cols;
  std::size_t part_rows;  ///< The last part also takes what is left over.
  unsigned parts;
  unsigned strips;  ///< Blocks across.
  unsigned across;  ///< Threads across a block,
  unsigned down;    ///< and down it: no more than a part has rows.

  static column_plan over(const shape& dims, unsigned length, unsigned threads, bool may_split) {
    const std::size_t packs = dims.cols() / length;
    // A small matrix gets narrow strips and few rows a thread: it waits on latency, not bandwidth.
    const bool large = dims.size() >= axis_threads_wanted * 8;
    const std::size_t narrow = dims.size() >= axis_threads_wanted ? 8 : 2;
    const std::size_t narrowest = large ? 32 : narrow;
    const std::size_t down =
        smaller(threads / smaller(packs, narrowest), divide_up(dims.rows(), large ? 16 : 8));
    const std::size_t across = smaller(packs, threads / down);
    const std::size_t strips = divide_up(packs, across);
    const auto wanted = larger<std::size_t>(
        may_split ? smaller(axis_threads_wanted / threads / strips, dims.rows() / (down * 32)) : 1,
        1);
    const std::size_t part_rows = dims.rows() / wanted;
    return {dims.rows(),
            dims.cols(),
            part_rows,
            static_cast<unsigned>(dims.rows() / part_rows),
            static_cast<unsigned>(smaller(strips, max_grid_blocks + 1)),
            static_cast<unsigned>(across),
            static_cast<unsigned>(down)};
  }
};

template <class Slots, class Fold>
__device__ GPUKIT_INLINE typename Fold::total_type merge_down(Slots& slots, unsigned first,
                                                              unsigned step, unsigned end,
                                                              const Fold& fold) {
  typename Fold::total_type total = slots[first];
  for (unsigned i = first + step; i < end; i += step) total = fold.merge(total, slots[i]);
  return total;
}

/// Merges into each of this thread's `N` slots those that follow it, `step` apart, before `end`.
template <unsigned N, class Slots, class Fold>
__device__ GPUKIT_INLINE void merge_own_slots(Slots& slots, unsigned step, unsigned end,
                                              const Fold& fold) {
  for (unsigned x = threadIdx.x * N; x < (threadIdx.x + 1) * N; ++x)
    slots[x] = merge_down(slots, x, step, end, fold);
}

/// With one part it calls `store(col, total)`, and otherwise fills `partials`, parts x cols.
template <unsigned N, unsigned Threads, class Reader, class Fold, class Store>
__global__ void __launch_bounds__(Threads)
    column_kernel(const Reader in, std::size_t first, const column_plan plan, const Fold fold,
                  typename Fold::total_type* partials, const Store store) {
  using total_type = typename Fold::total_type;
  GPUKIT_SHARED_VARIABLE(slots, shared_array<total_type, std::size_t{Threads} * N>);
  const unsigned part = blockIdx.x / plan.strips;
  const unsigned width = plan.across * N;
  const std::size_t left = std::size_t{blockIdx.x % plan.strips} * width;
  const unsigned y = threadIdx.x / plan.across;
  const std::size_t col = left + threadIdx.x % plan.across * N;
  if (y < plan.down && col < plan.cols) {
    const std::size_t top = part * plan.part_rows;
    auto totals = zero_bits<pack<total_type, N>>();
    for_each_pack<N>(in, first + col, plan.cols, top + y, plan.down,
                     part + 1 == plan.parts ? plan.rows : top + plan.part_rows,
                     [&](const auto& values, std::size_t row, bool is_first) {
                       GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k) {
                         totals[k] = is_first ? fold.start(values[k], row)
                                              : fold.add(totals[k], values[k], row);
                       }
                     });
    GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k)
      slots[threadIdx.x * N + k] = totals[k];
  }
  __syncthreads();
  const unsigned last_rows = smaller(plan.down, unsigned{column_merge_rows});
  if (plan.down > last_rows) {
    if (y < last_rows && col < plan.cols)
      merge_own_slots<N>(slots, last_rows * width, plan.down * width, fold);
    __syncthreads();
  }
  GPUKIT_UNROLL for (unsigned k = 0; k < N; ++k) {
    const unsigned x = threadIdx.x + k * Threads;
    if (x >= width || left + x >= plan.cols) return;
    const total_type total = merge_down(slots, x, width, last_rows * width, fold);
    if (plan.parts == 1) {
      store(left + x, total);
    } else {
      partials[part * plan.cols + left + x] = total;
    }
  }
}

/// Folds the columns of the matrix of `dims` that starts at index `first`. Both that and the number
/// of columns are multiples of `N`.
template <unsigned N, class Reader, class Fold, class Store>
partial_totals enqueue_columns(const operation& call, const Reader& in, std::size_t first,
                               const shape& dims, const Fold& fold, const Store& store,
                               bool may_split = true) {
  using total_type = typename Fold::total_type;
  constexpr unsigned threads =
      count_within(std::size_t{32} * 1024, N * sizeof(total_type), 32, axis_threads);
  const column_plan plan = column_plan::over(dims, N, threads, may_split);
  partial_totals left = partial_totals::of<total_type>(plan.parts, plan.cols, call.caller());
  enqueue(call, column_kernel<N, threads, Reader, Fold, Store>,
          std::size_t{plan.strips} * plan.parts, threads, in, first, plan, fold,
          left.data<total_type>(), store);
  return left;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
