/// \file
/// New containers that hold several arrays, one after another along an axis.
#pragma once

#include <gpukit/core/axes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/functions.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_tensor.hpp>

#include <cstddef>
#include <span>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class First, class... Rest>
struct common_element {
  using type = value_of<First>;
};
template <class First, class Second, class... Rest>
struct common_element<First, Second, Rest...>
    : common_of<value_of<First>, typename common_element<Second, Rest...>::type> {};

/// The shape of `parts` joined along `axis`. `needs` starts the error message if they do not fit.
inline shape joined_along(std::span<const shape> parts, std::span<const shape> as_given, int axis,
                          const char* needs) {
  shape whole = parts[0];
  std::size_t length = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    whole.extents[axis] = parts[i][axis];
    if (whole != parts[i]) {
      refuse({}, {needs, " in every part, but got ", shape_text(as_given[0]), " and ",
                  shape_text(as_given[i])});
    }
    length = any_size(length + parts[i][axis]).checked("size", {});
  }
  whole.extents[axis] = length;
  return checked_shape(whole, {});
}

/// A container of `Rank` that holds the parts along `axis`, each seen with the shape that `see`
/// makes of its own. It is a tensor if `IsTensor`.
template <int Rank, bool IsTensor, class See, class... Parts>
auto join(int axis, const char* needs, const See& see, const Parts&... parts) {
  using element = typename common_element<Parts...>::type;
  const shape as_given[] = {shape_of(parts, {})...};
  const shape shapes[] = {see(shape_of(parts, {}))...};
  const shape dims = joined_along(shapes, as_given, axis, needs);
  using kind = std::conditional_t<IsTensor, device_tensor<element, Rank>, device_vector<element>>;
  auto whole = make_container<element, Rank, kind>(dims, {});
  region block = region_of(whole).by_rows(dims);
  const shape* own = shapes;
  const auto place = [&](const auto& part) {
    block.dims = *own++;
    region target = block;
    try_reshape(target, shape_of(part, {}));  // They differ only in axes of extent 1.
    assign_region<element, output_kind{rank_of<decltype(part)>(), true}>(node_of(part), target, {},
                                                                         waiting::as_needed);
    block.advance(axis, block.dims[axis]);
  };
  (place(parts), ...);
  return whole;
}

/// hcat() and vcat(), which see a vector as a column.
template <int Rank, class... Parts>
auto join_matrices(int axis, const char* needs, const Parts&... parts) {
  static_assert((at_most_matrix<Parts>() && ...));
  const auto as_column = [](const shape& own) { return matrix_shape(own.rows(), own.cols()); };
  return detail::join<Rank, (tensor<Parts> || ...)>(axis, needs, as_column, parts...);
}

struct concatenate_function {
  template <int Count, array First, array... Rest>
  auto operator()(const axis_list<Count>& chosen, const First& first, const Rest&... rest) const {
    GPUKIT_TRACE("concatenate");
    static_assert((same_rank<rank_of<Rest>(), rank_of<First>()>() && ...));
    return detail::join<rank_of<First>(), true>(
        only_axis(chosen, rank_of<First>(), {}), "concatenate needs the same other extents",
        [](const shape& own) { return own; }, first, rest...);
  }
};

struct stack_function {
  template <int Count, array First, array... Rest>
  auto operator()(const axis_list<Count>& chosen, const First& first, const Rest&... rest) const {
    GPUKIT_TRACE("stack");
    constexpr int rank = rank_of<First>() + 1;
    static_assert((same_rank<rank_of<Rest>(), rank - 1>() && ...));
    const int axis = only_axis(chosen, rank, {});
    const auto with_new_axis = [axis](const shape& own) {
      shape wider;
      for (int k = 0; k < smaller(own.rank + 1, max_rank); ++k) {
        wider.append(k == axis ? 1 : own[k < axis ? k : k - 1]);
      }
      return wider;
    };
    return detail::join<rank, true>(axis, "stack needs the same shape", with_new_axis, first,
                                    rest...);
  }

  template <array First, array... Rest>
  auto operator()(const First& first, const Rest&... rest) const {
    return (*this)(axis_list<1>{{0}}, first, rest...);
  }
};

}  // namespace detail

/// `concatenate(along(k), parts...)` is a device_tensor of the parts one after another along axis
/// k, in their common element type. Throws argument_error unless their other extents agree.
/// ```cpp
/// gk::device_vector<float> a{1, 2}, b{3, 4};
/// auto y = gk::concatenate(gk::along(0), a, b);  // {1, 2, 3, 4}
/// ```
inline constexpr detail::concatenate_function concatenate{};

/// `stack(parts...)` is a device_tensor with the parts along a new first axis, in their common
/// element type. `stack(along(k), parts...)` makes that axis k. Throws argument_error unless the
/// parts have one shape.
/// ```cpp
/// gk::device_vector<float> a{1, 2}, b{3, 4};
/// auto y = gk::stack(a, b);  // [[1, 2], [3, 4]]
/// ```
inline constexpr detail::stack_function stack{};

/// A device_matrix of the parts side by side, in their common element type. A vector is a column.
/// Throws argument_error unless all have the same number of rows.
/// ```cpp
/// gk::device_vector<float> a{1, 2}, b{3, 4};
/// auto y = gk::hcat(a, b);  // [[1, 3], [2, 4]]
/// ```
template <detail::array First, detail::array... Rest>
[[nodiscard]] auto hcat(const First& first, const Rest&... rest) {
  GPUKIT_TRACE("hcat");
  return detail::join_matrices<2>(1, "hcat needs the same rows", first, rest...);
}

/// The parts one under another: a device_vector if all are vectors, and else a device_matrix. A
/// vector is a column. Throws argument_error unless all have the same number of columns.
/// ```cpp
/// gk::device_vector<float> a{1, 2}, b{3, 4};
/// auto y = gk::vcat(a, b);  // {1, 2, 3, 4}
/// ```
template <detail::array First, detail::array... Rest>
[[nodiscard]] auto vcat(const First& first, const Rest&... rest) {
  GPUKIT_TRACE("vcat");
  constexpr bool has_matrix =
      ((detail::rank_of<First>() == 2) || ... || (detail::rank_of<Rest>() == 2));
  return detail::join_matrices<has_matrix ? 2 : 1>(0, "vcat needs the same columns", first,
                                                   rest...);
}

}  // namespace gpukit::inline GPUKIT_ABI
