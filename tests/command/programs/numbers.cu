// Device maths, the 16-bit types and cuRAND.

#ifdef GPUKIT_COMMAND
#define T 3  // A program's macros must not reach into the headers.
#endif
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <curand.h>
#include <curand_kernel.h>
#include <math_constants.h>

#undef T

#include "expect.h"

// Each case is a value and what it should be.
#define CASE(found, wanted) (*out++ = (double)(found), *out++ = (double)(wanted), *out++ = __LINE__)

__global__ void exact(double* out) {
  CASE(umin(3U, 4U) + llmax(-1, -2), 2);
  CASE(__dp4a(0x01ff0203, 0x04050607, 1), 33);
  CASE(__dp2a_hi(0x00020003U, 0x04050000U, 0U), 23);
  CASE(__sad(-2, 5, 1) + __usad(9, 2, 0) + __rhadd(2, 3), 18);
  CASE(sinpif(1) + cospi(0.5) + sinpi(-0.5) + cospif(3), -2);
  CASE(__fadd_ru(1, 1e-9F) - __fadd_rd(1, 1e-9F), 1.0 / (1 << 23));
  CASE(__ddiv_ru(1, 3) > __ddiv_rz(1, 3), true);
  CASE(__float2ll_rd(-1.5F) + __double2uint_rn(2.5), 0);
  CASE(__int2float_rz(16777219), 16777218);
  CASE(isinf(CUDART_INF_F), true);
  CASE(cuCimagf(cuCmulf(make_cuComplex(1, 2), make_cuComplex(3, 4))), 10);
  const half2 both = __hfma2(__floats2half2_rn(1, 2), __float2half2_rn(3),
                             make_half2(__float2half(4), __int2half_rn(2049)));
  CASE(__low2float(both) + __high2float(both), 2061);
  CASE(__half2float(__float2half(2048) + __float2half(1)), 2048);
  CASE(__half2float(__float2half_ru(2048.5F)) + __half2float(__float2half_rz(-1e9F)), -63454);
  CASE(__half_as_ushort(hsqrt(__float2half(4))), 0x4000);
  CASE(__bfloat162float(__hmul(__float2bfloat16(257), __float2bfloat16(3))), 768);
  CASE(__half2int_rd(__float2half(-0.5F)) + __hlt(__float2half(1), __float2half(2)), 0);
}

__global__ void inexact(double* out) {
  CASE(erfinvf(0.3F), 0.272462714726754);
  CASE(erfinv(-0.999), -2.32675376551352);
  CASE(erfcinv(1e-300), 26.2094699605161);
  CASE(erfcx(30.0), 0.0187958888614167);
  CASE(normcdf(1.0) + normcdfinvf(0.975F), 2.80130873060860);
  CASE(rcbrtf(27) + rhypot(3.0, 4.0) + norm3df(1, 2, 2), 3.53333333333333);
  CASE(cuCreal(cuCdiv(make_cuDoubleComplex(1, 2), make_cuDoubleComplex(3, 4))), 0.44);
}

template <class State>
__global__ void draw(double* out) {
  State state;
  curand_init(1234567890123ULL, 77, 5, &state);
  out[0] = curand(&state);
  out[1] = curand_uniform(&state);
  out[2] = curand_uniform_double(&state);
  out[3] = curand_normal(&state);
  out[4] = curand_normal(&state);
  skipahead(1000003ULL, &state);
  out[5] = curand(&state);
  double total = 0;
  for (int i = 0; i < 20000; ++i) total += curand_poisson(&state, 7.5);
  out[6] = total / 20000;
}

__global__ void add_halves(half* total) {
  atomicAdd(total, __shfl_xor_sync(~0U, __int2half_rn((int)threadIdx.x), 1));
}

void check_cases(void (*kernel)(double*), double tolerance) {
  double* const out = cells<double>(100);
  kernel<<<1, 1>>>(out);
  FINISH();
  EXPECT(out[2] != 0, true);
  for (const double* row = out; row[2] != 0; row += 3)
    expect_near(row[0], row[1], tolerance, "the case", (int)row[2]);
}

// The wanted numbers are cuRAND's own.
void check_draws(void (*kernel)(double*), const double (&wanted)[6]) {
  double* const out = cells<double>(7);
  kernel<<<1, 1>>>(out);
  FINISH();
  for (int i = 0; i < 6; ++i) EXPECT_NEAR(out[i], wanted[i], i % 5 == 0 ? 0 : 1e-5);
  EXPECT_NEAR(out[6], 7.5, 0.02);
}

void host_generator() {
  float* const out = cells<float>(10000);
  curandGenerator_t generator;
  OK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
  OK(curandSetPseudoRandomGeneratorSeed(generator, 42));
  OK(curandGenerateUniform(generator, out, 5000));
  OK(curandGenerateUniform(generator, out + 5000, 5000));
  FINISH();
  EXPECT_NEAR(out[1], 0.16014557, 1e-6);
  EXPECT_NEAR(out[9999], 0.091715969, 1e-6);
  EXPECT(curandGenerateNormal(generator, out, 3, 0, 1), CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  OK(curandGenerateNormal(generator, out, 10000, 5, 2));
  FINISH();
  double squares = 0;
  for (int i = 0; i < 10000; ++i) squares += (out[i] - 5) * (out[i] - 5);
  EXPECT_NEAR(squares / 10000, 4, 0.05);
  OK(curandDestroyGenerator(generator));
}

// In every dimension, the first 64 points fall one in each 64th.
void quasirandom() {
  const int dimensions = 50;
  float* const out = cells<float>(64 * dimensions);
  curandGenerator_t generator;
  OK(curandCreateGenerator(&generator, CURAND_RNG_QUASI_SOBOL32));
  OK(curandSetQuasiRandomGeneratorDimensions(generator, dimensions));
  OK(curandGenerateUniform(generator, out, 64 * dimensions));
  FINISH();
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    unsigned long long taken = 0;
    for (int i = 0; i < 64; ++i) taken |= 1ULL << (int)(64 * out[64 * dimension + i]);
    EXPECT(~taken, 0);
  }
  EXPECT(out[5] + 10 * out[64 + 5], 9.625);
}

int main() {
  quasirandom();
  check_cases(exact, 0);
  check_cases(inexact, 1e-6);
  check_draws(draw<curandState>,
              {1848486135, 0.51175648, 0.7665263, -0.11688786, -1.4120315, 3536357049});
  check_draws(draw<curandStatePhilox4_32_10_t>,
              {2705505170, 0.51508015, 0.20432215, 0.47491449, 0.69806832, 4289970649});
  host_generator();
  half* const total = cells<half>(2);
  add_halves<<<1, 32>>>(total);
  FINISH();
  EXPECT(__half2float(*total), 496);
  return failures();
}
