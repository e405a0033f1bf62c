/// \file
/// The type that a reduction or a scan accumulates in, and the refusal of an unfit operator.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/kernel/callable.hpp>
#include <gpukit/memory/array.hpp>

#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The type that `op` accumulates in, when it starts from an `Init` and reads an `In`.
template <class Op, class Init, class In>
using total_of = result_of<device_callable<Op>, device_element<Init>, value_of<In>>;

template <class Call>
inline constexpr bool takes_unlike_values = false;
template <class F, class R, class A, class B>
inline constexpr bool takes_unlike_values<R (F::*)(A, B) const> =
    !std::is_same_v<plain<A>, plain<B>>;

/// Use as `static_assert(valid_accumulation<...>())`, which explains a refusal.
template <class Total, class Op, class In>
constexpr bool valid_accumulation() {
  constexpr bool is_lopsided =
      requires { requires takes_unlike_values<decltype(&Op::operator())>; };
  static_assert(
      std::is_constructible_v<Total, value_of<In>> && !is_lopsided &&
          std::is_invocable_v<const device_callable<Op>&, const Total&, const Total&>,
      "gpukit: a reduction combines partial results, so the elements must convert to the "
      "result's type and the operator take two of those; map them first with elementwise");
  return valid_element<Total>();
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
