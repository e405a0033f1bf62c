/// \file
/// Chooses the kernel that folds some axes of a reader. It takes one launch, or two where there are
/// too few results to fill the device.
#pragma once

#include <gpukit/algorithm/reduce/column_kernel.hpp>
#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/folding.hpp>
#include <gpukit/algorithm/reduce/row_kernel.hpp>
#include <gpukit/algorithm/reduce/tile_kernel.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/execution/operation.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Which of the kernels for a plain matrix are compiled. The tile kernel does all that they do not.
struct matrix_kernels {
  bool rows = false;
  bool columns = false;
};

template <matrix_kernels Kernels, class Reader, class Fold, class Store>
partial_totals enqueue_first_pass(const operation& call, const Reader& in, std::size_t first,
                                  const folding& work, const Fold& fold, const Store& store) {
  constexpr unsigned length = pack_length(widest_of<Reader>);
  const bool folds_last = work.folds(work.dims.rank - 1);
  const shape dims = matrix_shape(work.dims.size() / work.dims.last(), work.dims.last());
  const bool packs = (dims.cols() | first) % length == 0 && in.template can_pack<length>();
  if constexpr (Kernels.rows) {
    if (work.dims.rank <= 2 && folds_last) {
      if (packs && suits_packed_rows(dims.cols() / length)) {
        return enqueue_rows<length>(call, in, first, dims, fold, store);
      }
      using tile = fold_tile_for<typename Reader::value_type, typename Fold::total_type>;
      if (dims.cols() >= smaller<std::size_t>(least_unpacked_row, tile::elements))
        return enqueue_rows<1>(call, in, first, dims, fold, store);
    }
  }
  if constexpr (Kernels.columns) {
    constexpr unsigned across = length * sizeof(typename Fold::total_type) <= 128 ? length : 1;
    if (work.dims.rank == 2 && !folds_last) {
      if (packs) return enqueue_columns<across>(call, in, first, dims, fold, store);
      if (suits_unpacked_columns(dims))
        return enqueue_columns<1>(call, in, first, dims, fold, store);
    }
  }
  return enqueue_tile_fold(call, in, first, work, fold, store);
}

/// Calls `store(index, total)` on the device for each result of `work`, which is not empty, and
/// whose elements are those of `in` from `first` on.
template <matrix_kernels Kernels, class Reader, class Fold, class Store>
void enqueue_along_axes(const operation& call, const Reader& in, std::size_t first,
                        const folding& work, const Fold& fold, const Store& store) {
  using total_type = typename Fold::total_type;
  const partial_totals left =
      enqueue_first_pass<Kernels>(call, in, first, work.merged(), fold, store);
  if (left.parts == 1) return;
  enqueue_columns<1>(call, memory_reader<total_type, 0>{{left.data<total_type>()}}, 0,
                     matrix_shape(left.parts, left.results), merging<Fold>{fold}, store, false);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
