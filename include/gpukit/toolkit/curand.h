/// \file
/// cuRAND's host calls.
#pragma once

#include <gpukit/toolkit/cuda_runtime.h>

/// \cond
// NOLINTBEGIN(readability-enum-initial-value): some values follow on.
// NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): cuRAND's, and C.
// NVIDIA's helper_cuda.h looks for this.
#define CURAND_H_

typedef enum curandStatus {
  CURAND_STATUS_SUCCESS = 0,
  CURAND_STATUS_VERSION_MISMATCH = 100,
  CURAND_STATUS_NOT_INITIALIZED,
  CURAND_STATUS_ALLOCATION_FAILED,
  CURAND_STATUS_TYPE_ERROR,
  CURAND_STATUS_OUT_OF_RANGE,
  CURAND_STATUS_LENGTH_NOT_MULTIPLE,
  CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
  CURAND_STATUS_LAUNCH_FAILURE = 201,
  CURAND_STATUS_PREEXISTING_FAILURE,
  CURAND_STATUS_INITIALIZATION_FAILED,
  CURAND_STATUS_ARCH_MISMATCH,
  CURAND_STATUS_INTERNAL_ERROR = 999
} curandStatus_t;

typedef enum curandRngType {
  CURAND_RNG_PSEUDO_DEFAULT = 100,
  CURAND_RNG_PSEUDO_XORWOW,
  CURAND_RNG_PSEUDO_MRG32K3A = 121,
  CURAND_RNG_PSEUDO_MTGP32 = 141,
  CURAND_RNG_PSEUDO_MT19937,
  CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
  CURAND_RNG_QUASI_DEFAULT = 200,
  CURAND_RNG_QUASI_SOBOL32,
  CURAND_RNG_QUASI_SOBOL64 = 203
} curandRngType_t;

typedef enum curandOrdering {
  CURAND_ORDERING_PSEUDO_BEST = 100,
  CURAND_ORDERING_PSEUDO_DEFAULT,
  CURAND_ORDERING_PSEUDO_SEEDED,
  CURAND_ORDERING_PSEUDO_LEGACY,
  CURAND_ORDERING_PSEUDO_DYNAMIC,
  CURAND_ORDERING_QUASI_DEFAULT = 201
} curandOrdering_t;

typedef enum curandDirectionVectorSet {
  CURAND_DIRECTION_VECTORS_32_JOEKUO6 = 101,
  CURAND_DIRECTION_VECTORS_64_JOEKUO6 = 103
} curandDirectionVectorSet_t;

typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];
typedef struct curandGenerator_st* curandGenerator_t;
// NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size)

#include <gpukit/core/hide_macros.hpp>

GPUKIT_CALL curandStatus_t curandCreateGenerator(curandGenerator_t* result, curandRngType_t type);
GPUKIT_CALL curandStatus_t curandCreateGeneratorHost(curandGenerator_t* result,
                                                     curandRngType_t type);
GPUKIT_CALL curandStatus_t curandDestroyGenerator(curandGenerator_t generator);
GPUKIT_CALL curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream);
GPUKIT_CALL curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                              unsigned long long seed);
GPUKIT_CALL curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator,
                                                    unsigned long long offset);
GPUKIT_CALL curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator,
                                                      curandOrdering_t ordering);
GPUKIT_CALL curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                                   unsigned dimensions);
GPUKIT_CALL curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** result,
                                                       curandDirectionVectorSet_t set);
GPUKIT_CALL curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** result,
                                                       curandDirectionVectorSet_t set);
GPUKIT_CALL curandStatus_t curandGenerateSeeds(curandGenerator_t generator);
GPUKIT_CALL curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* out, size_t count);
GPUKIT_CALL curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* out,
                                                 size_t count);
GPUKIT_CALL curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* out,
                                                       size_t count);
GPUKIT_CALL curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* out,
                                                size_t count, float mean, float deviation);
GPUKIT_CALL curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* out,
                                                      size_t count, double mean, double deviation);
GPUKIT_CALL curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* out,
                                                   size_t count, float mean, float deviation);
GPUKIT_CALL curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* out,
                                                         size_t count, double mean,
                                                         double deviation);
GPUKIT_CALL curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* out,
                                                 size_t count, double mean);

#ifndef GPUKIT_LINKED_RUNTIME
#include <gpukit/toolkit/runtime/random_calls.hpp>  // NOLINT(misc-header-include-cycle)
#endif

#include <gpukit/core/restore_macros.hpp>
// NOLINTEND(readability-enum-initial-value)
/// \endcond
