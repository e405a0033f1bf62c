/// \file
/// The sparse product that each back end is asked for.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/memory/matrix_view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::sparse {

template <class T>
concept element = std::same_as<T, float> || std::same_as<T, double> ||
                  std::same_as<T, complex<float>> || std::same_as<T, complex<double>>;

/// A product's speed is that of reading the matrix, so indices are narrow.
using stored_index = std::int32_t;
inline constexpr std::size_t max_count = INT32_MAX;

/// `count`, if that many `things` can be indexed.
inline std::size_t checked_count(std::size_t count, const char* things, source_location caller) {
  if (count > max_count) {
    refuse(caller, {count, " ", things, " are over the limit of ", max_count,
                    " for sparse matrices, whose indices have 32 bits"});
  }
  return count;
}

/// A matrix in device memory. Within a row, columns increase.
template <class T>
struct csr_arrays {
  std::size_t rows, cols, nonzeros;
  const stored_index* row_offsets;
  const stored_index* col_indices;
  const T* values;
};

/// Whether a back end can take `r` as a dense operand where it is.
///
/// cuSPARSE faults on some operands that do not start on 16 bytes. Its vectors have no stride, and
/// it may see a matrix of one column as a vector. Its atomics would be slow on pinned memory.
inline bool has_library_layout(const region& r) {
  if (r.begin() % 16 != 0 || r.is(memory_kind::pinned)) return false;
  if (!has_matrix_layout(r)) return false;
  if (r.contiguous()) return true;
  const region rows = r.column_major() ? r.transposed() : r;
  return r.dims.rows() > 1 && r.dims.cols() > 1 && rows.col_stride() == 1 &&
         rows.row_stride() <= max_count;
}

/// `c = alpha * op(a) * b + beta * c`, where `c` is not read if `beta` is zero. `a` has entries.
/// `b` and `c` have the library's layout and are not empty, and `c` overlaps nothing.
template <class T>
struct product {
  csr_arrays<T> a;
  bool transposed;
  region b, c;
  T alpha, beta;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::sparse
