/// \file
/// A sparse matrix seen with its rows and columns exchanged.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/libraries/sparse/csr_matrix.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI {

/// What transpose() makes of a csr_matrix, for matmul(). The matrix must outlive it.
template <class T>
class transposed_csr_view {
 public:
  using value_type = T;  ///< The element type.

  /// Refers to `matrix`.
  explicit transposed_csr_view(const csr_matrix<T>& matrix) : matrix_(&matrix) {}

  /// The number of rows: the matrix's columns.
  [[nodiscard]] std::size_t rows() const noexcept { return matrix_->cols(); }
  /// The number of columns: the matrix's rows.
  [[nodiscard]] std::size_t cols() const noexcept { return matrix_->rows(); }
  /// The matrix that it refers to.
  [[nodiscard]] const csr_matrix<T>& original() const noexcept { return *matrix_; }

 private:
  const csr_matrix<T>* matrix_;
};

/// The transpose of a sparse matrix, as a view. Complex values are not conjugated.
template <class T>
[[nodiscard]] transposed_csr_view<T> transpose(const csr_matrix<T>& matrix) {
  return transposed_csr_view<T>(matrix);
}

/// The matrix that `view` is the transpose of.
template <class T>
[[nodiscard]] const csr_matrix<T>& transpose(transposed_csr_view<T> view) {
  return view.original();
}

/// A temporary matrix has no view, since it would dangle.
template <class T>
void transpose(const csr_matrix<T>&&) = delete;

}  // namespace gpukit::inline GPUKIT_ABI
