/// \file
/// The arithmetic operators on arrays, which work element by element and give expressions.
///
/// One operand is a gpukit container, view or expression. The other may also be a host range or a
/// scalar. Element types follow C++, except that a scalar does not widen a floating-point array.
/// Sizes that differ throw argument_error.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/kernel/operators.hpp>
#include <gpukit/memory/array.hpp>

#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

template <class A>
concept scalar_operand =
    !array<A> && std::is_trivially_copyable_v<plain<A>> && !std::is_pointer_v<plain<A>>;

template <class A, class B>
concept valid_operands = (gpukit_array<A> && (array<B> || scalar_operand<B>)) ||
                         (gpukit_array<B> && (array<A> || scalar_operand<A>));

template <class Out, class B>
concept update_operands = stored_array<Out> && valid_operands<Out, B>;

template <class T>
struct real_part {
  using type = T;
};
template <class T>
struct real_part<complex<T>> {
  using type = T;
};

/// The node for `operand` when it meets `Other`: a number takes a floating array's precision.
template <class Other, class Operand>
auto node_beside(Operand&& operand) {
  if constexpr (std::is_arithmetic_v<plain<Operand>>) {
    using real = typename real_part<value_of<Other>>::type;
    return node_of(
        static_cast<std::conditional_t<std::is_floating_point_v<real>, real, plain<Operand>>>(
            operand));
  } else {
    return node_of(std::forward<Operand>(operand));
  }
}

template <class Op, class A, class B>
auto combine(A&& a, B&& b) {
  // Checked first, so that a refusal does not consume an operand that was moved in.
  if constexpr (array<A> && array<B>) common_shape(shape_of(a, {}), shape_of(b, {}), {});
  return map_expression(Op{}, node_beside<B>(std::forward<A>(a)),
                        node_beside<A>(std::forward<B>(b)));
}

template <class Op, class Out, class B>
Out update(Out&& out, const B& b) {
  assign(combine<Op>(out, b).node(), out, {});
  return std::forward<Out>(out);
}

}  // namespace detail

/// The elementwise sum.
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

/// The elementwise quotient.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator/(A&& a, B&& b) {
  return detail::combine<detail::divides>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise remainder.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator%(A&& a, B&& b) {
  return detail::combine<detail::modulus>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise negation.
template <detail::gpukit_array A>
auto operator-(A&& a) {
  return detail::map_expression(detail::negate{}, detail::node_of(std::forward<A>(a)));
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
