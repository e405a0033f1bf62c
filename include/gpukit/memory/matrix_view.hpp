/// \file
/// A view of a matrix, a block of one, or its transpose.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/assert.hpp>
#include <gpukit/memory/host_access.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/strided_span.hpp>
#include <gpukit/memory/view_base.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class M>
concept matrix_mdspan = strided_mdspan<M> && M::rank() == 2;

/// Whether a matrix_view or strided_span can describe `r`, as the code for those expects.
inline bool has_matrix_layout(const region& r) {
  if (r.empty()) return true;
  for (int axis = 0; axis < r.dims.rank; ++axis) {
    if (r.strides[axis] <= 0 || distance_of(r.strides[axis]) % r.element_bytes != 0) return false;
  }
  return r.dims.rank <= 2 && ((r.col_stride() == 1 && r.row_stride() >= r.dims.cols()) ||
                              (r.row_stride() == 1 && r.col_stride() >= r.dims.rows()));
}

/// On the host, throws argument_error unless a view can have this layout.
template <class T>
GPUKIT_FN void require_matrix_layout([[maybe_unused]] T* data, [[maybe_unused]] std::size_t rows,
                                     [[maybe_unused]] std::size_t cols,
                                     [[maybe_unused]] std::size_t row_stride,
                                     [[maybe_unused]] std::size_t col_stride,
                                     [[maybe_unused]] source_location caller) {
#ifndef __CUDA_ARCH__
  if (rows == 0 || cols == 0) return;
  if (col_stride == 1 && row_stride >= cols) {
    require_adoptable(data, rows, cols, row_stride, caller);
  } else if (row_stride == 1 && col_stride >= rows) {
    require_adoptable(data, cols, rows, col_stride, caller);
  } else {
    refuse(caller, {"a matrix_view needs one stride of 1 and no overlap, but this ", rows, " x ",
                    cols, " mdspan has strides ", row_stride, " and ", col_stride});
  }
#endif
}

}  // namespace detail

/// Rows and columns of elements. It owns nothing, and is cheap to pass to a kernel or capture in a
/// lambda. On the host, a bad size or index throws argument_error.
/// ```cpp
/// gk::matrix_view<float> corner = m.block(0, 1, 2, 2);  // 2 x 2, from row 0 and column 1
/// ```
template <class T>
class matrix_view : public host_access<matrix_view<T>, T, 2> {
  static_assert(detail::valid_element<T>());

 public:
  using element_type = T;                     ///< `T`, with its `const`.
  using value_type = detail::unqualified<T>;  ///< `T`, without `const`.
  static constexpr int rank = 2;              ///< It is a matrix.

  /// An empty view.
  matrix_view() = default;

  /// Adopts a row-major matrix in your own device memory, whose rows start `row_stride` elements
  /// apart. For a column-major one, adopt its transpose and call transpose().
  GPUKIT_FN matrix_view(T* data, any_size rows, any_size cols, any_size row_stride,
                        source_location caller = source_location::current())
      : data_(data),
        rows_(rows.checked("row count", caller)),
        cols_(cols.checked("column count", caller)),
        row_stride_(row_stride.checked("row stride", caller)) {
    detail::require_adoptable(data_, rows_, cols_, row_stride_, caller);
  }

  /// Adopts a row-major matrix in your own device memory, with no gaps between the rows.
  GPUKIT_FN matrix_view(T* data, any_size rows, any_size cols,
                        source_location caller = source_location::current())
      : matrix_view(data, rows, cols, cols, caller) {}

  /// Adopts the device memory of a two-dimensional `cuda::std::mdspan` or `std::mdspan`, one of
  /// whose strides must be 1. as_mdspan() goes the other way.
  template <detail::matrix_mdspan Mdspan>
    requires std::is_same_v<typename Mdspan::element_type, T> ||
                 detail::adds_const<typename Mdspan::element_type, T>
  GPUKIT_FN explicit matrix_view(const Mdspan& from,
                                 source_location caller = source_location::current())
      : data_(from.data_handle()),
        rows_(static_cast<std::size_t>(from.extent(0))),
        cols_(static_cast<std::size_t>(from.extent(1))),
        // The stride of a single row or column is arbitrary.
        row_stride_(rows_ > 1 ? static_cast<std::size_t>(from.stride(0)) : 1),
        col_stride_(cols_ > 1 ? static_cast<std::size_t>(from.stride(1)) : 1) {
    detail::require_matrix_layout(data_, rows_, cols_, row_stride_, col_stride_, caller);
  }

  /// A read-only view of `other`'s elements.
  template <detail::adds_const<T> U>
  GPUKIT_FN matrix_view(const matrix_view<U>& other)
      : matrix_view(detail::view_access::tag(other), other.data(), other.rows(), other.cols(),
                    other.row_stride(), other.col_stride()) {}

  /// The address of element (0, 0).
  [[nodiscard]] GPUKIT_FN T* data() const { return data_; }
  /// The number of rows.
  [[nodiscard]] GPUKIT_FN std::size_t rows() const { return rows_; }
  /// The number of columns.
  [[nodiscard]] GPUKIT_FN std::size_t cols() const { return cols_; }
  /// The number of elements.
  [[nodiscard]] GPUKIT_FN std::size_t size() const { return rows_ * cols_; }
  /// Whether there are none.
  [[nodiscard]] GPUKIT_FN bool empty() const { return size() == 0; }
  /// The distance from one row to the next, in elements.
  [[nodiscard]] GPUKIT_FN std::size_t row_stride() const { return row_stride_; }
  /// The distance from one column to the next, in elements.
  [[nodiscard]] GPUKIT_FN std::size_t col_stride() const { return col_stride_; }

  /// The element in row `i` and column `j`, checked only under `GPUKIT_CHECK_BOUNDS`. The host may
  /// use this only on memory that it can touch.
  template <detail::integer I, detail::integer J>
  GPUKIT_FN T& operator()(I i, J j) const {
    detail::require_reachable(tag_);
    detail::check_bounds("row", i, rows_);
    detail::check_bounds("column", j, cols_);
    return data_[static_cast<std::size_t>(i) * row_stride_ +
                 static_cast<std::size_t>(j) * col_stride_];
  }

  /// Row `i`.
  [[nodiscard]] GPUKIT_FN strided_span<T> row(
      any_size i, source_location caller = source_location::current()) const {
    const std::size_t offset = detail::checked_index(i, rows_, "row", caller) * row_stride_;
    return {tag_, detail::start_of_part(data_, offset, empty()), cols_, col_stride_};
  }

  /// Column `j`.
  [[nodiscard]] GPUKIT_FN strided_span<T> col(
      any_size j, source_location caller = source_location::current()) const {
    const std::size_t offset = detail::checked_index(j, cols_, "column", caller) * col_stride_;
    return {tag_, detail::start_of_part(data_, offset, empty()), rows_, row_stride_};
  }

  /// The `rows` x `cols` block whose first element is (`i`, `j`).
  [[nodiscard]] GPUKIT_FN matrix_view
  block(any_size i, any_size j, any_size rows, any_size cols,
        source_location caller = source_location::current()) const {
    const auto down = detail::checked_interval(i, rows, rows_, "rows", caller);
    const auto across = detail::checked_interval(j, cols, cols_, "columns", caller);
    T* const first =
        detail::start_of_part(data_, down.first * row_stride_ + across.first * col_stride_,
                              down.count == 0 || across.count == 0);
    return {tag_, first, down.count, across.count, row_stride_, col_stride_};
  }

  /// \cond
  GPUKIT_FN matrix_view(detail::memory_tag tag, T* data, std::size_t rows, std::size_t cols,
                        std::size_t row_stride, std::size_t col_stride)
      : data_(data),
        tag_(tag),
        rows_(rows),
        cols_(cols),
        row_stride_(row_stride),
        col_stride_(col_stride) {}
  matrix_view(const matrix_view&) = default;
  matrix_view& operator=(const matrix_view&) & = default;
  template <class Value>
  void operator=(const Value& /*value*/) && {  // NOLINT(misc-unconventional-assign-operator)
    detail::refuse_assignment_to_temporary_view<Value>();
  }
  [[nodiscard]] detail::region memory_region() const {
    return detail::make_region(data_, detail::matrix_shape(rows_, cols_), row_stride_, col_stride_,
                               tag_);
  }
  /// \endcond

 private:
  friend detail::view_access;

  T* data_ = nullptr;
  detail::marked_tag tag_;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t row_stride_ = 0;
  std::size_t col_stride_ = 1;
};

/// A view of an mdspan has its element type.
template <detail::matrix_mdspan Mdspan>
matrix_view(const Mdspan&) -> matrix_view<typename Mdspan::element_type>;

}  // namespace gpukit::inline GPUKIT_ABI
