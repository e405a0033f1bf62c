/// \file
/// The order that a sort gives: the comparator's, with NaN last.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/half.hpp>
#include <gpukit/core/tuple.hpp>
#include <gpukit/libraries/sort/float_code.hpp>

#include <cstddef>
#include <functional>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The values of a sort that has only keys.
struct no_values {};

template <class Compare, template <class> class Standard, class Key>
concept standard_order =
    std::is_same_v<Compare, Standard<void>> || std::is_same_v<Compare, Standard<Key>>;

/// Whether the order is that of numbers, so that none of the user's code runs.
template <class Compare, class Key>
concept numeric_order =
    plain_number<Key> && sizeof(Key) <= 8 &&
    (standard_order<Compare, std::less, Key> || standard_order<Compare, std::greater, Key>);

/// Tests for NaN by the bits, so that fast-math cannot optimise the test away.
template <real_number T>
GPUKIT_FN bool is_nan_key(const T& key) {
  if constexpr (binary_float<T>) {
    using code = float_code<T, false>;
    return (same_bits<typename code::word>(key) & (code::sign - 1)) > code::infinity;
  } else {
    return __builtin_isnan(key) != 0;
  }
}

template <std::size_t First, bool Ascending, class... T>
__device__ bool precedes_from(const tuple<T...>& a, const tuple<T...>& b);

/// Whether `a` goes before `b`, with NaN last. `compare` is never passed a NaN. With `std::less` or
/// `std::greater`, that holds for each value of a tuple too.
template <class Compare, class A, class B>
__device__ GPUKIT_INLINE bool precedes(const Compare& compare, const A& a, const B& b) {
  if constexpr (real_number<A>) {
    if (is_nan_key(a)) return false;
  }
  if constexpr (real_number<B>) {
    if (is_nan_key(b)) return true;
  }
  if constexpr (is_tuple<A> && std::is_same_v<A, B> &&
                (standard_order<Compare, std::less, A> ||
                 standard_order<Compare, std::greater, A>)) {
    return precedes_from<0, standard_order<Compare, std::less, A>>(a, b);
  } else {
    return static_cast<bool>(compare(a, b));
  }
}

/// Compares two tuples by their first values from number `First` on that differ.
template <std::size_t First, bool Ascending, class... T>
__device__ bool precedes_from(const tuple<T...>& a, const tuple<T...>& b) {
  const auto in_order = [](const auto& x, const auto& y) { return Ascending ? x < y : y < x; };
  if (detail::precedes(in_order, get<First>(a), get<First>(b))) return true;
  if constexpr (First + 1 < sizeof...(T)) {
    return !detail::precedes(in_order, get<First>(b), get<First>(a)) &&
           precedes_from<First + 1, Ascending>(a, b);
  } else {
    return false;
  }
}

/// precedes() as a comparator.
template <class Key, class Compare>
struct nan_last {
  Compare compare;

  __device__ bool operator()(const Key& a, const Key& b) const {
    return detail::precedes(compare, a, b);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
