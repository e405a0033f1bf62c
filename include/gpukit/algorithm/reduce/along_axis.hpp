/// \file
/// Chooses the kernel that folds some axes of a reader. It takes one launch, or two where there are
/// too few results to fill the device.
#pragma once

#include <gpukit/algorithm/reduce/column_kernel.hpp>
#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/folding.hpp>
#include <gpukit/algorithm/reduce/row_group_kernel.hpp>
#include <gpukit/algorithm/reduce/row_kernel.hpp>
#include <gpukit/algorithm/reduce/tile_kernel.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Which kernels are compiled. Without `tiles`, the work is a matrix and one of the others suits
/// it.
struct fold_kernels {
  bool rows = false;
  bool columns = false;
  bool tiles = false;
};

template <class Reader, class Fold, class Store>
partial_totals enqueue_unpacked_rows(const operation& call, const Reader& in, std::size_t first,
                                     const shape& dims, const Fold& fold, const Store& store) {
  if (enqueue_row_groups(call, in, first, dims, fold, store)) return {1, dims.rows(), {}};
  return enqueue_rows<1>(call, in, first, dims, fold, store);
}

template <fold_kernels Kernels, class Reader, class Fold, class Store>
partial_totals enqueue_first_pass(const operation& call, const Reader& in, std::size_t first,
                                  const folding& given, const Fold& fold, const Store& store) {
  constexpr unsigned length = pack_length(widest_of<Reader>);
  const folding work = Kernels.tiles ? given.merged() : given;
  const bool folds_last = work.folds(work.dims.rank - 1);
  const shape dims = matrix_shape(work.dims.size() / work.dims.last(), work.dims.last());
  const bool packs = (dims.cols() | first) % length == 0 && in.template can_pack<length>();
  if constexpr (Kernels.rows) {
    const bool is_rows = work.dims.rank <= 2 && folds_last;
    if (is_rows && packs) return enqueue_rows<length>(call, in, first, dims, fold, store);
    if (is_rows) return enqueue_unpacked_rows(call, in, first, dims, fold, store);
  }
  if constexpr (Kernels.columns) {
    constexpr unsigned across = length * sizeof(typename Fold::total_type) <= 128 ? length : 1;
    if (work.dims.rank == 2 && !folds_last) {
      if (packs) return enqueue_columns<across>(call, in, first, dims, fold, store);
      if constexpr (!Kernels.tiles) return enqueue_columns<1>(call, in, first, dims, fold, store);
    }
  }
  if constexpr (Kernels.tiles) {
    return enqueue_tile_fold(call, in, first, work, fold, store);
  } else {
    __builtin_unreachable();
  }
}

/// Calls `store(index, total)` on the device for each result of `work`, which is not empty, and
/// whose elements are those of `in` from `first` on.
template <fold_kernels Kernels, class Reader, class Fold, class Store>
void enqueue_along_axes(const operation& call, const Reader& in, std::size_t first,
                        const folding& work, const Fold& fold, const Store& store) {
  using total_type = typename Fold::total_type;
  const partial_totals left = enqueue_first_pass<Kernels>(call, in, first, work, fold, store);
  if (left.parts == 1) return;
  enqueue_columns<1>(call, memory_reader<total_type, 0>{{left.data<total_type>()}}, 0,
                     matrix_shape(left.parts, left.results), merging<Fold>{fold}, store, false);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
