/// \file
/// What the library needs to know of a user's callable, and its refusals of unfit ones.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/type_name.hpp>
#include <gpukit/kernel/operators.hpp>
#include <gpukit/kernel/owning.hpp>

#include <string>  // In libstdc++ this declares std::plus, at a third of the cost of <functional>.
#include <type_traits>
#ifndef __GLIBCXX__
#include <functional>
#endif

namespace gpukit::inline GPUKIT_ABI::detail {

template <class F, template <class> class... Templates>
inline constexpr bool instance_of_any = false;
template <template <class> class Own, class T, template <class> class... Templates>
inline constexpr bool instance_of_any<Own<T>, Templates...> =
    (std::is_same_v<Own<T>, Templates<T>> || ...);

/// Whether `F` may run the user's code. A call must then wait, so that it reports any fault itself.
template <class F>
inline constexpr bool is_users_callable =
    !std::is_base_of_v<library_operator, F> &&
    !instance_of_any<F, std::plus, std::minus, std::multiplies, std::divides, std::modulus,
                     std::negate, std::equal_to, std::not_equal_to, std::less, std::less_equal,
                     std::greater, std::greater_equal, std::logical_and, std::logical_or,
                     std::logical_not, std::bit_and, std::bit_or, std::bit_xor, std::bit_not>;

#if defined(__NVCC__) && defined(__CUDACC__)
template <class F>
inline constexpr bool is_device_only_lambda = __nv_is_extended_device_lambda_closure_type(F);
template <class F>
inline constexpr bool is_host_only_lambda =
    !is_device_only_lambda<F> && !__nv_is_extended_host_device_lambda_closure_type(F) &&
    type_name<F>().starts_with("lambda ");
#else
template <class F>
inline constexpr bool is_device_only_lambda = false;
template <class F>
inline constexpr bool is_host_only_lambda = false;
#endif

/// Whether device code may call an `F` with `Arguments`. True where type traits cannot tell, which
/// leaves any error to the call itself.
template <class F, class... Arguments>
inline constexpr bool device_can_call =
#if defined(__clang__) && defined(__CUDA__)
    true;
#else
    std::disjunction_v<std::bool_constant<is_device_only_lambda<F>>,
                       std::is_invocable<const F&, const Arguments&...>>;
#endif

/// `f` in the form that goes to the device.
template <class F>
const F& for_device(const F& f) {
  static_assert(std::is_class_v<F>,
                "gpukit: the device cannot call through a host function pointer; wrap the call in "
                "a lambda, as in [] GPUKIT_FN(float x) { return f(x); }");
  static_assert(!is_host_only_lambda<F>,
                "gpukit: mark the lambda for the device, as in [] GPUKIT_FN(float x) { ... }");
  static_assert(
      GPUKIT_CUDA != 0 || std::is_trivially_destructible_v<F>,
      "gpukit: a callable goes to the device as bytes, so it cannot own a container; "
      "copy a std::vector to a device_vector x, take auto v = x.view(), and capture only v");
  warn_of_owning_callable<F>();
  return f;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the caller's statement
}
inline plus for_device(std::plus<> /*f*/) { return {}; }
inline minus for_device(std::minus<> /*f*/) { return {}; }
inline multiplies for_device(std::multiplies<> /*f*/) { return {}; }
inline divides for_device(std::divides<> /*f*/) { return {}; }
inline modulus for_device(std::modulus<> /*f*/) { return {}; }
inline negate for_device(std::negate<> /*f*/) { return {}; }

template <std::integral T>
in_type<divides, T> for_device(
    std::divides<T> /*f*/) {  // NOLINT(modernize-use-transparent-functors)
  return {};
}
template <std::integral T>
in_type<modulus, T> for_device(
    std::modulus<T> /*f*/) {  // NOLINT(modernize-use-transparent-functors)
  return {};
}

template <class F>
using device_callable = std::remove_cvref_t<decltype(for_device(std::declval<const F&>()))>;

template <class F, class... Arguments>
struct checked_result {
  static_assert(!is_device_only_lambda<F>,
                "gpukit: nvcc hides the return type of a __device__ lambda from the host; mark the "
                "lambda GPUKIT_FN instead");
  static_assert(is_device_only_lambda<F> || std::is_invocable_v<const F&, const Arguments&...>,
                "gpukit: the operator or callable does not accept these element types");
  // If an assertion above failed, `int` stands in, so that no further errors follow.
  using type = std::remove_cvref_t<typename std::conditional_t<
      std::is_invocable_v<const F&, const Arguments&...>,
      std::invoke_result<const F&, const Arguments&...>, std::type_identity<int>>::type>;
};

/// What `F` returns for these elements.
template <class F, class... Arguments>
using result_of = typename checked_result<F, Arguments...>::type;

}  // namespace gpukit::inline GPUKIT_ABI::detail
