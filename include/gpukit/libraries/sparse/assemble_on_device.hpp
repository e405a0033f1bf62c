/// \file
/// Brings triplets that are on the device into compressed rows, without moving them to the host.
///
/// A stable sort by flat index makes the triplets of one element neighbours. One thread sums each
/// such run in the order given, so the bits are those that assemble.hpp gives on the host.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/kernel/atomic.hpp>
#include <gpukit/libraries/sort/call.hpp>
#include <gpukit/libraries/sort/each_index.hpp>
#include <gpukit/libraries/sort/groups.hpp>
#include <gpukit/libraries/sparse/assemble.hpp>
#include <gpukit/libraries/sparse/product.hpp>
#include <gpukit/libraries/sparse/triplet.hpp>
#include <gpukit/memory/device_vector.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::sparse {

/// Triplets, as three arrays.
template <class Row, class Col, class T>
struct coordinates {
  const Row* rows;
  const Col* cols;
  const T* values;

  __device__ triplet<T> operator[](std::size_t k) const { return {+rows[k], +cols[k], values[k]}; }
};

/// Splits triplet `k` into its value and its place, which is its flat index in the dense matrix.
template <class T, class Entries>
struct split_entry {
  Entries entries;
  std::size_t rows, cols;
  std::uint64_t* places;
  T* values;
  unsigned* out_of_range;

  __device__ void operator()(std::size_t k) const {
    const triplet<T> entry = entries[k];
    const auto row = static_cast<std::uint64_t>(entry.row);
    const auto col = static_cast<std::uint64_t>(entry.col);
    if (row >= rows || col >= cols) atomic_max(out_of_range, 1U);
    places[k] = row * cols + col;
    values[k] = entry.value;
  }
};

/// Run `i` goes from `starts[i]` to before `starts[i + 1]` of the sorted entries.
template <class T>
struct sum_run {
  const std::uint64_t* places;
  const T* values;
  const std::size_t* starts;
  std::size_t cols;
  stored_index* col_indices;
  T* sums;

  __device__ void operator()(std::size_t i) const {
    T sum = values[starts[i]];
    for (std::size_t k = starts[i] + 1, end = starts[i + 1]; k < end; ++k) sum += values[k];
    sums[i] = sum;
    col_indices[i] = static_cast<stored_index>(places[starts[i]] % cols);
  }
};

/// A row's offset is the number of runs in the rows above it.
struct find_row_offset {
  const std::uint64_t* places;
  const std::size_t* starts;
  std::size_t runs, cols;
  stored_index* row_offsets;

  __device__ void operator()(std::size_t row) const {
    std::size_t low = 0;
    for (std::size_t high = runs; low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (places[starts[middle]] < row * cols) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    row_offsets[row] = static_cast<stored_index>(low);
  }
};

/// Sorts and sums `count` entries, which is not 0. Returns `std::nullopt` if an index is out of
/// range.
template <class T, class Entries>
std::optional<compressed_rows<T>> compress_on_device(const matrix_size& size, std::size_t count,
                                                     const Entries& entries,
                                                     source_location caller) {
  operation call(caller);
  std::uint64_t* const places = scratch_span<std::uint64_t>(call, count).data();
  T* const values = scratch_span<T>(call, count).data();
  device_vector<unsigned> out_of_range(1, caller);
  sorting::enqueue_each(
      call, count,
      split_entry<T, Entries>{entries, size.rows, size.cols, places, values, out_of_range.data()});
  if (out_of_range.get(0, caller) != 0) return std::nullopt;

  sorting::sort_in_place(call, places, values, count, for_device(std::less<>{}));
  const auto starts =
      sorting::indices_where(call, count + 1, sorting::starts_run<std::uint64_t>{places, count});
  const std::size_t runs = starts.size() - 1;
  compressed_rows<T> m{
      size.rows, size.cols, device_vector<stored_index>(size.rows + 1, no_init, caller),
      device_vector<stored_index>(runs, no_init, caller), device_vector<T>(runs, no_init, caller)};
  sorting::enqueue_each(
      call, runs,
      sum_run<T>{places, values, starts.data(), size.cols, m.col_indices.data(), m.values.data()});
  sorting::enqueue_each(
      call, size.rows + 1,
      find_row_offset{places, starts.data(), runs, size.cols, m.row_offsets.data()});
  call.finish();
  return m;
}

/// A file that nvcc does not compile has no kernels, so there the host assembles everything. That
/// is a template argument, so that the linker cannot take one kind of file's code for the other's.
template <bool HasKernels, class... Arrays>
concept assembled_on_device = HasKernels && (!host_range<Arrays> || ...);

/// The host takes over if an index is out of range, so that the message can name it.
template <class T, bool HasKernels, class Triplets>
compressed_rows<T> compress_triplets(const matrix_size& size, const Triplets& triplets,
                                     source_location caller) {
  const std::size_t count = checked_count(shape_of(triplets, caller).size(), "entries", caller);
  if constexpr (assembled_on_device<HasKernels, Triplets> &&
                std::is_same_v<value_of<Triplets>, triplet<T>>) {
    if (count != 0) {
      const device_vector<triplet<T>> packed(triplets, caller);
      if (auto m = compress_on_device<T>(size, count, packed.data(), caller)) return std::move(*m);
    }
  }
  return assemble_triplets<T>(size, triplets, caller).uploaded(caller);
}

template <class T, bool HasKernels, class Rows, class Cols, class Values>
compressed_rows<T> compress_coordinates(const matrix_size& size, const Rows& row_indices,
                                        const Cols& col_indices, const Values& values,
                                        source_location caller) {
  using row = value_of<Rows>;
  using col = value_of<Cols>;
  entry_count(row_indices, "row", values, caller);
  const std::size_t count = entry_count(col_indices, "column", values, caller);
  if constexpr (assembled_on_device<HasKernels, Rows, Cols, Values> &&
                std::is_same_v<value_of<Values>, T> && std::is_integral_v<row> &&
                std::is_integral_v<col>) {
    if (count != 0) {
      const device_vector<row> rows(row_indices, caller);
      const device_vector<col> cols(col_indices, caller);
      const device_vector<T> numbers(values, caller);
      const coordinates<row, col, T> entries{rows.data(), cols.data(), numbers.data()};
      if (auto m = compress_on_device<T>(size, count, entries, caller)) return std::move(*m);
    }
  }
  return assemble_coordinates<T>(size, row_indices, col_indices, values, caller).uploaded(caller);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sparse
