/// \file
/// The arithmetic operators on arrays, which work element by element and give expressions.
///
/// One operand is a gpukit container, view or expression. The other may also be a host range or a
/// scalar. Element types follow C++, except that a scalar does not widen a floating-point array.
/// Sizes that differ throw argument_error.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/combine.hpp>
#include <gpukit/kernel/operators.hpp>

#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// The elementwise sum.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// gk::device_vector<float> y = x + 10;  // {11, 12, 13}
/// ```
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator+(A&& a, B&& b) {
  return detail::combine<detail::plus>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise difference.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator-(A&& a, B&& b) {
  return detail::combine<detail::minus>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise product. For the matrix product, see matmul().
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator*(A&& a, B&& b) {
  return detail::combine<detail::multiplies>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise quotient. An integer divided by zero gives 0, and the lowest integer divided by
/// -1 gives that lowest integer.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator/(A&& a, B&& b) {
  return detail::combine<detail::divides>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise remainder, which is 0 where `b` is 0.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator%(A&& a, B&& b) {
  return detail::combine<detail::modulus>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise negation.
template <detail::gpukit_array A>
auto operator-(A&& a) {
  return detail::combine<detail::negate>(std::forward<A>(a));
}

/// Adds `b` to the elements of a container or view, in place.
template <class Out, class B>
  requires detail::update_operands<Out, B>
Out operator+=(Out&& out, const B& b) {
  return detail::update<detail::plus>(std::forward<Out>(out), b);
}

/// Subtracts `b` from the elements of a container or view, in place.
template <class Out, class B>
  requires detail::update_operands<Out, B>
Out operator-=(Out&& out, const B& b) {
  return detail::update<detail::minus>(std::forward<Out>(out), b);
}

/// Multiplies the elements of a container or view by `b`, in place.
template <class Out, class B>
  requires detail::update_operands<Out, B>
Out operator*=(Out&& out, const B& b) {
  return detail::update<detail::multiplies>(std::forward<Out>(out), b);
}

/// Divides the elements of a container or view by `b`, in place.
template <class Out, class B>
  requires detail::update_operands<Out, B>
Out operator/=(Out&& out, const B& b) {
  return detail::update<detail::divides>(std::forward<Out>(out), b);
}

/// Replaces the elements of a container or view by their remainders after division by `b`.
template <class Out, class B>
  requires detail::update_operands<Out, B>
Out operator%=(Out&& out, const B& b) {
  return detail::update<detail::modulus>(std::forward<Out>(out), b);
}

}  // namespace gpukit::inline GPUKIT_ABI
