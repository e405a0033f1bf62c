/// \file
/// The functions of `<cmath>` on arrays, which give expressions.
///
/// Each needs at least one gpukit operand. Integers become `double`, except in `abs`. A 16-bit
/// float is worked on as `float` and rounded back. For your own element type, the function is found
/// by argument-dependent lookup.
///
/// - One operand: `abs`, `fabs`, `sqrt`, `cbrt`, `exp`, `exp2`, `expm1`, `log`, `log2`, `log10`,
///   `log1p`, `logb`, `sin`, `cos`, `tan`, `asin`, `acos`, `atan`, `sinh`, `cosh`, `tanh`, `asinh`,
///   `acosh`, `atanh`, `erf`, `erfc`, `tgamma`, `lgamma`, `ceil`, `floor`, `trunc`, `round`,
///   `rint`, `nearbyint`, `isnan`, `isinf`, `isfinite`, `signbit`.
/// - Two: `pow`, `atan2`, `hypot`, `fmod`, `remainder`, `copysign`, `fmin`, `fmax`, `fdim`,
///   `nextafter`.
/// - Three: `fma`.
///
/// `pow` of two whole numbers is exact whenever its type can hold the result.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/complex_functions.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/opaque.hpp>
#include <gpukit/elementwise/combine.hpp>
#include <gpukit/kernel/operators.hpp>

#include <cmath>
#include <concepts>
#include <cstdlib>
#include <type_traits>
#include <utility>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// What an argument of type `A` is passed as, among arguments of the types `All`.
template <class A, class... All>
using maths_argument = std::conditional_t<
    (plain_number<All> && ...),
    std::conditional_t<((real_number<All> && sizeof(All) <= 4) && ...), float, double>, const A&>;

/// A `float` result goes back to a 16-bit type that all the arguments had.
template <class Result, class... All>
using maths_result =
    std::conditional_t<!std::is_same_v<Result, float>, Result,
                       std::conditional_t<(std::is_same_v<All, half> && ...), half,
                                          std::conditional_t<(std::is_same_v<All, bfloat16> && ...),
                                                             bfloat16, float>>>;

namespace maths {

struct abs_of : library_operator {
  template <plain_number A>
  GPUKIT_DEVICE_ONLY A operator()(A a) const {
    if constexpr (real_number<A>) {
      return std::fabs(static_cast<widened<A>>(a));
    } else {
      return is_negative(a) ? static_cast<A>(0 - static_cast<unsigned long long>(a)) : a;
    }
  }
  template <class A>
    requires(!plain_number<A>)
  GPUKIT_DEVICE_ONLY auto operator()(const A& a) const -> decltype(abs(a)) {
    return abs(a);
  }
};

/// Sets `result` to `x` to the power `n`, and is true, if no multiplication on the way rounds.
template <class T>
GPUKIT_DEVICE_ONLY GPUKIT_INLINE bool multiplies_exactly(T x, unsigned n, T& result) {
  const auto multiply = [](T& running, T factor) {
    const T before = std::exchange(running, opaque(running * factor));
    return std::fma(before, factor, -running) == 0;
  };
  for (result = 1;; n /= 2) {
    if (n % 2 != 0 && !multiply(result, x)) return false;
    if (n < 2) return true;
    if (!multiply(x, x)) return false;
  }
}

/// A GPU's `pow` can be an ulp or two out even where the result is a small integer, which a
/// conversion to `int` then makes one too low.
template <std::floating_point T>
GPUKIT_DEVICE_ONLY GPUKIT_INLINE T power(T x, T y) {
  T exact = 0;
  if (is_whole(x) && is_whole(y) && std::fabs(y) <= 1024 &&
      multiplies_exactly(x, static_cast<unsigned>(std::fabs(y)), exact)) {
    return y < 0 ? 1 / exact : exact;
  }
  return std::pow(x, y);
}

using std::pow;

template <class A, class B>
GPUKIT_DEVICE_ONLY GPUKIT_INLINE auto power(const A& x, const B& y) -> decltype(pow(x, y))
  requires(!std::floating_point<A> || !std::is_same_v<A, B>)
{
  return pow(x, y);
}

struct rsqrt_of : library_operator {
  template <plain_number A>
  GPUKIT_DEVICE_ONLY maths_result<maths_argument<A, A>, A> operator()(A a) const {
    return backend::reciprocal_root(static_cast<maths_argument<A, A>>(a));
  }
};

}  // namespace maths

struct rsqrt_function {
  template <gpukit_array A>
  auto operator()(A&& a) const {
    return combine<maths::rsqrt_of>(std::forward<A>(a));
  }
};

}  // namespace detail

/// `rsqrt(x)` is `1 / sqrt(x)` of each element. A GPU gives it to within 2 units in the last place.
inline constexpr detail::rsqrt_function rsqrt{};

/// The magnitude of each element, in the element's own type; for a complex one, in its real type.
/// ```cpp
/// gk::device_vector<float> x{-1, 2};
/// gk::device_vector<float> y = gk::abs(x);  // {1, 2}
/// ```
template <detail::gpukit_array A>
auto abs(A&& a) {
  return detail::combine<detail::maths::abs_of>(std::forward<A>(a));
}

/// \cond
#define GPUKIT_MATHS_BY(name, arity, function)                                              \
  namespace detail::maths {                                                                 \
  using std::name;                                                                          \
  struct name##_of : library_operator {                                                     \
    template <class... A>                                                                   \
    GPUKIT_DEVICE_ONLY auto operator()(const A&... a) const                                 \
        -> maths_result<decltype(name(static_cast<maths_argument<A, A...>>(a)...)), A...> { \
      return function(static_cast<maths_argument<A, A...>>(a)...);                          \
    }                                                                                       \
  };                                                                                        \
  }                                                                                         \
  template <class... A>                                                                     \
    requires(sizeof...(A) == (arity) && detail::valid_operands<A...>)                       \
  auto name(A&&... a) {                                                                     \
    return detail::combine<detail::maths::name##_of>(std::forward<A>(a)...);                \
  }
#define GPUKIT_MATHS(name, arity) GPUKIT_MATHS_BY(name, arity, name)

GPUKIT_MATHS(fabs, 1)
GPUKIT_MATHS(sqrt, 1)
GPUKIT_MATHS(cbrt, 1)
GPUKIT_MATHS(exp, 1)
GPUKIT_MATHS(exp2, 1)
GPUKIT_MATHS(expm1, 1)
GPUKIT_MATHS(log, 1)
GPUKIT_MATHS(log2, 1)
GPUKIT_MATHS(log10, 1)
GPUKIT_MATHS(log1p, 1)
GPUKIT_MATHS(sin, 1)
GPUKIT_MATHS(cos, 1)
GPUKIT_MATHS(tan, 1)
GPUKIT_MATHS(asin, 1)
GPUKIT_MATHS(acos, 1)
GPUKIT_MATHS(atan, 1)
GPUKIT_MATHS(sinh, 1)
GPUKIT_MATHS(cosh, 1)
GPUKIT_MATHS(tanh, 1)
GPUKIT_MATHS(asinh, 1)
GPUKIT_MATHS(acosh, 1)
GPUKIT_MATHS(atanh, 1)
GPUKIT_MATHS(erf, 1)
GPUKIT_MATHS(erfc, 1)
GPUKIT_MATHS(tgamma, 1)
GPUKIT_MATHS(lgamma, 1)  // NOLINT(concurrency-mt-unsafe): nothing reads the sign that it sets
GPUKIT_MATHS(ceil, 1)
GPUKIT_MATHS(floor, 1)
GPUKIT_MATHS(trunc, 1)
GPUKIT_MATHS(round, 1)
GPUKIT_MATHS(rint, 1)
GPUKIT_MATHS(nearbyint, 1)
GPUKIT_MATHS(logb, 1)
GPUKIT_MATHS(isnan, 1)
GPUKIT_MATHS(isinf, 1)
GPUKIT_MATHS(isfinite, 1)
GPUKIT_MATHS(signbit, 1)
GPUKIT_MATHS_BY(pow, 2, maths::power)
GPUKIT_MATHS(atan2, 2)
GPUKIT_MATHS(hypot, 2)
GPUKIT_MATHS(fmod, 2)
GPUKIT_MATHS(remainder, 2)
GPUKIT_MATHS(copysign, 2)
GPUKIT_MATHS(fmin, 2)
GPUKIT_MATHS(fmax, 2)
GPUKIT_MATHS(fdim, 2)
GPUKIT_MATHS(nextafter, 2)
GPUKIT_MATHS(fma, 3)
#undef GPUKIT_MATHS
#undef GPUKIT_MATHS_BY
/// \endcond

}  // namespace gpukit::inline GPUKIT_ABI
