/// \file
/// The three-dimensional size of a grid or a block.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <concepts>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI {
namespace detail {

/// `value` as an `int64_t`. One that is too large becomes the maximum, which a launch refuses.
template <integer I>
constexpr std::int64_t saturated(I value) {
  const auto wide = static_cast<std::int64_t>(value);
  return wide < 0 && !is_negative(value) ? INT64_MAX : wide;
}

}  // namespace detail

/// A count of blocks or threads along x, y and z. Unlike `dim3` it narrows nothing, so a launch
/// can refuse a count that is negative or too large.
struct extent3 {
  std::int64_t x = 1;  ///< Count along x.
  std::int64_t y = 1;  ///< Count along y.
  std::int64_t z = 1;  ///< Count along z.

  /// One in every direction.
  constexpr extent3() = default;

  /// From one, two or three integers of any type.
  template <detail::integer X, detail::integer Y = int, detail::integer Z = int>
  constexpr extent3(X along_x, Y along_y = 1, Z along_z = 1)
      : x(detail::saturated(along_x)),
        y(detail::saturated(along_y)),
        z(detail::saturated(along_z)) {}

  /// Does not compile: its message says that a count such as `ceil(n / 256.0)` must be an integer.
  template <class X, class Y = int, class Z = int>
    requires(std::floating_point<X> || std::floating_point<Y> || std::floating_point<Z>)
  constexpr extent3(X /*along_x*/, Y /*along_y*/ = 1, Z /*along_z*/ = 1) {
    static_assert(detail::integer<X> && detail::integer<Y> && detail::integer<Z>,
                  "gpukit: a count of blocks or threads must be an integer; "
                  "launch_config::cover(n, threads) rounds the grid up");
  }

  /// From a `dim3`.
  template <class Dim3>
    requires detail::integer<decltype(Dim3::z)>
  constexpr extent3(const Dim3& size) : extent3(size.x, size.y, size.z) {}

  /// Equal in every direction.
  friend constexpr bool operator==(const extent3&, const extent3&) = default;
};

}  // namespace gpukit::inline GPUKIT_ABI
