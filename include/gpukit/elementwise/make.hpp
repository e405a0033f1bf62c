/// \file
/// Making containers from other arrays.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/trace.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/functions.hpp>
#include <gpukit/memory/array.hpp>
#include <gpukit/memory/device_matrix.hpp>
#include <gpukit/memory/device_vector.hpp>
#include <gpukit/memory/reshape.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class T, int Rank>
auto make_container(const shape& dims, source_location caller) {
  if constexpr (Rank == 2) {
    return device_matrix<T>(dims.rows, dims.cols, no_init, caller);
  } else {
    return device_vector<T>(dims.size(), no_init, caller);
  }
}

template <class First, class... Rest>
struct common_element {
  using type = value_of<First>;
};
template <class First, class Second, class... Rest>
struct common_element<First, Second, Rest...>
    : common_of<value_of<First>, typename common_element<Second, Rest...>::type> {};

/// Puts the parts side by side if `Across`, and else one under another.
template <bool Across, int Rank, class... Parts>
auto concatenate(const Parts&... parts) {
  const shape shapes[] = {shape_of(parts, {})...};
  std::size_t length = 0;
  for (const shape& each : shapes) {
    if (Across ? each.rows != shapes[0].rows : each.cols != shapes[0].cols) {
      refuse({}, {Across ? "hcat needs the same rows" : "vcat needs the same columns",
                  " in every part, but got ", shape_text(shapes[0]), " and ", shape_text(each)});
    }
    length = any_size(length + (Across ? each.cols : each.rows)).checked("size", {});
  }
  const shape dims =
      Across ? matrix_shape(shapes[0].rows, length) : matrix_shape(length, shapes[0].cols);
  auto whole = make_container<typename common_element<Parts...>::type, Rank>(dims, {});
  const auto all = as_matrix(whole, dims.rows, dims.cols, {});
  std::size_t done = 0;
  const auto place = [&](const auto& part) {
    const shape own = shape_of(part, {});
    auto block = all.block(Across ? 0 : done, Across ? done : 0, own.rows, own.cols, {});
    assign(node_of(part), block, {});
    done += Across ? own.cols : own.rows;
  };
  (place(parts), ...);
  return whole;
}

}  // namespace detail

/// A device_matrix or device_vector with the shape and element type of `model`, holding garbage.
template <detail::array Model>
[[nodiscard]] auto similar(const Model& model,
                           source_location caller = source_location::current()) {
  return detail::make_container<detail::value_of<Model>, detail::rank_of<Model>()>(
      detail::shape_of(model, caller), caller);
}

/// A device_matrix or device_vector that holds the elements of `source`.
template <detail::array Source>
[[nodiscard]] auto eval(const Source& source, source_location caller = source_location::current()) {
  GPUKIT_TRACE("eval");
  auto result = gpukit::similar(source, caller);
  gpukit::copy(source, result, caller);
  return result;
}

/// A device_matrix of the parts side by side, in their common element type. A vector is a column.
/// Throws argument_error unless all have the same number of rows.
template <detail::array First, detail::array... Rest>
[[nodiscard]] auto hcat(const First& first, const Rest&... rest) {
  GPUKIT_TRACE("hcat");
  return detail::concatenate<true, 2>(first, rest...);
}

/// The parts one under another: a device_vector if all are vectors, and else a device_matrix. A
/// vector is a column. Throws argument_error unless all have the same number of columns.
template <detail::array First, detail::array... Rest>
[[nodiscard]] auto vcat(const First& first, const Rest&... rest) {
  GPUKIT_TRACE("vcat");
  constexpr bool has_matrix =
      ((detail::rank_of<First>() == 2) || ... || (detail::rank_of<Rest>() == 2));
  return detail::concatenate<false, has_matrix ? 2 : 1>(first, rest...);
}

}  // namespace gpukit::inline GPUKIT_ABI
