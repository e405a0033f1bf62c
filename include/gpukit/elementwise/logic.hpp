/// \file
/// The comparison, logical and bitwise operators on arrays, which give expressions as the
/// arithmetic ones do. Both sides of `&&` and `||` are always evaluated.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/elementwise/combine.hpp>
#include <gpukit/kernel/operators.hpp>

#include <utility>

namespace gpukit::inline GPUKIT_ABI {

/// Whether each pair is equal. For one answer, see equal().
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator==(A&& a, B&& b) {
  return detail::combine<detail::equal_to>(std::forward<A>(a), std::forward<B>(b));
}

/// Whether each pair differs.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator!=(A&& a, B&& b) {
  return detail::combine<detail::not_equal_to>(std::forward<A>(a), std::forward<B>(b));
}

/// Whether each `a` is below its `b`.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator<(A&& a, B&& b) {
  return detail::combine<detail::below>(std::forward<A>(a), std::forward<B>(b));
}

/// Whether each `a` is at most its `b`.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator<=(A&& a, B&& b) {
  return detail::combine<detail::at_most>(std::forward<A>(a), std::forward<B>(b));
}

/// Whether each `a` is above its `b`.
/// ```cpp
/// gk::device_vector<float> x{1, 2, 3};
/// auto large = x > 1;  // {false, true, true}
/// ```
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator>(A&& a, B&& b) {
  return detail::combine<detail::above>(std::forward<A>(a), std::forward<B>(b));
}

/// Whether each `a` is at least its `b`.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator>=(A&& a, B&& b) {
  return detail::combine<detail::at_least>(std::forward<A>(a), std::forward<B>(b));
}

/// Whether both of each pair are true.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator&&(A&& a, B&& b) {
  return detail::combine<detail::both>(std::forward<A>(a), std::forward<B>(b));
}

/// Whether either of each pair is true.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator||(A&& a, B&& b) {
  return detail::combine<detail::either>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise bitwise and.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator&(A&& a, B&& b) {
  return detail::combine<detail::bitwise_and>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise bitwise or.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator|(A&& a, B&& b) {
  return detail::combine<detail::bitwise_or>(std::forward<A>(a), std::forward<B>(b));
}

/// The elementwise bitwise exclusive or.
template <class A, class B>
  requires detail::valid_operands<A, B>
auto operator^(A&& a, B&& b) {
  return detail::combine<detail::bitwise_xor>(std::forward<A>(a), std::forward<B>(b));
}

/// Whether each element is false.
template <detail::gpukit_array A>
auto operator!(A&& a) {
  return detail::combine<detail::logical_not>(std::forward<A>(a));
}

/// The elementwise bitwise complement.
template <detail::gpukit_array A>
auto operator~(A&& a) {
  return detail::combine<detail::flip_bits>(std::forward<A>(a));
}

/// `out = out & b`, in place in a container or view.
template <class Out, class B>
  requires detail::update_operands<Out, B>
Out operator&=(Out&& out, const B& b) {
  return detail::update<detail::bitwise_and>(std::forward<Out>(out), b);
}

/// `out = out | b`, in place in a container or view.
template <class Out, class B>
  requires detail::update_operands<Out, B>
Out operator|=(Out&& out, const B& b) {
  return detail::update<detail::bitwise_or>(std::forward<Out>(out), b);
}

/// `out = out ^ b`, in place in a container or view.
template <class Out, class B>
  requires detail::update_operands<Out, B>
Out operator^=(Out&& out, const B& b) {
  return detail::update<detail::bitwise_xor>(std::forward<Out>(out), b);
}

}  // namespace gpukit::inline GPUKIT_ABI
