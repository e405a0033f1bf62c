/// \file
/// Orders each line of an array, where the lines are those along an axis, or segments.
///
/// Two stable sorts do it: of all the elements by value, and then by the number of their line. The
/// result lists the flat indices line after line, and a place in that list is a *position*. A table
/// of lines has their `count`; `begin(line)` and `end(line)` in positions; `line_of(i)` and
/// `index_in_line(i)` for a flat index; and `place_of(position)`, the flat index that a sort fills
/// from there.
#pragma once

#include <gpukit/algorithm/scan/run.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/elementwise/remap.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/libraries/sort/call.hpp>
#include <gpukit/libraries/sort/each_index.hpp>
#include <gpukit/libraries/sort/segments.hpp>
#include <gpukit/memory/device_tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::sorting {

/// Sees an array as outer x `length` x `inner`. Lines are numbered as outer x `inner`.
struct axis_table {
  int axis;
  std::size_t count;
  divider length, inner;

  [[nodiscard]] __device__ std::size_t begin(std::size_t line) const { return line * length.cols; }
  [[nodiscard]] __device__ std::size_t end(std::size_t line) const { return begin(line + 1); }

  [[nodiscard]] __device__ std::size_t line_of(std::size_t i) const {
    const row_and_col at = inner.split(i);
    return length.split(at.row).row * inner.cols + at.col;
  }
  [[nodiscard]] __device__ std::size_t index_in_line(std::size_t i) const {
    return length.split(inner.split(i).row).col;
  }
  [[nodiscard]] __device__ std::size_t place_of(std::size_t position) const {
    const row_and_col in_line = length.split(position);
    const row_and_col at = inner.split(in_line.row);
    return (at.row * length.cols + in_line.col) * inner.cols + at.col;
  }
};

/// The lines that `chosen` names in an array of `dims`, for the kernels of `call`.
template <int Rank, axis_choice Chosen>
auto table_of(const Chosen& chosen, shape dims, const operation& call) {
  if constexpr (named_axes<Chosen>) {
    const int axis = scanned_axis<Rank>(chosen, call.caller());
    const std::size_t length = std::exchange(dims.extents[axis], 1);
    return axis_table{axis, dims.size(), divider::by(length), divider::by(dims.size(axis + 1))};
  } else {
    chosen.require_sequence(dims, call.caller());
    return chosen.table(call);
  }
}

template <class Table>
struct find_line_number {
  Table table;
  const std::size_t* order;
  std::uint32_t* lines;

  __device__ void operator()(std::size_t i) const {
    lines[i] = static_cast<std::uint32_t>(table.line_of(order[i]));
  }
};

/// The flat index at each position.
template <class Keys, class Compare, class Table>
device_vector<std::size_t> order_in_lines(operation& call, const Keys& keys, const Compare& compare,
                                          const Table& table) {
  if (table.count > UINT32_MAX) {
    refuse(call.caller(),
           {"there are ", table.count, " lines or segments to put in order, but the ", "limit is ",
            UINT32_MAX});
  }
  device_vector<std::size_t> order = sorting_indices<std::size_t>(keys, compare, call.caller());
  if (order.empty()) return order;
  std::uint32_t* const lines = scratch_span<std::uint32_t>(call, order.size()).data();
  enqueue_each(call, order.size(), find_line_number<Table>{table, order.data(), lines});
  sorting::sort_in_place(call, lines, order.data(), order.size(), for_device(std::less<>{}));
  return order;
}

/// Gives each place of the sorted array its element's flat index, or with `InLine`, its index in
/// the line.
template <bool InLine, class Table, class Index>
struct place_index {
  Table table;
  const std::size_t* order;
  Index* indices;

  __device__ void operator()(std::size_t position) const {
    const std::size_t i = order[position];
    indices[table.place_of(position)] = static_cast<Index>(InLine ? table.index_in_line(i) : i);
  }
};

/// Sorts each line of `keys`, and moves any `values` likewise.
template <class Keys, class Compare, class Chosen, class... Values>
void sort_lines(Keys& keys, const Compare& compare, const Chosen& chosen, source_location caller,
                Values&... values) {
  (sorting::size_of_pairs(keys, values, caller), ...);
  operation call(caller);
  const auto table = table_of<rank_of<Keys>()>(chosen, shape_of(keys, caller), call);
  const device_vector<std::size_t> order = order_in_lines(call, keys, compare, table);
  if (order.empty()) return;
  const auto sources = scratch_span<std::size_t>(call, order.size());
  enqueue_each(
      call, order.size(),
      place_index<false, plain<decltype(table)>, std::size_t>{table, order.data(), sources.data()});
  // Every allocation comes before the first change.
  [&](const auto& sorted_keys, const auto&... sorted_values) {
    gpukit::copy(sorted_keys, keys, caller);
    (gpukit::copy(sorted_values, values, caller), ...);
  }(device_vector<value_of<Keys>>(gpukit::gather(keys, sources), caller),
    device_vector<value_of<Values>>(gpukit::gather(values, sources), caller)...);
}

/// argsort for each line, in the shape of `keys`.
template <class Index, class Keys, class Compare, class Chosen>
auto sorting_indices_in_lines(const Keys& keys, const Compare& compare, const Chosen& chosen,
                              source_location caller) {
  operation call(caller);
  const shape dims = shape_of(keys, caller);
  const auto table = table_of<rank_of<Keys>()>(chosen, dims, call);
  if constexpr (named_axes<Chosen>) {
    require_indices_fit<Index>(table.length.cols, caller);
  } else {
    require_indices_fit<Index>(dims.size(), caller);
  }
  auto indices = make_container<Index, rank_of<Keys>(), Keys>(dims, caller);
  const device_vector<std::size_t> order = order_in_lines(call, keys, compare, table);
  enqueue_each(
      call, order.size(),
      place_index<true, plain<decltype(table)>, Index>{table, order.data(), indices.data()});
  call.finish();
  return indices;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sorting
