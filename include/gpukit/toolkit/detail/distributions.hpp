/// \file
/// Turns random words into numbers as cuRAND does: a uniform one is in (0, 1].
#pragma once

#include <gpukit/backend/cpu/api/vector_types.hpp>
#include <gpukit/toolkit/detail/engines.hpp>
#include <gpukit/toolkit/detail/numbers.hpp>

#include <cmath>
#include <cstdint>

/// \cond
#ifdef __APPLE__
extern "C" double lgamma_r(double, int*);  // Its header declares it only with _REENTRANT.
#endif

namespace gpukit_cpu {

constexpr double word_values = 4294967296.0;

template <class Engine>
float uniform_float(Engine& engine) {
  return (static_cast<float>(engine()) + 0.5F) / static_cast<float>(word_values);
}

template <class Engine>
double uniform_double(Engine& engine) {
  const std::uint64_t low = engine();
  return (static_cast<double>(low ^ std::uint64_t{engine()} << 21) + 0.5) /
         (word_values * (1 << 21));
}

/// A quasirandom number must come from one point.
template <class Word>
double uniform_double(sobol<Word>& engine) {
  constexpr unsigned dropped = sizeof(Word) > 4 ? 11 : 0;
  return (static_cast<double>(engine() >> dropped) + 0.5) /
         (word_values * (dropped != 0 ? 1 << 21 : 1));
}
template <class Word>
float uniform_float(sobol<Word>& engine) {
  return static_cast<float>(uniform_double(engine));
}
template <class Word>
double normal_double(sobol<Word>& engine) {
  return -M_SQRT2 * inverse_erfc(2 * uniform_double(engine));
}

/// Box and Muller's method.
template <class Pair, class Real>
Pair normal_pair(Real radial, Real angular) {
  const Real radius = std::sqrt(-2 * std::log(radial));
  const Real angle = angular * static_cast<Real>(6.283185307179586);
  return {radius * std::sin(angle), radius * std::cos(angle)};
}

template <class Engine>
float2 normal_floats(Engine& engine) {
  const float radial = uniform_float(engine);
  return normal_pair<float2>(radial, uniform_float(engine));
}

template <class Engine>
double2 normal_doubles(Engine& engine) {
  const double radial = uniform_double(engine);
  return normal_pair<double2>(radial, uniform_double(engine));
}

/// Samples a Poisson distribution by inversion, searching outward from the mode.
template <class Engine>
unsigned poisson(Engine& engine, double mean) {
  const double mode = std::floor(mean);
  int sign = 0;
  double above =
      std::exp((mode == 0 ? 0 : mode * std::log(mean)) - mean - lgamma_r(mode + 1, &sign));
  double below = above;
  double left = uniform_double(engine) - above;
  for (unsigned distance = 1; left > 0 && above > 0; ++distance) {
    left -= above *= mean / (mode + distance);
    if (left <= 0) return static_cast<unsigned>(mode) + distance;
    left -= below *= (mode - distance + 1) / mean;
    if (left <= 0) return static_cast<unsigned>(mode) - distance;
  }
  return static_cast<unsigned>(mode);
}

}  // namespace gpukit_cpu
/// \endcond
