/// \file
/// Checks a sparse matrix's description on the host, and brings it into compressed rows.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/libraries/sparse/product.hpp>
#include <gpukit/libraries/sparse/triplet.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/copy.hpp>
#include <gpukit/memory/device_vector.hpp>
#include <gpukit/runtime/queue.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::sparse {

/// The shape of a matrix that is about to be built.
struct matrix_size {
  matrix_size(any_size row_count, any_size col_count, source_location caller)
      : rows(checked_count(row_count.checked("row count", caller), "rows", caller)),
        cols(checked_count(col_count.checked("column count", caller), "columns", caller)) {
    require_not_recording("build a sparse matrix", caller);
  }

  std::size_t rows, cols;
};

/// A finished matrix on the device, for a csr_matrix to take.
template <class T>
struct compressed_rows {
  std::size_t rows, cols;
  device_vector<stored_index> row_offsets, col_indices;
  device_vector<T> values;
};

/// A matrix on the host, on its way to the device.
template <class T>
struct assembly : matrix_size {
  /// It has no entries yet.
  explicit assembly(const matrix_size& size) : matrix_size(size), row_offsets(rows + 1) {}

  [[nodiscard]] std::size_t start_of(std::size_t row) const {
    return static_cast<std::size_t>(row_offsets[row]);
  }

  [[nodiscard]] compressed_rows<T> uploaded(source_location caller) const {
    return {rows, cols, device_vector<stored_index>(row_offsets, caller),
            device_vector<stored_index>(col_indices, caller), device_vector<T>(values, caller)};
  }

  std::vector<stored_index> row_offsets, col_indices;
  std::vector<T> values;
};

template <class T, class Array>
std::vector<T> on_host(const Array& source, source_location caller) {
  static_assert(std::is_same_v<value_of<Array>, T>,
                "gpukit: a csr_matrix<T> is built from values of type T, or from triplet<T>s; "
                "convert with cast<T>");
  std::vector<T> elements(shape_of(source, caller).size());
  gpukit::copy(source, elements, caller);
  return elements;
}

template <class Array>
auto indices_on_host(const Array& source, source_location caller) {
  using number = value_of<Array>;
  static_assert(std::is_integral_v<number> && !std::is_same_v<number, bool>,
                "gpukit: a sparse matrix's indices and offsets must be integers");
  return on_host<number>(source, caller);
}

/// `axis` is "row" or "column".
template <class I>
stored_index checked_place(I place, std::size_t size, const char* axis, std::size_t entry,
                           source_location caller) {
  if (is_negative(place) || static_cast<std::size_t>(+place) >= size) {
    refuse(caller, {axis, " ", +place, " of entry ", entry, " is out of range: the matrix has ",
                    size, " ", axis, "s"});
  }
  return static_cast<stored_index>(+place);
}

/// The number of entries, which both arrays must have.
template <class Indices, class Values>
std::size_t entry_count(const Indices& indices, const char* axis, const Values& values,
                        source_location caller) {
  const std::size_t places = shape_of(indices, caller).size();
  const std::size_t count = shape_of(values, caller).size();
  if (places != count) {
    refuse(caller, {"each value needs one ", axis, " index, but there are ", count, " values and ",
                    places, " indices"});
  }
  return checked_count(count, "entries", caller);
}

/// Sorts each row by column, and sums the entries that share one in the order that they came in.
template <class T>
void sort_and_sum(assembly<T>& m) {
  struct entry {
    stored_index col;
    std::size_t position;
    T value;
  };
  const auto comes_first = [](const entry& a, const entry& b) {
    return a.col != b.col ? a.col < b.col : a.position < b.position;
  };
  std::vector<entry> row;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < m.rows; ++i) {
    row.clear();
    for (std::size_t k = m.start_of(i); k < m.start_of(i + 1); ++k) {
      row.push_back({m.col_indices[k], k, m.values[k]});
    }
    std::ranges::sort(row, comes_first);
    m.row_offsets[i] = static_cast<stored_index>(kept);
    for (const entry& next : row) {
      if (kept > m.start_of(i) && m.col_indices[kept - 1] == next.col) {
        m.values[kept - 1] += next.value;
      } else {
        m.col_indices[kept] = next.col;
        m.values[kept++] = next.value;
      }
    }
  }
  m.row_offsets.back() = static_cast<stored_index>(kept);
  m.col_indices.resize(kept);
  m.values.resize(kept);
}

/// Gives an empty `m` the `count` entries `(row_of(k), col_of(k), value_at(k))`.
template <class T, class Row, class Col, class Value>
void place_entries(assembly<T>& m, std::size_t count, Row row_of, Col col_of, Value value_at,
                   source_location caller) {
  for (std::size_t k = 0; k < count; ++k) {
    const auto row = static_cast<std::size_t>(checked_place(row_of(k), m.rows, "row", k, caller));
    ++m.row_offsets[row + 1];
  }
  std::partial_sum(m.row_offsets.begin(), m.row_offsets.end(), m.row_offsets.begin());
  std::vector<stored_index> next = m.row_offsets;
  m.col_indices.resize(count);
  m.values.resize(count);
  for (std::size_t k = 0; k < count; ++k) {
    const auto to = static_cast<std::size_t>(next[static_cast<std::size_t>(+row_of(k))]++);
    m.col_indices[to] = checked_place(col_of(k), m.cols, "column", k, caller);
    m.values[to] = value_at(k);
  }
  sort_and_sum(m);
}

template <class T, class Triplets>
assembly<T> assemble_triplets(const matrix_size& size, const Triplets& triplets,
                              source_location caller) {
  assembly<T> m(size);
  const auto entries = on_host<triplet<T>>(triplets, caller);
  place_entries(
      m, entries.size(), [&](std::size_t k) { return entries[k].row; },
      [&](std::size_t k) { return entries[k].col; },
      [&](std::size_t k) { return entries[k].value; }, caller);
  return m;
}

/// The three arrays have one size.
template <class T, class Rows, class Cols, class Values>
assembly<T> assemble_coordinates(const matrix_size& size, const Rows& row_indices,
                                 const Cols& col_indices, const Values& values,
                                 source_location caller) {
  assembly<T> m(size);
  const auto rows = indices_on_host(row_indices, caller);
  const auto cols = indices_on_host(col_indices, caller);
  const auto numbers = on_host<T>(values, caller);
  place_entries(
      m, numbers.size(), [&](std::size_t k) { return rows[k]; },
      [&](std::size_t k) { return cols[k]; }, [&](std::size_t k) { return numbers[k]; }, caller);
  return m;
}

template <class I>
void require_row_offsets(const std::vector<I>& offsets, std::size_t rows, std::size_t entries,
                         source_location caller) {
  if (offsets.size() != rows + 1) {
    refuse(caller, {rows, " rows need ", rows + 1, " row offsets, but there are ", offsets.size()});
  }
  if (offsets[0] != 0) refuse(caller, {"the first row offset must be 0, but is ", +offsets[0]});
  for (std::size_t i = 1; i <= rows; ++i) {
    if (offsets[i] < offsets[i - 1]) {
      refuse(caller, {"row offsets must not decrease, but offset ", i, " is ", +offsets[i],
                      " after ", +offsets[i - 1]});
    }
  }
  if (static_cast<std::size_t>(+offsets[rows]) != entries) {
    refuse(caller, {"the last row offset must be the number of values, ", entries, ", but is ",
                    +offsets[rows]});
  }
}

template <class T, class Offsets, class Cols, class Values>
assembly<T> assemble_rows(const matrix_size& size, const Offsets& row_offsets,
                          const Cols& col_indices, const Values& values, source_location caller) {
  assembly<T> m(size);
  const std::size_t count = entry_count(col_indices, "column", values, caller);
  const auto offsets = indices_on_host(row_offsets, caller);
  require_row_offsets(offsets, m.rows, count, caller);
  for (std::size_t i = 0; i <= m.rows; ++i) {
    m.row_offsets[i] = static_cast<stored_index>(+offsets[i]);
  }
  const auto cols = indices_on_host(col_indices, caller);
  m.col_indices.resize(count);
  for (std::size_t k = 0; k < count; ++k) {
    m.col_indices[k] = checked_place(cols[k], m.cols, "column", k, caller);
  }
  m.values = on_host<T>(values, caller);
  sort_and_sum(m);
  return m;
}

template <class T, class Dense>
assembly<T> assemble_dense(const Dense& dense, source_location caller) {
  const shape dims = shape_of(dense, caller);
  assembly<T> m({dims.rows(), dims.cols(), caller});
  const auto elements = on_host<T>(dense, caller);
  for (std::size_t i = 0; i < m.rows; ++i) {
    for (std::size_t j = 0; j < m.cols; ++j) {
      const T& value = elements[i * m.cols + j];
      if (value == T{}) continue;
      m.col_indices.push_back(static_cast<stored_index>(j));
      m.values.push_back(value);
    }
    m.row_offsets[i + 1] =
        static_cast<stored_index>(checked_count(m.values.size(), "entries", caller));
  }
  return m;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::sparse
