/// \file
/// The container for a sparse matrix in device memory.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/libraries/sparse/assemble.hpp>
#include <gpukit/libraries/sparse/assemble_on_device.hpp>
#include <gpukit/libraries/sparse/product.hpp>
#include <gpukit/libraries/sparse/steps.hpp>
#include <gpukit/libraries/sparse/triplet.hpp>
#include <gpukit/memory/device_matrix.hpp>
#include <gpukit/memory/device_vector.hpp>

#if GPUKIT_CUDA
#include <gpukit/libraries/sparse/cuda.hpp>
#else
#include <gpukit/libraries/sparse/cpu.hpp>
#endif

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail::sparse {

/// What a product needs of a csr_matrix, and its users do not.
struct csr_access {
  template <class Matrix>
  static auto arrays(const Matrix& a) {
    return a.arrays();
  }

  template <class Matrix>
  static product_plans& plans(const Matrix& a) {
    return a.plans_;
  }
};

}  // namespace detail::sparse

/// A matrix of `float`, `double` or their complex, stored as compressed sparse rows.
///
/// Within a row the columns increase, and none repeats. The values can change, but not which
/// entries are stored. Copies are deep.
///
/// It is built from containers, views, expressions, host ranges or braced lists, whose indices are
/// integers of any type and count from 0. Triplets that are on the device are ordered there.
/// Building waits, and a graph cannot do it. It throws argument_error for an index out of range,
/// arrays whose sizes do not fit, or over 2^31 - 1 rows, columns or entries.
/// ```cpp
/// gk::csr_matrix<double> a(3, 4, {{0, 0, 1}, {2, 1, 3}, {0, 2, 2}});  // row, column, value
/// gk::device_vector<double> x{1, 1, 1, 1};
///
/// auto y = gk::matmul(a, x);  // {3, 0, 3}
/// ```
template <class T>
class csr_matrix {
  static_assert(detail::sparse::element<T>,
                "gpukit: a csr_matrix holds float, double, or gpukit::complex of either");
  using index_list = std::initializer_list<std::int64_t>;

 public:
  using value_type = T;                             ///< The element type.
  using index_type = detail::sparse::stored_index;  ///< `std::int32_t`.

  /// 0 x 0, with three empty arrays. It needs no device.
  csr_matrix() = default;

  /// All zeros, with no entries.
  explicit csr_matrix(any_size rows, any_size cols,
                      source_location caller = source_location::current()) {
    GPUKIT_TRACE("csr_matrix");
    take(detail::sparse::assembly<T>({rows, cols, caller}).uploaded(caller));
  }

  /// From an array of triplet, in any order. Those that share a place are summed, in the order
  /// given. An entry is stored even if it is zero.
  template <detail::array Triplets = std::initializer_list<triplet<T>>,
            bool HasKernels = GPUKIT_HAS_KERNELS>
  csr_matrix(any_size rows, any_size cols, const Triplets& triplets,
             source_location caller = source_location::current()) {
    GPUKIT_TRACE("csr_matrix");
    take(detail::sparse::compress_triplets<T, HasKernels>({rows, cols, caller}, triplets, caller));
  }

  /// From triplets that are given as three arrays, and summed as the constructor sums them.
  template <detail::array Rows = index_list, detail::array Cols = index_list,
            detail::array Values = std::initializer_list<T>, bool HasKernels = GPUKIT_HAS_KERNELS>
  [[nodiscard]] static csr_matrix from_triplets(
      any_size rows, any_size cols, const Rows& row_indices, const Cols& col_indices,
      const Values& values, source_location caller = source_location::current()) {
    GPUKIT_TRACE("csr_matrix");
    csr_matrix made;
    made.take(detail::sparse::compress_coordinates<T, HasKernels>({rows, cols, caller}, row_indices,
                                                                  col_indices, values, caller));
    return made;
  }

  /// From copies of its three arrays. Row i has the entries from `row_offsets[i]` up to
  /// `row_offsets[i + 1]`, which are sorted, and summed where they share a column. Throws
  /// argument_error unless the offsets start at 0, never decrease, and end at the number of values.
  template <detail::array Offsets = index_list, detail::array Cols = index_list,
            detail::array Values = std::initializer_list<T>>
  csr_matrix(any_size rows, any_size cols, const Offsets& row_offsets, const Cols& col_indices,
             const Values& values, source_location caller = source_location::current()) {
    GPUKIT_TRACE("csr_matrix");
    take(detail::sparse::assemble_rows<T>({rows, cols, caller}, row_offsets, col_indices, values,
                                          caller)
             .uploaded(caller));
  }

  /// The elements of a dense matrix that are not zero. NaN is not zero.
  template <detail::array Dense>
    requires(detail::rank_of<Dense>() == 2)
  explicit csr_matrix(const Dense& dense, source_location caller = source_location::current()) {
    GPUKIT_TRACE("csr_matrix");
    take(detail::sparse::assemble_dense<T>(dense, caller).uploaded(caller));
  }

  /// A deep copy, on the current device.
  csr_matrix(const csr_matrix& other)
      : dims_(other.dims_),
        row_offsets_(other.row_offsets_),
        col_indices_(other.col_indices_),
        values_(other.values_) {}

  /// Takes `other`'s storage and leaves it 0 x 0.
  csr_matrix(csr_matrix&& other) noexcept { swap(other); }

  /// Becomes a deep copy, in new storage on the current device.
  csr_matrix& operator=(const csr_matrix& other) {
    if (this != &other) csr_matrix(other).swap(*this);
    return *this;
  }

  /// Takes `other`'s storage and leaves it 0 x 0.
  csr_matrix& operator=(csr_matrix&& other) noexcept {
    csr_matrix(std::move(other)).swap(*this);
    return *this;
  }

  /// Frees the storage.
  ~csr_matrix() = default;

  /// Exchanges shape and storage with `other`, copying nothing.
  void swap(csr_matrix& other) noexcept {
    will_change();
    other.will_change();
    std::swap(dims_, other.dims_);
    row_offsets_.swap(other.row_offsets_);
    col_indices_.swap(other.col_indices_);
    values_.swap(other.values_);
    plans_.swap(other.plans_);
  }

  /// The number of rows.
  [[nodiscard]] std::size_t rows() const noexcept { return dims_.rows; }
  /// The number of columns.
  [[nodiscard]] std::size_t cols() const noexcept { return dims_.cols; }
  /// The number of stored entries, some of which may be zero.
  [[nodiscard]] std::size_t nonzeros() const noexcept { return values_.size(); }

  /// Where each row's entries start, and then nonzeros().
  [[nodiscard]] device_span<const index_type> row_offsets() const& { return row_offsets_.view(); }
  /// Each entry's column.
  [[nodiscard]] device_span<const index_type> col_indices() const& { return col_indices_.view(); }
  /// Each entry's value.
  [[nodiscard]] device_span<T> values() & { return values_.view(); }
  /// Each entry's value, read-only.
  [[nodiscard]] device_span<const T> values() const& { return values_.view(); }

  /// A dense copy of the matrix. It does not wait. Throws argument_error if the matrix is not on
  /// the current device.
  [[nodiscard]] device_matrix<T> to_dense(
      source_location caller = source_location::current()) const {
    GPUKIT_TRACE("to_dense");
    detail::operation call({caller, {{row_offsets_.memory_region()}}});
    device_matrix<T> dense(dims_.rows, dims_.cols, caller);
    detail::for_each(nonzeros(), detail::sparse::spread_entry<T>{arrays(), dense.data()}, caller,
                     detail::waiting::never);
    call.finish();
    return dense;
  }

  /// \cond
  void row_offsets() const&& = delete;
  void col_indices() const&& = delete;
  void values() const&& = delete;
  /// \endcond

 private:
  friend detail::sparse::csr_access;

  [[nodiscard]] detail::sparse::csr_arrays<T> arrays() const {
    return {dims_.rows,          dims_.cols,          nonzeros(),
            row_offsets_.data(), col_indices_.data(), values_.data()};
  }

  void take(detail::sparse::compressed_rows<T> from) {
    dims_.rows = from.rows;
    dims_.cols = from.cols;
    row_offsets_.swap(from.row_offsets);
    col_indices_.swap(from.col_indices);
    values_.swap(from.values);
  }

  /// Lets a graph that is being recorded undo a swap. The cached plans would then point to the
  /// wrong storage, so they are dropped.
  void will_change() noexcept {
    if (detail::scoped_queue.recorder == nullptr) return;
    row_offsets_.will_change({&dims_, sizeof dims_, true});
    col_indices_.will_change({.is_part = true});
    values_.will_change({.is_part = true});
    detail::sparse::product_plans().swap(plans_);
  }

  struct {
    std::size_t rows = 0, cols = 0;
  } dims_;
  device_vector<index_type> row_offsets_;
  device_vector<index_type> col_indices_;
  device_vector<T> values_;
  mutable detail::sparse::product_plans plans_;
};

/// \cond
template <detail::array Dense>
csr_matrix(const Dense&) -> csr_matrix<detail::value_of<Dense>>;
template <detail::array Triplets>
csr_matrix(any_size, any_size, const Triplets&)
    -> csr_matrix<typename detail::value_of<Triplets>::value_type>;
template <detail::array Offsets, detail::array Cols, detail::array Values>
csr_matrix(any_size, any_size, const Offsets&, const Cols&, const Values&)
    -> csr_matrix<detail::value_of<Values>>;
/// \endcond

}  // namespace gpukit::inline GPUKIT_ABI
