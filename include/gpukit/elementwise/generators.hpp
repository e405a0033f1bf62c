/// \file
/// Expressions that need no memory: constants, evenly spaced numbers and functions of indices.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/by_indices.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/functions.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/kernel/even_steps.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class T, class Generate>
auto generated_vector(any_size size, const Generate& rule, source_location caller) {
  return expression(
      generated_node<T, 1, Generate>{vector_shape(size.checked("size", caller)), rule});
}

template <class T, class Generate>
auto generated_matrix(any_size rows, any_size cols, const Generate& rule, source_location caller) {
  return expression(generated_node<T, 2, Generate>{checked_shape(rows, cols, caller), rule});
}

/// `Extents` is a braced list of two numbers or more, or a `std::array` of them.
template <class T, class Extents, class Generate>
auto generated_tensor(const Extents& extents, const Generate& rule, source_location caller) {
  constexpr int rank = static_cast<int>(sizeof extents / sizeof extents[0]);
  static_assert(valid_rank<rank>());
  return expression(generated_node<T, rank, Generate, true>{
      checked_extents(std::data(extents), rank, caller), rule});
}

template <class F, std::size_t... Axis>
auto generated_by(const std::array<std::size_t, sizeof...(Axis)>& extents, const F& f,
                  std::index_sequence<Axis...> axes, source_location caller) {
  using element = element_from<device_callable<F>, signed_index<Axis>...>;
  const shape dims = checked_extents(extents.data(), extents.size(), caller);
  return detail::generated_tensor<element>(
      extents, with_indices<element>(for_device(f), dims, axes), caller);
}

struct generate_function {
  template <std::size_t Rank, class F>
  auto operator()(const any_size (&extents)[Rank], const F& f,
                  source_location caller = source_location::current()) const {
    return (*this)(extent_array(extents, caller), f, caller);
  }

  template <std::size_t Rank, class F>
  auto operator()(const std::array<std::size_t, Rank>& extents, const F& f,
                  source_location caller = source_location::current()) const {
    return detail::generated_by(extents, f, std::make_index_sequence<Rank>{}, caller);
  }
};

template <class T>
struct evenly_spaced {
  double first, last;
  std::size_t steps;
  even_steps points{first, last, steps};

  __device__ T operator()(std::size_t i) const {
    if (i == 0 || i == steps) return convert<T>(i == 0 ? first : last);
    if (!is_finite_number(first) || !is_finite_number(last)) return convert<T>(first + last);
    return convert<T>(points(static_cast<double>(i)));
  }
};

}  // namespace detail

/// The expression of `size` copies of `value`.
/// ```cpp
/// gk::device_vector<float> y = gk::full(3, 1.5f);  // {1.5, 1.5, 1.5}
/// ```
template <class T>
auto full(any_size size, const T& value, source_location caller = source_location::current()) {
  using element = detail::device_element<T>;
  return detail::generated_vector<element>(size, detail::constant<element>{value}, caller);
}

/// The matrix expression of copies of `value`.
template <class T>
auto full(any_size rows, any_size cols, const T& value,
          source_location caller = source_location::current()) {
  using element = detail::device_element<T>;
  return detail::generated_matrix<element>(rows, cols, detail::constant<element>{value}, caller);
}

/// The tensor expression of copies of `value`: `full({nz, ny, nx}, 1.5f)`.
template <class T, std::size_t Rank>
  requires(Rank > 1)
auto full(const any_size (&extents)[Rank], const T& value,
          source_location caller = source_location::current()) {
  using element = detail::device_element<T>;
  return detail::generated_tensor<element>(extents, detail::constant<element>{value}, caller);
}

/// The tensor expression of copies of `value`, with the extents that a tensor's shape() gives.
template <class T, std::size_t Rank>
auto full(const std::array<std::size_t, Rank>& extents, const T& value,
          source_location caller = source_location::current()) {
  using element = detail::device_element<T>;
  return detail::generated_tensor<element>(extents, detail::constant<element>{value}, caller);
}

/// The expression of `size` zeros.
/// ```cpp
/// gk::device_vector<float> y = gk::zeros(3);  // {0, 0, 0}
/// ```
template <class T = float>
auto zeros(any_size size, source_location caller = source_location::current()) {
  return gpukit::full(size, detail::zero<T>(), caller);
}

/// The matrix expression of zeros.
template <class T = float>
auto zeros(any_size rows, any_size cols, source_location caller = source_location::current()) {
  return gpukit::full(rows, cols, detail::zero<T>(), caller);
}

/// The tensor expression of zeros.
template <class T = float, std::size_t Rank>
  requires(Rank > 1)
auto zeros(const any_size (&extents)[Rank], source_location caller = source_location::current()) {
  return gpukit::full(extents, detail::zero<T>(), caller);
}

/// The tensor expression of zeros, with the extents that a tensor's shape() gives.
template <class T = float, std::size_t Rank>
auto zeros(const std::array<std::size_t, Rank>& extents,
           source_location caller = source_location::current()) {
  return gpukit::full(extents, detail::zero<T>(), caller);
}

/// The expression of `size` ones.
/// ```cpp
/// gk::device_vector<float> y = gk::ones(3);  // {1, 1, 1}
/// ```
template <class T = float>
auto ones(any_size size, source_location caller = source_location::current()) {
  return gpukit::full(size, detail::convert<T>(1), caller);
}

/// The matrix expression of ones.
template <class T = float>
auto ones(any_size rows, any_size cols, source_location caller = source_location::current()) {
  return gpukit::full(rows, cols, detail::convert<T>(1), caller);
}

/// The tensor expression of ones.
template <class T = float, std::size_t Rank>
  requires(Rank > 1)
auto ones(const any_size (&extents)[Rank], source_location caller = source_location::current()) {
  return gpukit::full(extents, detail::convert<T>(1), caller);
}

/// The tensor expression of ones, with the extents that a tensor's shape() gives.
template <class T = float, std::size_t Rank>
auto ones(const std::array<std::size_t, Rank>& extents,
          source_location caller = source_location::current()) {
  return gpukit::full(extents, detail::convert<T>(1), caller);
}

/// `generate({extents}, f)` is the tensor expression whose elements are `f(i, j, k)`, with one
/// `std::ptrdiff_t` for each axis. `f` runs in the call that consumes it, which waits.
/// ```cpp
/// auto diagonal = [] GPUKIT_FN(long i, long j) { return i == j ? 1.0f : 0.0f; };
/// auto identity = gk::generate({2, 2}, diagonal);  // [[1, 0], [0, 1]]
/// ```
inline constexpr detail::generate_function generate{};

/// The expression of `size` evenly spaced numbers, of which the first and last are exactly those
/// given. If both ends are whole numbers, the whole numbers between them are exact too. The
/// elements have the ends' floating-point type, or `double` if both are integers.
/// ```cpp
/// gk::device_vector<float> y = gk::linspace(0.0f, 1.0f, 3);  // {0, 0.5, 1}
/// ```
template <detail::plain_number First, detail::plain_number Last>
auto linspace(First first, Last last, any_size size,
              source_location caller = source_location::current()) {
  using ends = detail::common<First, Last>;
  using element = std::conditional_t<detail::real_number<ends>, ends, double>;
  const detail::evenly_spaced<element> spacing{
      static_cast<double>(first), static_cast<double>(last), size.checked("size", caller) - 1};
  return detail::generated_vector<element>(size, spacing, caller);
}

}  // namespace gpukit::inline GPUKIT_ABI
