/// \file
/// What an array holds beyond its edges.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// What lies beyond the edges of an array `a b c d`. The names are those of `scipy.ndimage`.
namespace boundary {

/// The boundaries that repeat the array's own elements.
enum class rule : std::uint8_t {
  wrap,     ///< `c d | a b c d | a b`
  nearest,  ///< `a a | a b c d | d d`
  reflect,  ///< `b a | a b c d | d c`
  mirror,   ///< `c b | a b c d | c b`
};

/// `wrap` is `c d | a b c d | a b`.
inline constexpr rule wrap = rule::wrap;
/// `nearest` is `a a | a b c d | d d`.
inline constexpr rule nearest = rule::nearest;
/// `reflect` is `b a | a b c d | d c`.
inline constexpr rule reflect = rule::reflect;
/// `mirror` is `c b | a b c d | c b`.
inline constexpr rule mirror = rule::mirror;

/// `constant(k)` is `k k | a b c d | k k`.
template <class T>
struct constant {
  /// `fill` is converted to the array's element type.
  constexpr explicit constant(const T& fill) : value(fill) {}

  T value;  ///< What lies everywhere beyond the edges.
};

}  // namespace boundary

namespace detail {

/// Any boundary of an array of `T`s.
template <class T>
struct edge {
  edge(boundary::rule given) : repeats(given), value(zero_bits<T>()) {}
  template <class Value>
  edge(const boundary::constant<Value>& given)
      : is_constant(true), value(convert<T>(given.value)) {}

  /// After how many indices an axis of `extent` repeats, or 0 if it never does.
  [[nodiscard]] GPUKIT_FN std::ptrdiff_t period(std::ptrdiff_t extent) const {
    if (is_constant || repeats == boundary::rule::nearest) return 0;
    if (repeats == boundary::rule::wrap || extent == 1) return extent;
    return 2 * extent - (repeats == boundary::rule::mirror ? 2 : 0);
  }

  /// The index that stands in for `index`, which is outside `extent`. Not for a constant boundary.
  [[nodiscard]] GPUKIT_FN std::ptrdiff_t inside(std::ptrdiff_t index, std::ptrdiff_t extent) const {
    const std::ptrdiff_t length = period(extent);
    if (length == 0) return index < 0 ? 0 : extent - 1;
    if (index < -length || index >= 2 * length) index %= length;
    if (index < 0) index += length;
    if (index >= length) index -= length;
    if (index < extent) return index;
    return length - index - (repeats == boundary::rule::reflect ? 1 : 0);
  }

  boundary::rule repeats = boundary::rule::nearest;
  bool is_constant = false;
  T value;
};

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI
