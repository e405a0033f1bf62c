/// \file
/// Evenly spaced points between two numbers, for linspace() and the edges of a histogram's bins.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/opaque.hpp>

#include <cmath>
#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Point `i` is `first + i * (last - first) / steps`. Dividing last makes a point exact whenever
/// its distance from `first` is a `double`; a rounded step, times `i`, would miss such points.
class even_steps {
 public:
  /// `first` and `last` must be finite.
  even_steps(double first, double last, std::size_t steps)
      : steps_(static_cast<double>(steps)),
        per_step_(1 / steps_),
        unit_(std::fmax(std::fabs(first), std::fabs(last)) > 0x1p900 ? 0x1p100 : 1),
        first_(opaque(first / unit_)),
        span_(opaque(last / unit_) - first_) {}

  /// One correction by the remainder gives the quotient that a division would, in far less time.
  [[nodiscard]] __device__ GPUKIT_INLINE double operator()(double i) const {
    const double distance = opaque(i * span_);
    const double estimate = opaque(distance * per_step_);
    const double quotient = std::fma(std::fma(-estimate, steps_, distance), per_step_, estimate);
    return opaque(first_ + opaque(quotient)) * unit_;
  }

 private:
  double steps_, per_step_;
  double unit_;  ///< Huge ends are counted in large units, so that `i * span_` cannot overflow.
  double first_, span_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
