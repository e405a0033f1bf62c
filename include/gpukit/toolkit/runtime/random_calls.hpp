/// \file
/// Defines what curand.h declares. Every pseudorandom generator is XORWOW in cuRAND's default
/// order, in which 4,096 subsequences take turns.
#pragma once

#include <gpukit/toolkit/curand.h>  // NOLINT(misc-header-include-cycle): either may come first
#include <gpukit/backend/cpu/runtime_copy.hpp>
#include <gpukit/toolkit/detail/distributions.hpp>
#include <gpukit/toolkit/runtime/engines.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

/// \cond
struct curandGenerator_st {  // NOLINT(readability-identifier-naming): it is cuRAND's.
  static constexpr std::size_t lanes = 4096;
  gpukit_cpu::side output_side = gpukit_cpu::side::device;
  unsigned dimensions = 0;  ///< 0 unless it is quasirandom.
  cudaStream_t stream = nullptr;
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
  std::vector<gpukit_cpu::xorwow> engines;  ///< Empty until the first numbers are wanted.
  std::size_t turn = 0;

  gpukit_cpu::xorwow& next_engine() {
    if (engines.empty()) {
      turn = offset % lanes;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        engines.emplace_back().start(seed);
        engines.back().skip(lane, offset / lanes + (lane < turn ? 1 : 0));
      }
    }
    return engines[turn++ % lanes];
  }
};

namespace gpukit_cpu {

inline curandStatus_t make_generator(curandGenerator_t* result, curandRngType_t type,
                                     side output_side) {
  if (type < CURAND_RNG_PSEUDO_DEFAULT || type > CURAND_RNG_QUASI_SOBOL64)
    return CURAND_STATUS_TYPE_ERROR;
  if (result == nullptr) return CURAND_STATUS_INITIALIZATION_FAILED;
  *result = new curandGenerator_st;
  (*result)->output_side = output_side;
  (*result)->dimensions = type >= CURAND_RNG_QUASI_DEFAULT ? 1 : 0;
  return CURAND_STATUS_SUCCESS;
}

/// Changes a setting, after which the numbers start again.
template <class Change>
curandStatus_t restart(curandGenerator_t generator, const Change& change) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  change(*generator);
  generator->engines.clear();
  return CURAND_STATUS_SUCCESS;
}

/// `draw(engine)` gives one `T`, or from a pseudorandom engine perhaps a pair of them. Quasirandom
/// numbers come one dimension after another.
template <class T, class Draw>
curandStatus_t generate(curandGenerator_t generator, T* out, std::size_t count, const Draw& draw) {
  if (generator == nullptr) return CURAND_STATUS_NOT_INITIALIZED;
  constexpr std::size_t each = std::is_same_v<decltype(draw(generator->next_engine())), T> ? 1 : 2;
  const std::size_t dimensions = generator->dimensions;
  if (count % (dimensions != 0 ? dimensions : each) != 0) return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
  if (device_status() != cudaSuccess) return CURAND_STATUS_PREEXISTING_FAILURE;
  if (count != 0 && !holds(out, count * sizeof(T), generator->output_side))
    return CURAND_STATUS_LAUNCH_FAILURE;
  backend::submit(generator->stream, {}, [=](gpukit::source_location) {
    for (std::size_t i = 0; dimensions == 0 && i < count; i += each) {
      const auto drawn = draw(generator->next_engine());
      std::memcpy(out + i, &drawn, sizeof drawn);
    }
    if (dimensions == 0) return;
    for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
      sobol<unsigned long long> engine{};
      std::copy_n(sobol_directions() + 64 * dimension, 64, engine.directions);
      engine.skip(0, generator->offset);
      std::generate_n(out + dimension * (count / dimensions), count / dimensions,
                      [&] { return draw(engine); });
    }
    generator->offset += count / dimensions;
  });
  return CURAND_STATUS_SUCCESS;
}

template <class Real, class Pair>
curandStatus_t generate_normal(curandGenerator_t generator, Real* out, std::size_t count, Real mean,
                               Real deviation, Pair (*draw)(xorwow&), bool is_logarithm) {
  const auto scaled = [=](Real standard) {
    return is_logarithm ? std::exp(mean + deviation * standard) : mean + deviation * standard;
  };
  return generate(generator, out, count, [=]<class Engine>(Engine& engine) {
    if constexpr (std::is_same_v<Engine, xorwow>) {
      const Pair standard = draw(engine);
      return Pair{scaled(standard.x), scaled(standard.y)};
    } else {
      return scaled(static_cast<Real>(normal_double(engine)));
    }
  });
}

}  // namespace gpukit_cpu

GPUKIT_RUNTIME curandStatus_t curandCreateGenerator(curandGenerator_t* result,
                                                    curandRngType_t type) {
  return gpukit_cpu::make_generator(result, type, gpukit_cpu::side::device);
}

GPUKIT_RUNTIME curandStatus_t curandCreateGeneratorHost(curandGenerator_t* result,
                                                        curandRngType_t type) {
  return gpukit_cpu::make_generator(result, type, gpukit_cpu::side::host);
}

GPUKIT_RUNTIME curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  const curandStatus_t status = curandGenerateSeeds(generator);
  delete generator;
  return status;
}

GPUKIT_RUNTIME curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return generator != nullptr ? CURAND_STATUS_SUCCESS : CURAND_STATUS_NOT_INITIALIZED;
}

GPUKIT_RUNTIME curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  if (generator != nullptr) generator->stream = stream;
  return curandGenerateSeeds(generator);
}

GPUKIT_RUNTIME curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                                 unsigned long long seed) {
  return gpukit_cpu::restart(generator, [seed](curandGenerator_st& own) { own.seed = seed; });
}

GPUKIT_RUNTIME curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator,
                                                       unsigned long long offset) {
  return gpukit_cpu::restart(generator, [offset](curandGenerator_st& own) { own.offset = offset; });
}

GPUKIT_RUNTIME curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator,
                                                         curandOrdering_t /*ordering*/) {
  return gpukit_cpu::restart(generator, [](curandGenerator_st& /*own*/) {});
}

GPUKIT_RUNTIME curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                                      unsigned dimensions) {
  if (generator != nullptr && generator->dimensions == 0) return CURAND_STATUS_TYPE_ERROR;
  if (dimensions == 0 || dimensions > gpukit_cpu::sobol_dimensions)
    return CURAND_STATUS_OUT_OF_RANGE;
  return gpukit_cpu::restart(
      generator, [dimensions](curandGenerator_st& own) { own.dimensions = dimensions; });
}

GPUKIT_RUNTIME curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** result,
                                                          curandDirectionVectorSet_t set) {
  if (set != CURAND_DIRECTION_VECTORS_64_JOEKUO6) return CURAND_STATUS_OUT_OF_RANGE;
  *result = reinterpret_cast<curandDirectionVectors64_t*>(
      const_cast<unsigned long long*>(gpukit_cpu::sobol_directions()));
  return CURAND_STATUS_SUCCESS;
}

GPUKIT_RUNTIME curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** result,
                                                          curandDirectionVectorSet_t set) {
  if (set != CURAND_DIRECTION_VECTORS_32_JOEKUO6) return CURAND_STATUS_OUT_OF_RANGE;
  static std::vector<unsigned> halves = [] {
    std::vector<unsigned> made(std::size_t{32} * gpukit_cpu::sobol_dimensions);
    for (std::size_t i = 0; i < made.size(); ++i)
      made[i] = static_cast<unsigned>(gpukit_cpu::sobol_directions()[i / 32 * 64 + i % 32] >> 32);
    return made;
  }();
  *result = reinterpret_cast<curandDirectionVectors32_t*>(halves.data());
  return CURAND_STATUS_SUCCESS;
}

GPUKIT_RUNTIME curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* out,
                                             std::size_t count) {
  return gpukit_cpu::generate(generator, out, count, [](auto& engine) {
    return static_cast<unsigned>(engine() >> (8 * sizeof engine() - 32));
  });
}

GPUKIT_RUNTIME curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out,
                                                    std::size_t count) {
  return gpukit_cpu::generate(generator, out, count,
                              [](auto& engine) { return gpukit_cpu::uniform_float(engine); });
}

GPUKIT_RUNTIME curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* out,
                                                          std::size_t count) {
  return gpukit_cpu::generate(generator, out, count,
                              [](auto& engine) { return gpukit_cpu::uniform_double(engine); });
}

GPUKIT_RUNTIME curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* out,
                                                   std::size_t count, float mean, float deviation) {
  return gpukit_cpu::generate_normal(generator, out, count, mean, deviation,
                                     gpukit_cpu::normal_floats<gpukit_cpu::xorwow>, false);
}

GPUKIT_RUNTIME curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* out,
                                                         std::size_t count, double mean,
                                                         double deviation) {
  return gpukit_cpu::generate_normal(generator, out, count, mean, deviation,
                                     gpukit_cpu::normal_doubles<gpukit_cpu::xorwow>, false);
}

GPUKIT_RUNTIME curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* out,
                                                      std::size_t count, float mean,
                                                      float deviation) {
  return gpukit_cpu::generate_normal(generator, out, count, mean, deviation,
                                     gpukit_cpu::normal_floats<gpukit_cpu::xorwow>, true);
}

GPUKIT_RUNTIME curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator,
                                                            double* out, std::size_t count,
                                                            double mean, double deviation) {
  return gpukit_cpu::generate_normal(generator, out, count, mean, deviation,
                                     gpukit_cpu::normal_doubles<gpukit_cpu::xorwow>, true);
}

GPUKIT_RUNTIME curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* out,
                                                    std::size_t count, double mean) {
  if (std::isnan(mean) || mean <= 0 || mean > 400'000) return CURAND_STATUS_OUT_OF_RANGE;
  return gpukit_cpu::generate(generator, out, count,
                              [mean](auto& engine) { return gpukit_cpu::poisson(engine, mean); });
}
/// \endcond
