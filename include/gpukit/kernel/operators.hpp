/// \file
/// The library's own operators, as function objects for the device.
///
/// They are `__device__` functions and not `constexpr`: nvcc then rejects an element type whose
/// operator is host-only, where through `std::plus<>` it would drop the call without a word.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

/// \cond
// Clang's CUDA mode, which linters and editors use, hides a `__device__` operator from type traits.
#if defined(__clang__) && defined(__CUDA__)
#define GPUKIT_DEVICE_ONLY __host__ __device__
#else
#define GPUKIT_DEVICE_ONLY __device__
#endif
/// \endcond

namespace gpukit::inline GPUKIT_ABI::detail {

/// The base of operators that cannot fault by themselves, so that a call need not wait for them.
struct library_operator {
  static constexpr const char* symbol = nullptr;  ///< How users write it, if it is not a function.
};

template <class A, class B>
struct promotion {
  using type = const A&;
};
template <class A, class B>
  requires(std::is_arithmetic_v<A> && std::is_arithmetic_v<B>)
struct promotion<A, B> {
  using type = decltype(A{} + B{});
};

/// `a` after the usual arithmetic conversions with a `B`, made explicit to avoid warnings. Return
/// types in this file are spelled out, since nvcc hides a `__device__` function's body from the
/// host compiler.
template <class B, class A>
GPUKIT_DEVICE_ONLY GPUKIT_INLINE typename promotion<A, B>::type promoted(const A& a) {
  return static_cast<typename promotion<A, B>::type>(a);
}

/// \cond
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and an operator.
#define GPUKIT_BINARY_OPERATOR(name, op)                             \
  struct name : library_operator {                                   \
    static constexpr const char* symbol = #op;                       \
    template <class A, class B>                                      \
    GPUKIT_DEVICE_ONLY auto operator()(const A& a, const B& b) const \
        -> decltype(promoted<B>(a) op promoted<A>(b)) {              \
      return promoted<B>(a) op promoted<A>(b);                       \
    }                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)
GPUKIT_BINARY_OPERATOR(plus, +);
GPUKIT_BINARY_OPERATOR(minus, -);
GPUKIT_BINARY_OPERATOR(multiplies, *);
GPUKIT_BINARY_OPERATOR(unguarded_divides, /);
GPUKIT_BINARY_OPERATOR(unguarded_modulus, %);
GPUKIT_BINARY_OPERATOR(equal_to, ==);
GPUKIT_BINARY_OPERATOR(not_equal_to, !=);
GPUKIT_BINARY_OPERATOR(below, <);
GPUKIT_BINARY_OPERATOR(at_most, <=);
GPUKIT_BINARY_OPERATOR(above, >);
GPUKIT_BINARY_OPERATOR(at_least, >=);
GPUKIT_BINARY_OPERATOR(bitwise_and, &);
GPUKIT_BINARY_OPERATOR(bitwise_or, |);
GPUKIT_BINARY_OPERATOR(bitwise_xor, ^);
#undef GPUKIT_BINARY_OPERATOR
/// \endcond

/// `/` or `%`, with the two cases that would end the process on a CPU defined as in NumPy: an
/// integer over zero gives 0, and the least integer over -1 gives itself, with no remainder.
template <class Unguarded>
struct division : Unguarded {
  template <class A, class B>
  GPUKIT_DEVICE_ONLY auto operator()(const A& a, const B& b) const -> decltype(Unguarded{}(a, b)) {
    using result = decltype(Unguarded{}(a, b));
    if constexpr (std::is_integral_v<result> && std::is_convertible_v<A, result> &&
                  std::is_convertible_v<B, result> && !std::is_class_v<A> && !std::is_class_v<B>) {
      const auto x = static_cast<result>(a);
      const auto y = static_cast<result>(b);
      const bool overflows = std::is_signed_v<result> && x == std::numeric_limits<result>::min() &&
                             y == static_cast<result>(-1);
      return y == 0 ? result{} : Unguarded{}(x, overflows ? result{1} : y);
    } else {
      return Unguarded{}(a, b);
    }
  }
};

using divides = division<unguarded_divides>;
using modulus = division<unguarded_modulus>;

/// `Op` on operands that are first converted to `T`, as `std::divides<T>` does.
template <class Op, class T>
struct in_type : library_operator {
  GPUKIT_DEVICE_ONLY T operator()(const T& a, const T& b) const {
    return static_cast<T>(Op{}(a, b));
  }
};

struct negate : library_operator {
  template <class A>
  GPUKIT_DEVICE_ONLY auto operator()(const A& a) const -> decltype(-a) {
    return -a;
  }
};

struct flip_bits : library_operator {
  template <class A>
  GPUKIT_DEVICE_ONLY auto operator()(const A& a) const -> decltype(~a) {
    return ~a;
  }
};

struct logical_not : library_operator {
  template <class A>
  GPUKIT_DEVICE_ONLY bool operator()(const A& a) const {
    return !static_cast<bool>(a);
  }
};

struct both : library_operator {
  static constexpr const char* symbol = "&&";
  template <class A, class B>
  GPUKIT_DEVICE_ONLY bool operator()(const A& a, const B& b) const {
    return static_cast<bool>(a) && static_cast<bool>(b);
  }
};

struct either : library_operator {
  static constexpr const char* symbol = "||";
  template <class A, class B>
  GPUKIT_DEVICE_ONLY bool operator()(const A& a, const B& b) const {
    return static_cast<bool>(a) || static_cast<bool>(b);
  }
};

struct identity : library_operator {
  template <class A>
  GPUKIT_DEVICE_ONLY A operator()(const A& a) const {
    return a;
  }
};

/// `a > b` if `Greater`, and otherwise `a < b`. -0 is below +0, and a NaN is beyond any number in
/// both directions.
template <bool Greater, class T>
GPUKIT_DEVICE_ONLY GPUKIT_INLINE bool is_beyond(const T& a, const T& b) {
  const T& high = Greater ? a : b;
  const T& low = Greater ? b : a;
  // Equal numbers are ordered by their bits. On Hopper, each of the two forms that do so is a fifth
  // faster than the other at its own sizes.
  if constexpr (!real_number<T>) {
    return low < high;
  } else if constexpr (sizeof(T) == 2) {
    const bool has_higher_bits = same_bits<std::int16_t>(low) < same_bits<std::int16_t>(high);
    const bool is_below = high < low, b_is_nan = is_nan(b);
    // NOLINTNEXTLINE(readability-implicit-bool-conversion): with && and ||, nvcc would branch.
    return ((high != low) | has_higher_bits) & !is_below & !b_is_nan;
  } else {
    if constexpr (sizeof(T) <= 8) {
      using signed_bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
      const auto high_bits = same_bits<signed_bits>(high), low_bits = same_bits<signed_bits>(low);
      if (high == low) return low_bits < high_bits;
    }
    return !(high <= low) && !is_nan(b);
  }
}

/// The lesser or the greater of two values. A NaN in either gives NaN, and -0 is below +0.
template <bool Greater>
struct extreme : library_operator {
  template <class T>
  GPUKIT_DEVICE_ONLY T operator()(const T& a, const T& b) const {
    return is_beyond<Greater>(b, a) ? b : a;
  }
};

using lesser = extreme<false>;
using greater = extreme<true>;

}  // namespace gpukit::inline GPUKIT_ABI::detail
