/// \file
/// The size of a scalar, vector or matrix, and when two of them match.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/text.hpp>

#include <cstddef>
#include <string>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A vector is one column. A scalar has rank 0 and matches everything.
struct shape {
  std::size_t rows = 1;
  std::size_t cols = 1;
  int rank = 0;

  [[nodiscard]] constexpr std::size_t size() const { return rows * cols; }
};

constexpr shape vector_shape(std::size_t size) { return {size, 1, 1}; }
constexpr shape matrix_shape(std::size_t rows, std::size_t cols) { return {rows, cols, 2}; }

inline shape checked_shape(any_size rows, any_size cols, source_location caller) {
  const shape dims =
      matrix_shape(rows.checked("row count", caller), cols.checked("column count", caller));
  checked_product(dims.rows, dims.cols, "elements", caller);
  return dims;
}

inline std::string shape_text(const shape& of) {
  return of.rank == 2 ? text({of.rows, " x ", of.cols}) : text({of.size(), " elements"});
}

/// Two matrices must agree in rows and columns. A vector matches a matrix of its size, read by
/// rows.
inline shape common_shape(const shape& a, const shape& b, source_location caller) {
  const bool both_matrices = a.rank == 2 && b.rank == 2;
  const bool agree = both_matrices ? a.rows == b.rows && a.cols == b.cols : a.size() == b.size();
  if (!agree && a.rank != 0 && b.rank != 0) {
    refuse(caller, {"sizes must match, but are ", shape_text(a), " and ", shape_text(b)});
  }
  return a.rank >= b.rank ? a : b;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
