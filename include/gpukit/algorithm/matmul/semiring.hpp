/// \file
/// The semiring that matmul() comes with.
#pragma once

#include <gpukit/core/config.hpp>

#include <limits>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI {

/// The semiring of shortest paths: `c(i, j)` is the least `a(i, k) + b(k, j)`.
///
/// Its infinity, "no path", stays infinite whatever is added to it. An integer sum that would
/// overflow stops at infinity or at the lowest value.
/// ```cpp
/// matrix shorter = gk::matmul(distances, distances, gk::min_plus{});
/// ```
struct min_plus {
  /// A floating type's infinity, or an integer type's largest value.
  template <class T>
  static constexpr T infinity =
      std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                           : std::numeric_limits<T>::max();

  /// The identity of add(): infinity, which means "no path".
  template <class T>
  [[nodiscard]] GPUKIT_FN constexpr T zero() const {
    constexpr T none = infinity<T>;
    return none;
  }

  /// The shorter path. A NaN is never shorter.
  template <class T>
  [[nodiscard]] GPUKIT_FN T add(T x, T y) const {
    if constexpr (std::is_same_v<T, float>) {
      return __builtin_fminf(x, y);
    } else {
      return y < x || x != x ? y : x;  // NOLINT(misc-redundant-expression): NaN
    }
  }

  /// The length of one path followed by the other. Opposite floating infinities give a NaN, which
  /// add() drops.
  template <class T>
  [[nodiscard]] GPUKIT_FN T multiply(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      constexpr T most = std::numeric_limits<T>::max();
      constexpr T least = std::numeric_limits<T>::min();
      // Bounds on `x` that depend on `y` alone, so that a kernel works them out once for many `x`.
      const T high = y > 0 ? static_cast<T>(most - y) : most;
      const T low = y > 0 ? least : static_cast<T>(least - y);
      const T bounded = x < low ? low : x;
      return x >= high || y == most ? most : static_cast<T>(bounded + y);
    } else {
      return x + y;
    }
  }
};

}  // namespace gpukit::inline GPUKIT_ABI
