/// \file
/// Defines what detail/numbers.hpp declares.
#pragma once

#include <gpukit/backend/cpu/api/linkage.hpp>
#include <gpukit/core/float16_bits.hpp>
#include <gpukit/toolkit/detail/numbers.hpp>

#include <cfenv>
#include <cmath>
#include <cstdint>
#include <numbers>

/// \cond
namespace gpukit_cpu {

// The volatile hides the calculation, which a compiler would feel free to move or to do itself.
GPUKIT_SERVICE double rounded(rounding way, double (*calculate)(const void*),
                              const void* operands) {
  constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  double (*const volatile hidden)(const void*) = calculate;
  const int before = std::fegetround();
  std::fesetround(modes[static_cast<int>(way)]);
  const double result = hidden(operands);
  std::fesetround(before);
  return result;
}

GPUKIT_SERVICE float widen(std::uint16_t bits, int exponent_bits) {
  return exponent_bits == 5 ? gpukit::detail::widen_16_bits<5>(bits)
                            : gpukit::detail::widen_16_bits<8>(bits);
}

GPUKIT_SERVICE std::uint16_t narrow(double value, int exponent_bits, rounding way) {
  const std::uint16_t nearest = exponent_bits == 5 ? gpukit::detail::round_to_16_bits<5>(value)
                                                   : gpukit::detail::round_to_16_bits<8>(value);
  if (way == rounding::nearest) return nearest;
  const bool wants_larger = way == (std::signbit(value) ? rounding::down : rounding::up);
  const double excess = std::fabs(widen(nearest, exponent_bits)) - std::fabs(value);
  if (wants_larger) return static_cast<std::uint16_t>(nearest + (excess < 0 ? 1 : 0));
  return static_cast<std::uint16_t>(nearest - (excess > 0 ? 1 : 0));
}

/// Where erfc nears the least `double`, a continued fraction takes over.
GPUKIT_SERVICE double scaled_erfc(double x) {
  if (!(x > 10)) return std::exp(x * x) * std::erfc(x);
  double rest = x;
  for (int k = 20; k > 0; --k) rest = x + k / 2.0 / rest;
  return std::numbers::inv_sqrtpi / rest;
}

/// By Newton's method, for an `x` from -0.5 to 0.5.
inline double inverse_erf_near_zero(double x) {
  double root = x / (2 * std::numbers::inv_sqrtpi);
  for (int turn = 0; turn < 4; ++turn)
    root -= (std::erf(root) - x) * std::exp(root * root) / (2 * std::numbers::inv_sqrtpi);
  return root;
}

/// In the tails, Newton's method is on log(erfc), which is concave, so it converges from any start.
GPUKIT_SERVICE double inverse_erfc(double x) {
  if (x > 0.5 && x < 1.5) return inverse_erf_near_zero(1 - x);
  const double tail = x > 1 ? 2 - x : x;
  double root = std::sqrt(-std::log(tail));
  for (int turn = 0; turn < 6 && tail > 0; ++turn) {
    const double scaled = scaled_erfc(root);
    root +=
        (std::log(scaled) - root * root - std::log(tail)) * scaled / (2 * std::numbers::inv_sqrtpi);
  }
  return x > 1 ? -root : root;
}

GPUKIT_SERVICE double inverse_erf(double x) {
  return std::fabs(x) <= 0.5 ? inverse_erf_near_zero(x)
                             : std::copysign(inverse_erfc(1 - std::fabs(x)), x);
}

GPUKIT_SERVICE double sine_of_half_turns(double x, int quarters) {
  int whole = 0;
  const double angle = std::remquo(x, 0.5, &whole) * std::numbers::pi;
  const auto quadrant = static_cast<unsigned>(whole + quarters) % 4;
  const double value = quadrant % 2 == 0 ? std::sin(angle) : std::cos(angle);
  return quadrant < 2 ? value : 0 - value;
}

}  // namespace gpukit_cpu
/// \endcond
