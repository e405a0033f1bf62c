/// \file
/// The arithmetic that the toolkit's headers leave to runtime/numbers.hpp.
#pragma once

#include <cstdint>

/// \cond
namespace gpukit_cpu {

enum class rounding : std::uint8_t { nearest, toward_zero, up, down };

/// Gives `calculate(operands)`, with the processor rounding that way meanwhile.
double rounded(rounding way, double (*calculate)(const void*), const void* operands);

template <class Calculate>
auto rounded(rounding way, const Calculate& calculate) {
  const auto call = [](const void* own) -> double {
    return (*static_cast<const Calculate*>(own))();
  };
  return static_cast<decltype(calculate())>(rounded(way, call, &calculate));
}

/// Convert to and from a 16-bit floating-point type with 5 or 8 bits of exponent.
std::uint16_t narrow(double value, int exponent_bits, rounding way);
float widen(std::uint16_t bits, int exponent_bits);

double inverse_erf(double x);
double inverse_erfc(double x);
double scaled_erfc(double x);

/// The sine of `x` half turns, exact where that is 0 or 1. `quarters` is added to the angle.
double sine_of_half_turns(double x, int quarters);

}  // namespace gpukit_cpu
/// \endcond
