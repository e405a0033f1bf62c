/// \file
/// The neighbourhood of one element, as a stencil's callable sees it.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/integer.hpp>
#include <gpukit/kernel/assert.hpp>

namespace gpukit::inline GPUKIT_ABI {

/// The elements that are at most `Radius` places from one of them, along each of `Rank` axes. It is
/// valid only during the call that is given it.
/// ```cpp
/// auto average = [] GPUKIT_FN(const gk::window<float, 2>& w) {
///   return (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1)) / 4;
/// };
/// ```
template <class T, int Rank, int Radius = 1>
class window {
 public:
  using value_type = T;                  ///< The element type.
  static constexpr int rank = Rank;      ///< The number of axes.
  static constexpr int radius = Radius;  ///< The greatest offset.

  /// The element that is `offsets` from the centre, one for each axis, from `-Radius` to `Radius`.
  /// Under `GPUKIT_CHECK_BOUNDS`, any other is a kernel_fault.
  template <detail::integer... Offsets>
  GPUKIT_FN GPUKIT_INLINE const T& operator()(Offsets... offsets) const {
    static_assert(sizeof...(Offsets) == Rank, "gpukit: a window takes one offset for each axis");
    (detail::check_offset(offsets, Radius), ...);
    int place = 0;
    int axis = 0;
    ((place = place * (axis++ + 1 == Rank ? cols_ : rows_) + static_cast<int>(offsets)), ...);
    return centre_[place];
  }

  /// \cond
  // `centre` lies in a row-major array whose last two extents are `rows` and `cols`.
  GPUKIT_FN GPUKIT_INLINE window(const T* centre, int rows, int cols)
      : centre_(centre), rows_(rows), cols_(cols) {}
  /// \endcond

 private:
  const T* centre_;
  int rows_, cols_;
};

}  // namespace gpukit::inline GPUKIT_ABI
