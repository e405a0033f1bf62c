/// \file
/// Arithmetic and range tests that work on integers of any width and sign.
#pragma once

#include <gpukit/core/config.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// An integer of at most 64 bits, or an unscoped enumerator.
template <class I>
concept integer =
    (std::integral<I> || (std::is_enum_v<I> && std::is_convertible_v<I, int>)) && sizeof(I) <= 8;

template <integer I>
GPUKIT_FN constexpr bool is_negative(I value) {
  if constexpr (std::is_unsigned_v<I>) {
    return false;
  } else {
    return static_cast<std::int64_t>(value) < 0;
  }
}

GPUKIT_FN constexpr std::size_t divide_up(std::size_t count, std::size_t divisor) {
  return count / divisor + (count % divisor != 0 ? 1 : 0);
}

GPUKIT_FN constexpr std::size_t round_up(std::size_t count, std::size_t multiple) {
  return divide_up(count, multiple) * multiple;
}

template <class T>
GPUKIT_FN constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
GPUKIT_FN constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

/// Whether `value` is a whole number that a `To` can hold.
template <std::integral To, class From>
constexpr bool fits(From value) {
  using limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<From>) {
    // Both bounds are powers of two, so they convert exactly.
    constexpr auto half_range = limits::max() / 2 + 1;
    const From past_max = static_cast<From>(half_range) * 2;
    return value >= static_cast<From>(limits::min()) && value < past_max &&
           static_cast<From>(static_cast<To>(value)) == value;
  } else if (is_negative(value)) {
    return static_cast<std::int64_t>(value) >= static_cast<std::int64_t>(limits::min());
  } else {
    return static_cast<std::uint64_t>(value) <= static_cast<std::uint64_t>(limits::max());
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
