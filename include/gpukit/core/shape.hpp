/// \file
/// The size of a scalar, vector or matrix, and when two of them match.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/text.hpp>

#include <cstddef>
#include <string>
#include <string_view>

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

/// What a user may have meant by `a symbol b`, whose sizes differ.
inline const char* cure_for_sizes(const shape& a, const shape& b, std::string_view symbol) {
  if (symbol == "*" && a.rank == 2 && a.cols == b.rows) {
    return b.rank == 2 ? "; for the matrix product, write matmul(a, b)"
                       : "; for the matrix product, write matmul(m, v), and to scale each row by "
                         "the vector, m * repeat_rows(v, m.rows())";
  }
  if (a.rank == b.rank) return "";
  const shape& matrix = a.rank == 2 ? a : b;
  const std::size_t length = (a.rank == 2 ? b : a).size();
  if (length == matrix.cols)
    return "; to use the vector on each row, write repeat_rows(v, m.rows())";
  if (length == matrix.rows)
    return "; to use the vector on each column, write repeat_cols(v, m.cols())";
  return "; a vector needs as many elements as the matrix, or repeat_rows or repeat_cols to spread "
         "one as long as a row or a column";
}

/// Two matrices must agree in rows and columns. A vector matches a matrix of its size, read by
/// rows. `symbol` is the operator that joins them, if one does.
inline shape common_shape(const shape& a, const shape& b, source_location caller,
                          const char* symbol = nullptr) {
  const bool both_matrices = a.rank == 2 && b.rank == 2;
  const bool agree = both_matrices ? a.rows == b.rows && a.cols == b.cols : a.size() == b.size();
  if (!agree && a.rank != 0 && b.rank != 0) {
    const std::string sizes =
        text({"sizes must match, but are ", shape_text(a), " and ", shape_text(b)});
    if (symbol == nullptr) refuse(caller, {sizes});
    refuse(caller, {"operator ", symbol, " works element by element, so ", sizes,
                    cure_for_sizes(a, b, symbol)});
  }
  return a.rank >= b.rank ? a : b;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
