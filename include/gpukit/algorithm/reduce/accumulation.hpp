/// \file
/// The type that a reduction or a scan accumulates in, and the refusal of an unfit operator.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/memory/array.hpp>

#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The type that `op` accumulates in, when it starts from an `Init` and reads an `In`.
template <class Op, class Init, class In>
using total_of = result_of<device_callable<Op>, device_element<Init>, value_of<In>>;

/// A type of `Total`'s kind that is wide enough for results that are stored as `Out`s.
template <class Total, class Out>
struct wide_enough {
  using type = widened<Total>;
};
template <std::integral Total, class Out>
  requires(sizeof(Total) < 8 && plain_number<real_part<Out>> &&
           (sizeof(Out) > sizeof(Total) || !std::integral<Out>))
struct wide_enough<Total, Out> {
  using type = std::conditional_t<std::is_signed_v<Total>, std::int64_t, std::uint64_t>;
};
template <class Total, class Out>
  requires(real_number<real_part<Total>> && sizeof(real_part<Total>) < 8 &&
           std::is_same_v<real_part<Out>, double>)
struct wide_enough<Total, Out> {
  using type = std::conditional_t<complex_number<Total>, complex<double>, double>;
};

/// Whether `Op` is one of the library's or the standard's, and works as well on two `Wide`s.
template <class Op, class Wide>
concept works_in = !is_users_callable<Op> &&
                   std::is_same_v<std::invoke_result_t<device_callable<Op>, Wide, Wide>, Wide>;

/// The type in which `Op` works out a `Total` that is stored as an `Out`. The user's own operator
/// may rely on its type's wrapping or rounding, so it is never widened.
template <class Op, class Total, class Out = Total,
          class Wide = typename wide_enough<Total, Out>::type>
using accumulator_of = std::conditional_t<works_in<Op, Wide>, Wide, Total>;

template <class Call>
inline constexpr bool takes_unlike_values = false;
template <class F, class R, class A, class B>
inline constexpr bool takes_unlike_values<R (F::*)(A, B) const> =
    !std::is_same_v<plain<A>, plain<B>>;

/// Use as `static_assert(valid_accumulation<...>())`, which explains a refusal.
template <class Total, class Op, class In>
constexpr bool valid_accumulation() {
  constexpr bool is_asymmetric =
      requires { requires takes_unlike_values<decltype(&Op::operator())>; };
  static_assert(
      std::is_constructible_v<Total, value_of<In>> && !is_asymmetric &&
          std::is_invocable_v<const device_callable<Op>&, const Total&, const Total&>,
      "gpukit: a reduction combines partial results, so the elements must convert to the "
      "result's type and the operator take two of those; map them first with elementwise");
  return valid_element<Total>();
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
