/// \file
/// Seeing the same elements as a matrix, as its transpose, or as an mdspan.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shared.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/matrix_view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class A>
inline constexpr bool is_matrix_view = false;
template <class T>
inline constexpr bool is_matrix_view<matrix_view<T>> = true;

/// A view that keeps alive the temporary that it was made from.
template <class T, class Owner>
class owning_view : public matrix_view<T> {
 public:
  owning_view(const matrix_view<T>& view, const shared<Owner>& owner)
      : matrix_view<T>(view), owner_(owner) {}

  // A part owns nothing, so a temporary gives none, as a temporary container does not.
  [[nodiscard]] auto row(any_size i, source_location caller = source_location::current()) const& {
    return matrix_view<T>::row(i, caller);
  }
  [[nodiscard]] auto col(any_size j, source_location caller = source_location::current()) const& {
    return matrix_view<T>::col(j, caller);
  }
  [[nodiscard]] auto block(any_size i, any_size j, any_size rows, any_size cols,
                           source_location caller = source_location::current()) const& {
    return matrix_view<T>::block(i, j, rows, cols, caller);
  }
  void row(any_size, source_location = {}) const&& = delete;
  void col(any_size, source_location = {}) const&& = delete;
  void block(any_size, any_size, any_size, any_size, source_location = {}) const&& = delete;

 private:
  shared<Owner> owner_;
};

/// The view whose region is `reshape(region_of(source))`. It owns `source` if that is a temporary.
template <class Source, class Reshape>
auto reshaped(Source&& source, Reshape reshape) {
  using element = std::conditional_t<std::is_const_v<element_of<Source>>, const value_of<Source>,
                                     value_of<Source>>;
  const auto view_of = [&](const auto& array) {
    const region r = reshape(region_of(array));
    return matrix_view<element>(r.tag, r.data_as<element>(), r.dims.rows, r.dims.cols, r.row_stride,
                                r.col_stride);
  };
  const auto view = view_of(source);  // A refusal comes before `source` is moved from.
  if constexpr (std::is_lvalue_reference_v<Source> ||
                (non_owning<Source> && std::is_trivially_copyable_v<plain<Source>>)) {
    return view;
  } else {
    const shared<plain<Source>> owner(std::forward<Source>(source));
    return owning_view<element, plain<Source>>(view_of(*owner), owner);
  }
}

}  // namespace detail

/// A matrix_view of a container, view or host range, whose elements are read row after row.
///
/// Throws argument_error unless there are `rows * cols` of them, with no gaps. A view of a host
/// range is copied by the calls that use it, as the range would be. A view of a temporary keeps it
/// alive.
template <detail::memory_array Source>
[[nodiscard]] auto as_matrix(Source&& source, any_size rows, any_size cols,
                             source_location caller = source_location::current()) {
  const detail::shape dims =
      detail::matrix_shape(rows.checked("row count", caller), cols.checked("column count", caller));
  const std::size_t size = detail::checked_product(dims.rows, dims.cols, "elements", caller);
  return detail::reshaped(std::forward<Source>(source), [&](detail::region r) {
    if (r.size() != size) {
      detail::refuse(caller, {"cannot see ", r.size(), " elements as a ", shape_text(dims),
                              " matrix, which has ", size});
    }
    if (r.contiguous()) return detail::region{r.data, r.element_bytes, dims, dims.cols, 1, r.tag};
    if (r.dims.rank != 1 || (dims.rows != 1 && dims.cols != 1)) {
      detail::refuse(caller, {"a view with gaps cannot be seen as a ", shape_text(dims),
                              " matrix; copy it to a container first"});
    }
    return dims.cols == 1 ? r : r.transposed();
  });
}

/// A matrix_view of `matrix` with rows and columns exchanged. It copies nothing. A view of a
/// temporary keeps it alive.
template <detail::memory_array Matrix>
  requires(!detail::is_matrix_view<detail::plain<Matrix>>)
[[nodiscard]] auto transpose(Matrix&& matrix) {
  static_assert(
      detail::rank_of<Matrix>() == 2,
      "gpukit: transpose needs a matrix; see a vector as one with as_matrix(x, rows, cols)");
  return detail::reshaped(std::forward<Matrix>(matrix),
                          [](const detail::region& r) { return r.transposed(); });
}

/// The transpose of a view, which a kernel can take too.
template <class View>
  requires detail::is_matrix_view<View>
[[nodiscard]] GPUKIT_FN View transpose(const View& m) {
  return {
      detail::view_access::tag(m), m.data(), m.cols(), m.rows(), m.col_stride(), m.row_stride()};
}

/// The elements of a device_matrix or matrix_view as an `Mdspan`: a `cuda::std::mdspan` or
/// `std::mdspan` of two dimensions. It copies nothing.
///
/// `layout_stride` describes any matrix. Throws argument_error if `Mdspan`'s layout, fixed extents
/// or index type cannot describe this one.
template <detail::matrix_mdspan Mdspan, detail::stored_array Matrix>
[[nodiscard]] Mdspan as_mdspan(Matrix&& matrix,
                               source_location caller = source_location::current()) {
  static_assert(
      detail::rank_of<Matrix>() == 2,
      "gpukit: as_mdspan needs a matrix; see a vector as one with as_matrix(x, rows, cols)");
  static_assert(std::is_lvalue_reference_v<Matrix> || detail::is_matrix_view<detail::plain<Matrix>>,
                "gpukit: an mdspan of a temporary container would dangle; give it a name");
  using index = typename Mdspan::index_type;
  using mapping = typename Mdspan::mapping_type;
  const detail::region r = detail::region_of(matrix);
  const auto require = [&](bool holds, const char* part) {
    if (holds) return;
    detail::refuse(caller, {"the mdspan's ", part, " cannot describe a ", shape_text(r.dims),
                            " matrix with strides ", r.row_stride, " and ", r.col_stride});
  };
  const auto as_index = [&](std::size_t value) {
    require(detail::fits<index>(value), "index type");
    return static_cast<index>(value);
  };
  const auto extent = [&](std::size_t fixed, std::size_t actual) {
    require(fixed == SIZE_MAX || fixed == actual, "fixed extents");
    return as_index(actual);
  };
  as_index(r.footprint() / r.element_bytes);
  const typename Mdspan::extents_type extents(extent(Mdspan::static_extent(0), r.dims.rows),
                                              extent(Mdspan::static_extent(1), r.dims.cols));
  if constexpr (requires(mapping m) { mapping(extents, m.strides()); }) {
    // An mdspan's strides must be positive, even where it has no elements.
    const decltype(std::declval<mapping>().strides()) strides{
        as_index(r.empty() ? 1 : r.row_stride), as_index(r.empty() ? 1 : r.col_stride)};
    return Mdspan(matrix.data(), mapping(extents, strides));
  } else {
    const mapping layout(extents);
    require(r.empty() || ((r.dims.rows == 1 || layout.stride(0) == as_index(r.row_stride)) &&
                          (r.dims.cols == 1 || layout.stride(1) == as_index(r.col_stride))),
            "layout");
    return Mdspan(matrix.data(), layout);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI
