/// \file
/// The container for a matrix in device memory.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/copy.hpp>
#include <gpukit/memory/device_vector.hpp>
#include <gpukit/memory/matrix_view.hpp>

#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI {

/// A row-major matrix in pooled device memory, with no gaps between its rows.
///
/// Copies are deep. A bad size or index throws argument_error, and a size that does not fit throws
/// out_of_memory; either leaves the matrix as it was. A temporary matrix gives no views.
/// ```cpp
/// gk::device_matrix<int> m(2, 3, 42), g{{1, 2}, {3, 4}};
/// std::cout << g << '\n';  // [[1, 2], [3, 4]]
/// ```
template <class T>
class device_matrix : public host_access<device_matrix<T>, const T, 2> {
 public:
  using value_type = T;           ///< The element type.
  static constexpr int rank = 2;  ///< It is a matrix.

  /// 0 x 0. It needs no device.
  device_matrix() = default;

  /// All zeros.
  explicit device_matrix(any_size rows, any_size cols,
                         source_location caller = source_location::current())
      : device_matrix(rows, cols, detail::zero<T>(), caller) {}

  /// All `value`.
  device_matrix(any_size rows, any_size cols, const T& value,
                source_location caller = source_location::current())
      : dims_(detail::checked_shape(rows, cols, caller)), elements_(size(), value, caller) {}

  /// All garbage.
  device_matrix(any_size rows, any_size cols, no_init_t tag,
                source_location caller = source_location::current())
      : dims_(detail::checked_shape(rows, cols, caller)), elements_(size(), tag, caller) {}

  /// The elements of a host range, vector or expression of that size, row after row.
  template <detail::array Source>
  device_matrix(any_size rows, any_size cols, const Source& source,
                source_location caller = source_location::current())
      : dims_(detail::common_shape(detail::checked_shape(rows, cols, caller),
                                   detail::shape_of(source, caller), caller)),
        elements_(source, caller) {
    static_assert(detail::at_most_matrix<Source>());
  }

  /// The listed elements, row after row.
  device_matrix(any_size rows, any_size cols, std::initializer_list<T> values,
                source_location caller = source_location::current())
      : dims_(detail::common_shape(detail::checked_shape(rows, cols, caller),
                                   detail::vector_shape(values.size()), caller)),
        elements_(values, caller) {}

  /// The listed rows, which must be of one length.
  device_matrix(std::initializer_list<std::initializer_list<T>> rows,
                source_location caller = source_location::current())
      : dims_(detail::matrix_shape(rows.size(), rows.size() == 0 ? 0 : rows.begin()->size())),
        elements_(size(), no_init, caller) {
    GPUKIT_TRACE("assign");
    std::vector<detail::uninitialized<T>> flat(size());
    std::size_t next = 0;
    for (const std::initializer_list<T>& row : rows) {
      if (row.size() != dims_.cols) {
        detail::refuse(caller, {"rows must be of one length, but the first has ", dims_.cols,
                                " elements and another has ", row.size()});
      }
      for (const T& value : row) flat[next++].value = value;
    }
    detail::copy_region(detail::host_region(flat.data(), flat.size()), memory_region(), caller);
  }

  /// The shape and elements of a matrix view or a matrix expression.
  template <detail::array Source>
    requires(detail::rank_of<Source>() == 2)
  device_matrix(const Source& source, source_location caller = source_location::current())
      : dims_(detail::shape_of(source, caller)), elements_(source, caller) {}

  /// A deep copy, on the current device.
  device_matrix(const device_matrix&) = default;

  /// Takes `other`'s storage and leaves it 0 x 0.
  device_matrix(device_matrix&& other) noexcept { swap(other); }

  /// As assign().
  device_matrix& operator=(const device_matrix& other) {
    if (this != &other) assign(other, {});
    return *this;
  }

  /// Takes `other`'s storage and leaves it 0 x 0. Its own is freed, so views of that dangle.
  device_matrix& operator=(device_matrix&& other) noexcept {
    device_matrix(std::move(other)).swap(*this);
    return *this;
  }

  /// As assign().
  template <detail::array Source>
  device_matrix& operator=(const Source& source) {
    assign(source, {});
    return *this;
  }

  /// Frees the storage.
  ~device_matrix() = default;

  /// Takes the shape and elements of `source`, which may refer to this matrix. The storage is
  /// reused if the size is the same. A vector has no shape to give, so it must be of this matrix's
  /// size.
  template <detail::array Source>
  void assign(const Source& source, source_location caller = source_location::current()) {
    static_assert(detail::at_most_matrix<Source>());
    detail::shape dims = detail::shape_of(source, caller);
    if (dims.rank != 2) dims = detail::common_shape(own_shape(), dims, caller);
    will_change();
    elements_.assign(source, caller);
    dims_ = dims;
  }

  /// Exchanges shape and storage with `other`, copying nothing.
  void swap(device_matrix& other) noexcept {
    will_change();
    other.will_change();
    std::swap(dims_, other.dims_);
    elements_.swap(other.elements_);
  }

  /// The number of rows.
  [[nodiscard]] std::size_t rows() const noexcept { return dims_.rows; }
  /// The number of columns.
  [[nodiscard]] std::size_t cols() const noexcept { return dims_.cols; }
  /// The number of elements.
  [[nodiscard]] std::size_t size() const noexcept { return dims_.rows * dims_.cols; }
  /// Whether there are none.
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The address of element (0, 0), or null.
  [[nodiscard]] T* data() noexcept { return elements_.data(); }
  /// The address of element (0, 0), or null.
  [[nodiscard]] const T* data() const noexcept { return elements_.data(); }

  /// A view of the whole matrix.
  [[nodiscard]] matrix_view<T> view() & { return shaped(elements_.view()); }
  /// A read-only view of the whole matrix.
  [[nodiscard]] matrix_view<const T> view() const& { return shaped(elements_.view()); }
  /// As view().
  operator matrix_view<T>() & { return view(); }
  /// As view().
  operator matrix_view<const T>() const& { return view(); }

  /// A view of row `i`.
  [[nodiscard]] device_span<T> row(any_size i,
                                   source_location caller = source_location::current()) & {
    return elements_.subspan(detail::checked_index(i, rows(), "row", caller) * cols(), cols());
  }

  /// A read-only view of row `i`.
  [[nodiscard]] device_span<const T> row(
      any_size i, source_location caller = source_location::current()) const& {
    return elements_.subspan(detail::checked_index(i, rows(), "row", caller) * cols(), cols());
  }

  /// A view of column `j`.
  [[nodiscard]] strided_span<T> col(any_size j,
                                    source_location caller = source_location::current()) & {
    return view().col(j, caller);
  }

  /// A read-only view of column `j`.
  [[nodiscard]] strided_span<const T> col(
      any_size j, source_location caller = source_location::current()) const& {
    return view().col(j, caller);
  }

  /// A view of the `rows` x `cols` block whose first element is (`i`, `j`).
  [[nodiscard]] matrix_view<T> block(any_size i, any_size j, any_size rows, any_size cols,
                                     source_location caller = source_location::current()) & {
    return view().block(i, j, rows, cols, caller);
  }

  /// A read-only view of the `rows` x `cols` block whose first element is (`i`, `j`).
  [[nodiscard]] matrix_view<const T> block(
      any_size i, any_size j, any_size rows, any_size cols,
      source_location caller = source_location::current()) const& {
    return view().block(i, j, rows, cols, caller);
  }

  /// Copies `value` to element (`i`, `j`).
  void set(any_size i, any_size j, const T& value,
           source_location caller = source_location::current()) {
    view().set(i, j, value, caller);
  }

  /// \cond
  template <class Row, class Col>
  T& operator()(Row /*i*/, Col /*j*/) const {
    static_assert(detail::never<Row>,
                  "gpukit: a device_matrix cannot be indexed; on the host use get(i, j), set(i, j, "
                  "v) or to_host(), and in a lambda capture its view() and write (i, j)");
  }
  template <class Row>
  T* operator[](Row i) const {
    return &(*this)(i, 0);
  }
  void view() const&& = delete;
  void row(any_size, source_location = {}) const&& = delete;
  void col(any_size, source_location = {}) const&& = delete;
  void block(any_size, any_size, any_size, any_size, source_location = {}) const&& = delete;
  [[nodiscard]] detail::region memory_region() const {
    return elements_.memory_region().by_rows(own_shape());
  }
  /// \endcond

 private:
  struct extents {
    extents() = default;
    extents(const detail::shape& dims) : rows(dims.rows()), cols(dims.cols()) {}

    std::size_t rows = 0, cols = 0;
  };

  [[nodiscard]] detail::shape own_shape() const { return detail::matrix_shape(rows(), cols()); }

  void will_change() noexcept { elements_.will_change({&dims_, sizeof dims_}); }

  template <class Element>
  [[nodiscard]] matrix_view<Element> shaped(device_span<Element> flat) const {
    return {detail::view_access::tag(flat), flat.data(), dims_.rows, dims_.cols, dims_.cols, 1};
  }

  extents dims_;
  device_vector<T> elements_;
};

/// \cond
template <detail::array Source>
device_matrix(const Source&) -> device_matrix<detail::value_of<Source>>;
template <detail::array Source>
device_matrix(any_size, any_size, const Source&) -> device_matrix<detail::value_of<Source>>;
/// \endcond

}  // namespace gpukit::inline GPUKIT_ABI
