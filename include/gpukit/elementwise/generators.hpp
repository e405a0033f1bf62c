/// \file
/// Expressions that need no memory: constants and evenly spaced numbers.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/shape.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/elementwise/functions.hpp>
#include <gpukit/elementwise/node.hpp>
#include <gpukit/kernel/even_steps.hpp>

#include <cstddef>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class T, class Generate>
auto generated_vector(any_size size, const Generate& generate, source_location caller) {
  return expression(
      generated_node<T, 1, Generate>{vector_shape(size.checked("size", caller)), generate});
}

template <class T, class Generate>
auto generated_matrix(any_size rows, any_size cols, const Generate& generate,
                      source_location caller) {
  return expression(generated_node<T, 2, Generate>{checked_shape(rows, cols, caller), generate});
}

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

/// The expression of `size` zeros.
template <class T = float>
auto zeros(any_size size, source_location caller = source_location::current()) {
  return gpukit::full(size, detail::zero<T>(), caller);
}

/// The matrix expression of zeros.
template <class T = float>
auto zeros(any_size rows, any_size cols, source_location caller = source_location::current()) {
  return gpukit::full(rows, cols, detail::zero<T>(), caller);
}

/// The expression of `size` ones.
template <class T = float>
auto ones(any_size size, source_location caller = source_location::current()) {
  return gpukit::full(size, detail::convert<T>(1), caller);
}

/// The matrix expression of ones.
template <class T = float>
auto ones(any_size rows, any_size cols, source_location caller = source_location::current()) {
  return gpukit::full(rows, cols, detail::convert<T>(1), caller);
}

/// The expression of `size` evenly spaced numbers, of which the first and last are exactly those
/// given. So are whole numbers between whole ends. They have the ends' floating-point type, or
/// `double` if both are integers.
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
