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
#include <string>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// A `List` of `item(axis)` for each axis.
template <class List, class Item, std::size_t... Axis>
List list_for_axes(const Item& item, std::index_sequence<Axis...> /*axes*/) {
  return List{item(Axis)...};
}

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

  // A row, column or block does not keep the owner alive, so a temporary gives none.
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
  using element = viewed_element<Source>;
  const auto view_of = [&](const auto& array) {
    const region r = reshape(region_of(array));
    return matrix_view<element>(r.tag, r.data_as<element>(), r.dims.rows(), r.dims.cols(),
                                r.row_stride(), r.col_stride());
  };
  const auto view = view_of(source);  // A refusal comes before `source` is moved from.
  if constexpr (viewable<Source>) {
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
/// ```cpp
/// gk::device_vector<float> flat{1, 2, 3, 4, 5, 6};
/// auto wide = gk::as_matrix(flat, 2, 3);  // [[1, 2, 3], [4, 5, 6]]
/// ```
template <detail::memory_array Source>
[[nodiscard]] auto as_matrix(Source&& source, any_size rows, any_size cols,
                             source_location caller = source_location::current()) {
  const detail::shape dims =
      detail::matrix_shape(rows.checked("row count", caller), cols.checked("column count", caller));
  const std::size_t size = detail::checked_product(dims.rows(), dims.cols(), "elements", caller);
  return detail::reshaped(std::forward<Source>(source), [&](detail::region r) {
    if (r.size() != size) {
      detail::refuse(caller, {"cannot see ", r.size(), " elements as a ", shape_text(dims),
                              " matrix, which has ", size});
    }
    if (r.contiguous()) return r.by_rows(dims);
    if (r.dims.rank != 1 || !has_matrix_layout(r) || (dims.rows() != 1 && dims.cols() != 1)) {
      detail::refuse(caller, {"a view with gaps cannot be seen as a ", shape_text(dims),
                              " matrix; copy it to a container first"});
    }
    return dims.cols() == 1 ? r : r.transposed();
  });
}

/// A matrix_view of `matrix` with rows and columns exchanged. It copies nothing. A view of a
/// temporary keeps it alive.
/// ```cpp
/// auto wide = gk::as_matrix(flat, 2, 3);  // [[1, 2, 3], [4, 5, 6]]
/// auto tall = gk::transpose(wide);        // [[1, 4], [2, 5], [3, 6]]
/// ```
template <detail::memory_array Matrix>
  requires(!detail::is_matrix_view<detail::plain<Matrix>> && !detail::tensor<Matrix>)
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

/// The elements of a matrix or tensor, a container or a view, as an `Mdspan`: a `cuda::std::mdspan`
/// or `std::mdspan` of the same rank. It copies nothing.
///
/// `layout_stride` describes any matrix, and any tensor whose strides are positive. Throws
/// argument_error if `Mdspan`'s layout, fixed extents or index type cannot describe this one.
/// ```cpp
/// using grid = cuda::std::mdspan<float, cuda::std::dextents<int, 2>>;
///
/// gk::device_matrix<float> m(2, 3);
/// grid theirs = gk::as_mdspan<grid>(m);
/// ```
template <detail::strided_mdspan Mdspan, detail::stored_array Array>
[[nodiscard]] Mdspan as_mdspan(Array&& array, source_location caller = source_location::current()) {
  constexpr std::size_t rank = Mdspan::rank();
  static_assert(
      detail::rank_of<Array>() == 2 || detail::tensor<Array>,
      "gpukit: as_mdspan needs a matrix; see a vector as one with as_matrix(x, rows, cols)");
  static_assert(
      detail::same_rank<detail::tensor<Array> ? detail::rank_of<Array>() : 2, int{rank}>());
  static_assert(detail::viewable<Array>,
                "gpukit: an mdspan of a temporary container would dangle; give it a name");
  using index = typename Mdspan::index_type;
  using mapping = typename Mdspan::mapping_type;
  const detail::region r = detail::region_of(array);
  constexpr auto element_bytes = std::ptrdiff_t{sizeof(*array.data())};
  const auto require = [&](bool holds, const char* part) {
    if (holds) return;
    std::string strides;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      strides += detail::text({axis == 0 ? "" : " and ", r.strides[axis] / element_bytes});
    }
    detail::refuse(caller, {"the mdspan's ", part, " cannot describe a ", shape_text(r.dims),
                            rank == 2 ? " matrix" : " tensor", " with strides ", strides});
  };
  const auto as_index = [&](auto value) {
    require(detail::fits<index>(value), "index type");
    return static_cast<index>(value);
  };
  as_index(r.footprint() / r.element_bytes);
  const auto extent = [&](std::size_t axis) {
    const std::size_t fixed = Mdspan::static_extent(axis);
    require(fixed == SIZE_MAX || fixed == r.dims.extents[axis], "fixed extents");
    return as_index(r.dims.extents[axis]);
  };
  // An mdspan's strides must be positive, even along an axis where they are never used.
  const auto stride = [&](std::size_t axis) {
    const bool is_valid = r.strides[axis] > 0 && r.strides[axis] % element_bytes == 0;
    require(is_valid || r.empty() || r.dims.extents[axis] == 1, "layout");
    return as_index(is_valid && !r.empty() ? r.strides[axis] / element_bytes : 1);
  };
  constexpr std::make_index_sequence<rank> axes;
  const auto extents = detail::list_for_axes<typename Mdspan::extents_type>(extent, axes);
  if constexpr (requires(mapping m) { mapping(extents, m.strides()); }) {
    using strides = decltype(std::declval<mapping>().strides());
    return Mdspan(array.data(), mapping(extents, detail::list_for_axes<strides>(stride, axes)));
  } else {
    const mapping layout(extents);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      require(r.empty() || extent(axis) == 1 || layout.stride(axis) == stride(axis), "layout");
    }
    return Mdspan(array.data(), layout);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI
