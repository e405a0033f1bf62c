/// \file
/// cuRAND's device calls. XORWOW and Philox give cuRAND's numbers; MRG32k3a uses Philox instead.
#pragma once

#include <gpukit/core/hide_macros.hpp>

#include <gpukit/toolkit/curand.h>
#include <gpukit/toolkit/detail/distributions.hpp>
#include <gpukit/toolkit/detail/engines.hpp>

/// \cond
// NOLINTBEGIN(readability-identifier-naming): these are cuRAND's.
struct curandStateXORWOW : gpukit_cpu::xorwow {};
struct curandStatePhilox4_32_10 : gpukit_cpu::philox_stream {};
struct curandStateMRG32k3a : gpukit_cpu::philox_stream {};
using curandStateSobol32 = gpukit_cpu::sobol<unsigned>;
using curandStateSobol64 = gpukit_cpu::sobol<unsigned long long>;
using curandStateSobol32_t = curandStateSobol32;
using curandStateSobol64_t = curandStateSobol64;
using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandStateXORWOW_t = curandStateXORWOW;
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;
using curandStateMRG32k3a_t = curandStateMRG32k3a;
// NOLINTEND(readability-identifier-naming)

template <class State>
void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                 State* state) {
  state->start(seed);
  state->skip(subsequence, offset);
}

template <class State>
auto skipahead(unsigned long long words, State* state) -> decltype(state->skip(0, 0)) {
  state->skip(0, words);
}
template <class State>
void skipahead_sequence(unsigned long long subsequences, State* state) {
  state->skip(subsequences, 0);
}

template <class State>
auto curand(State* state) {
  return (*state)();
}
template <class State>
float curand_uniform(State* state) {
  return gpukit_cpu::uniform_float(*state);
}
template <class State>
float curand_normal(State* state) {
  return state->floats.next([&] { return gpukit_cpu::normal_floats(*state); });
}
template <class State>
float2 curand_normal2(State* state) {
  return gpukit_cpu::normal_floats(*state);
}
template <class State>
double curand_normal_double(State* state) {
  return state->doubles.next([&] { return gpukit_cpu::normal_doubles(*state); });
}
template <class State>
double2 curand_normal2_double(State* state) {
  return gpukit_cpu::normal_doubles(*state);
}
template <class State>
float curand_log_normal(State* state, float mean, float deviation) {
  return std::exp(mean + deviation * curand_normal(state));
}
template <class State>
double curand_log_normal_double(State* state, double mean, double deviation) {
  return std::exp(mean + deviation * curand_normal_double(state));
}
template <class State>
unsigned curand_poisson(State* state, double mean) {
  return gpukit_cpu::poisson(*state, mean);
}

inline double curand_uniform_double(gpukit_cpu::xorwow* state) {
  return gpukit_cpu::uniform_double(*state);
}
inline double curand_uniform_double(gpukit_cpu::philox_stream* state) {
  return ((*state)() + 1.0) / gpukit_cpu::word_values;
}

template <class Word>
void curand_init(const Word* directions, unsigned long long offset,
                 gpukit_cpu::sobol<Word>* state) {
  *state = {};
  __builtin_memcpy(state->directions, directions, sizeof state->directions);
  state->skip(0, offset);
}
template <class Word>
double curand_uniform_double(gpukit_cpu::sobol<Word>* state) {
  return gpukit_cpu::uniform_double(*state);
}
template <class Word>
double curand_normal_double(gpukit_cpu::sobol<Word>* state) {
  return gpukit_cpu::normal_double(*state);
}
template <class Word>
float curand_normal(gpukit_cpu::sobol<Word>* state) {
  return static_cast<float>(gpukit_cpu::normal_double(*state));
}

inline uint4 curand4(gpukit_cpu::philox_stream* state) {
  return {curand(state), curand(state), curand(state), curand(state)};
}
inline float4 curand_uniform4(gpukit_cpu::philox_stream* state) {
  return {curand_uniform(state), curand_uniform(state), curand_uniform(state),
          curand_uniform(state)};
}
inline double2 curand_uniform2_double(gpukit_cpu::philox_stream* state) {
  return {gpukit_cpu::uniform_double(*state), gpukit_cpu::uniform_double(*state)};
}
inline float4 curand_normal4(gpukit_cpu::philox_stream* state) {
  const float2 low = curand_normal2(state);
  const float2 high = curand_normal2(state);
  return {low.x, low.y, high.x, high.y};
}
/// \endcond

#include <gpukit/core/restore_macros.hpp>
