/// \file
/// Calls a callable with the values of the tuples among its arguments, if it does not take them
/// whole.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/tuple.hpp>
#include <gpukit/kernel/callable.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail {

/// `Done`'s types, and then `Rest` with each tuple replaced by its values.
template <class Done, class... Rest>
struct unpacked {
  using type = Done;
};
template <class... Done, class First, class... Rest>
struct unpacked<tuple<Done...>, First, Rest...> : unpacked<tuple<Done..., First>, Rest...> {};
template <class... Done, class... Parts, class... Rest>
struct unpacked<tuple<Done...>, tuple<Parts...>, Rest...>
    : unpacked<tuple<Done..., Parts...>, Rest...> {};

template <class F, class... Elements>
constexpr bool unpacks() {
  if constexpr ((is_tuple<Elements> || ...) && !is_device_only_lambda<F>) {
    return !std::is_invocable_v<const F&, const Elements&...>;
  } else {
    return false;  // Only device code can ask a `__device__` lambda what it takes.
  }
}

template <class F, class Arguments>
struct call_with;
template <class F, class... Arguments>
struct call_with<F, tuple<Arguments...>> {
  static constexpr bool is_possible = device_can_call<F, Arguments...>;
  using result = checked_result<F, Arguments...>;
};

/// Whether `F` takes these elements, unpacked if need be, and what it then returns.
template <class F, class... Elements>
using call_on = call_with<
    F, std::conditional_t<unpacks<F, Elements...>(), typename unpacked<tuple<>, Elements...>::type,
                          tuple<Elements...>>>;

/// Rotates the first `Left` arguments to the back, replacing each tuple by its values, then calls
/// `f`.
template <class Result, std::size_t Left, class F, class First, class... Rest>
__device__ GPUKIT_INLINE Result call_unpacked(const F& f, const First& first, const Rest&... rest);

template <class Result, std::size_t Left, class F, std::size_t... I, class Tuple, class... Rest>
__device__ GPUKIT_INLINE Result call_with_parts(const F& f, std::index_sequence<I...> /*parts*/,
                                                const Tuple& first, const Rest&... rest) {
  return detail::call_unpacked<Result, Left>(f, rest..., first.template get<I>()...);
}

template <class Result, std::size_t Left, class F, class First, class... Rest>
__device__ GPUKIT_INLINE Result call_unpacked(const F& f, const First& first, const Rest&... rest) {
  if constexpr (Left == 0) {
    static_assert(std::is_convertible_v<decltype(f(first, rest...)), Result>,
                  "gpukit: what the callable returns does not convert to the output's elements");
    return convert<Result>(f(first, rest...));
  } else if constexpr (is_tuple<First>) {
    return detail::call_with_parts<Result, Left - 1>(
        f, std::make_index_sequence<std::tuple_size_v<First>>{}, first, rest...);
  } else {
    // NOLINTNEXTLINE(readability-suspicious-call-argument): it is meant to go to the back
    return detail::call_unpacked<Result, Left - 1>(f, rest..., first);
  }
}

template <class Result, class F, class... Elements>
__device__ GPUKIT_INLINE Result call_with_elements(const F& f, const Elements&... values) {
  if constexpr ((is_tuple<Elements> || ...)) {
    constexpr bool takes_tuples = std::is_invocable_v<const F&, const Elements&...>;
    return detail::call_unpacked<Result, takes_tuples ? 0 : sizeof...(Elements)>(f, values...);
  } else {
    return detail::call_unpacked<Result, 0>(f, values...);
  }
}

/// Adapts a predicate that takes a tuple's values to one that takes the tuple.
template <class Test>
struct unpacking_test {
  Test test;

  template <class... T>
  GPUKIT_DEVICE_ONLY bool operator()(const tuple<T...>& values) const {
    return detail::call_with_elements<bool>(test, values);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
