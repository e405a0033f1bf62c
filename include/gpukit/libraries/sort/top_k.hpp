/// \file
/// The first few elements in a sort's order, of a whole array or of each line.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/remap.hpp>
#include <gpukit/libraries/sort/each_index.hpp>
#include <gpukit/libraries/sort/lines.hpp>
#include <gpukit/libraries/sort/rank_finder.hpp>
#include <gpukit/memory/device_tensor.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <cstddef>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// What top_k() gives: two containers of one shape.
template <class Values, class Indices>
struct top_k_result {
  Values values;    ///< The best first.
  Indices indices;  ///< Where each was: its flat index, or its index along the axis.
};

namespace detail::sorting {

inline std::size_t checked_k(any_size wanted, std::size_t size, const char* owner,
                             source_location caller) {
  const std::size_t k = wanted.checked("k", caller);
  if (k > size) refuse(caller, {"k is ", k, ", but ", owner, " has only ", size, " elements"});
  return k;
}

template <class In, class Compare>
auto top_of_all(const In& in, any_size wanted, const Compare& compare, source_location caller) {
  const std::size_t size = shape_of(in, caller).size();
  const std::size_t k = checked_k(wanted, size, "the array", caller);
  require_not_recording("hand a count to the host", caller);
  top_k_result<device_vector<value_of<In>>, device_vector<std::size_t>> top;
  if (k == 0) return top;
  with_rank_finder<true>(in, compare, k > size / 4, caller, [&](auto& finder) {
    const auto best = finder.find(0, k).part;
    top.values.assign(finder.span(best.values, k), caller);
    top.indices.assign(finder.span(best.indices, k), caller);
  });
  return top;
}

/// Writes the indices of each line's first `k` elements. `kept` is `whole` with lines of length
/// `k`.
template <class Table>
struct place_best {
  Table whole, kept;
  const std::size_t* order;
  std::size_t* sources;
  std::size_t* indices;

  __device__ void operator()(std::size_t position) const {
    const row_and_col at = kept.length.split(position);
    const std::size_t i = order[whole.begin(at.row) + at.col];
    sources[kept.place_of(position)] = i;
    indices[kept.place_of(position)] = whole.index_in_line(i);
  }
};

template <class In, class Compare, named_axes Chosen>
auto top_of_lines(const In& in, any_size wanted, const Compare& compare, const Chosen& chosen,
                  source_location caller) {
  constexpr int rank = rank_of<In>();
  operation call(caller);
  shape dims = shape_of(in, caller);
  const auto whole = table_of<rank>(chosen, dims, call);
  dims.extents[whole.axis] = checked_k(wanted, whole.length.cols, "the axis", caller);
  auto values = make_container<value_of<In>, rank, In>(dims, caller);
  auto indices = make_container<std::size_t, rank, In>(dims, caller);
  if (dims.size() != 0) {
    const device_vector<std::size_t> order = order_in_lines(call, in, compare, whole);
    const auto sources = scratch_span<std::size_t>(call, dims.size());
    enqueue_each(call, dims.size(),
                 place_best<plain<decltype(whole)>>{whole, table_of<rank>(chosen, dims, call),
                                                    order.data(), sources.data(), indices.data()});
    gpukit::copy(gpukit::gather(in, sources), span_of<value_of<In>>(values.memory_region()),
                 caller);
  }
  return top_k_result<decltype(values), decltype(indices)>{std::move(values), std::move(indices)};
}

}  // namespace detail::sorting
}  // namespace gpukit::inline GPUKIT_ABI
