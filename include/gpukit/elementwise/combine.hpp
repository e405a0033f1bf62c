/// \file
/// Joins arrays and scalars under one of the library's operators.
#pragma once

#include <gpukit/core/complex.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/elementwise/assign.hpp>
#include <gpukit/elementwise/expression.hpp>
#include <gpukit/memory/array.hpp>

#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

template <class A>
concept scalar_operand = !array<A> && std::is_trivially_copyable_v<plain<A>> &&
                         !std::is_pointer_v<plain<A>> && !std::is_empty_v<plain<A>>;

/// Arrays and scalars, of which at least one is a gpukit array, so that the operators never match
/// unrelated types.
template <class... All>
concept valid_operands = (gpukit_array<All> || ...) && ((array<All> || scalar_operand<All>) && ...);

template <class Out, class B>
concept update_operands = stored_array<Out> && valid_operands<Out, B>;

/// The floating-point type of the widest floating or complex array, or `void`.
template <class... All>
struct widest_real {
  using type = void;
};
template <class First, class... Rest>
struct widest_real<First, Rest...> : widest_real<Rest...> {};
template <array First, class... Rest>
  requires real_number<real_part<value_of<First>>>
struct widest_real<First, Rest...> {
  using own = real_part<value_of<First>>;
  using other = typename widest_real<Rest...>::type;
  using other_or_own = std::conditional_t<std::is_void_v<other>, own, other>;
  using type = std::conditional_t<(sizeof(other_or_own) > sizeof(own)), other_or_own, own>;
};

/// The node for `operand`. A number takes the precision `Real`, unless that is `void`.
template <class Real, class Operand>
auto node_in(Operand&& operand) {
  if constexpr (!std::is_void_v<Real> && plain_number<plain<Operand>>) {
    return node_of(static_cast<Real>(operand));
  } else if constexpr (!std::is_void_v<Real> && complex_number<device_element<plain<Operand>>>) {
    return node_of(complex<widened<Real>>(device_element<plain<Operand>>(operand)));
  } else {
    return node_of(std::forward<Operand>(operand));
  }
}

/// The elements that node_in() would give.
template <class Real, class Operand>
using value_in = typename decltype(node_in<Real>(std::declval<Operand>()))::value_type;

/// A scalar does not widen the result of a 16-bit array, but it stays a `float` until the result is
/// rounded: in `x / 100000`, a `half` could not hold the divisor.
template <class Op, class... All>
auto combine(All&&... operands) {
  shared_shape_for(Op::symbol, {}, operands...);
  using real = typename widest_real<All...>::type;
  using result = result_of<Op, value_in<real, All>...>;
  return expression(make_map<result>(Op{}, node_in<widened<real>>(std::forward<All>(operands))...));
}

template <class Op, class Out, class B>
Out update(Out&& out, const B& b) {
  assign(combine<Op>(out, b).node(), out, {});
  return std::forward<Out>(out);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
