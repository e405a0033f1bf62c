/// \file
/// Folds each row or column of a reader: in one launch, or two where there are too few of them to
/// fill the device.
#pragma once

#include <gpukit/algorithm/reduce/column_kernel.hpp>
#include <gpukit/algorithm/reduce/fold.hpp>
#include <gpukit/algorithm/reduce/row_kernel.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/elementwise/reader.hpp>
#include <gpukit/execution/operation.hpp>

namespace gpukit::inline GPUKIT_ABI::detail {

template <bool PerRow, unsigned N, class... Arguments>
shape enqueue_pass(operation& call, const Arguments&... arguments) {
  if constexpr (PerRow) {
    return enqueue_rows<N>(call, arguments...);
  } else {
    return enqueue_columns<N>(call, arguments...);
  }
}

/// Calls `store(index, total)` on the device for each row or column. `dims` is not empty.
template <bool PerRow, class Reader, class Fold, class Store>
void enqueue_along_axis(operation& call, const Reader& in, const shape& dims, const Fold& fold,
                        const Store& store) {
  using total_type = typename Fold::total_type;
  constexpr unsigned whole = pack_length(widest_of<Reader>);
  constexpr unsigned length = PerRow || whole * sizeof(total_type) <= 128 ? whole : 1;
  total_type* partials = nullptr;
  const shape left = dims.cols % length == 0 && in.template can_pack<length>()
                         ? enqueue_pass<PerRow, length>(call, in, dims, fold, store, &partials)
                         : enqueue_pass<PerRow, 1>(call, in, dims, fold, store, &partials);
  if (left.size() == 0) return;
  enqueue_pass<PerRow, 1>(call, memory_reader<total_type, false>{{partials}}, left,
                          merging<Fold>{fold}, store, nullptr);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
