/// \file
/// Converts to integers as a GPU does.
#pragma once

#include <cmath>
#include <limits>

/// \cond
namespace gpukit_cpu {

/// A whole number as an `Integer`. As on a GPU, it saturates, and a `float` NaN gives 0 but a
/// `double` one the least value.
template <class Integer, class Real>
Integer saturating_cast(Real whole) {
  using limits = std::numeric_limits<Integer>;
  if (std::isnan(whole)) return sizeof(Real) == 4 ? 0 : limits::min();
  if (whole <= static_cast<double>(limits::min())) return limits::min();
  return whole >= static_cast<double>(limits::max()) ? limits::max() : static_cast<Integer>(whole);
}

}  // namespace gpukit_cpu

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
// Defines a conversion for each way of rounding.
#define GPUKIT_TO_INTEGER(name, Integer, Real)                                                     \
  inline Integer name##_rn(Real x) {                                                               \
    return gpukit_cpu::saturating_cast<Integer>(std::nearbyint(x));                                \
  }                                                                                                \
  inline Integer name##_rz(Real x) { return gpukit_cpu::saturating_cast<Integer>(std::trunc(x)); } \
  inline Integer name##_ru(Real x) { return gpukit_cpu::saturating_cast<Integer>(std::ceil(x)); }  \
  inline Integer name##_rd(Real x) { return gpukit_cpu::saturating_cast<Integer>(std::floor(x)); }
// NOLINTEND(bugprone-macro-parentheses)
/// \endcond
