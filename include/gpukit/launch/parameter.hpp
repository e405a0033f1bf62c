/// \file
/// The kinds of kernel parameter that take an array, and how each is made from a region.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/memory/device_span.hpp>
#include <gpukit/memory/matrix_view.hpp>
#include <gpukit/memory/region.hpp>
#include <gpukit/memory/strided_span.hpp>
#include <gpukit/memory/tensor_view.hpp>

#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Specialised for each kind of parameter that takes an array. Any other is passed by value.
template <class Parameter>
struct array_parameter {};

template <class T>
  requires(!std::is_function_v<T>)
struct array_parameter<T*> {
  using element = std::remove_all_extents_t<T>;
  static constexpr int least_rank = 1;
  static bool can_describe(const region& r) { return r.contiguous(); }
  static T* from(const region& r) { return r.data_as<T>(); }
};

template <class T>
struct array_parameter<device_span<T>> {
  using element = T;
  static constexpr int least_rank = 1;
  static bool can_describe(const region& r) { return r.contiguous(); }
  static device_span<T> from(const region& r) { return {r.tag, r.data_as<T>(), r.size()}; }
};

template <class T>
struct array_parameter<strided_span<T>> {
  using element = T;
  static constexpr int least_rank = 1;
  static bool can_describe(const region& r) {
    return r.contiguous() || (merged(r).dims.rank == 1 && has_matrix_layout(merged(r)));
  }
  static strided_span<T> from(const region& r) {
    return {r.tag, r.data_as<T>(), r.size(), r.contiguous() ? 1 : merged(r).row_stride()};
  }
};

template <class T>
struct array_parameter<matrix_view<T>> {
  using element = T;
  static constexpr int least_rank = 2;
  static constexpr int rank = 2;
  static bool can_describe(const region& r) { return r.contiguous() || has_matrix_layout(r); }
  static matrix_view<T> from(const region& given) {
    const region r = has_matrix_layout(given) ? given : given.by_rows(given.dims);
    return {r.tag, r.data_as<T>(), r.dims.rows(), r.dims.cols(), r.row_stride(), r.col_stride()};
  }
};

template <class T, int Rank>
struct array_parameter<tensor_view<T, Rank>> {
  using element = T;
  static constexpr int least_rank = 1;
  static constexpr int rank = Rank;
  static bool can_describe(const region& /*r*/) { return true; }
  static tensor_view<T, Rank> from(const region& r) { return tensor_view<T, Rank>(r); }
};

template <class Parameter>
concept takes_array = requires { typename array_parameter<Parameter>::element; };

}  // namespace gpukit::inline GPUKIT_ABI::detail
