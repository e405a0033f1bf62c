// The CUDA names for device code that the CPU back end defines. Under nvcc they are CUDA's own.
#pragma once

#include "../expect.hpp"

namespace released {

struct __align__(16) aligned_count {
  int value;
};
static_assert(alignof(aligned_count) == 16);

static __device__ unsigned unsigned_cell;
static __device__ int int_cell;
static __device__ unsigned short short_cell;
static __device__ long long long_cell;
static __device__ unsigned long long unsigned_long_cell;
static __device__ float float_cell;
static __device__ double double_cell;
static __managed__ int managed_cell;

__host__ __device__ __forceinline__ int doubled(int x) { return 2 * x; }

static __global__ void __launch_bounds__(32) cuda_keywords(const __grid_constant__ int value) {
  if (value < 0) __trap();
  managed_cell = doubled(value);
}

static __global__ void cuda_threads(int* failed_line) {
  const unsigned all = 0xffffffff, lane = threadIdx.x;
  __shared__ unsigned lanes[32];
  lanes[lane] = lane;
  __syncthreads();
  __syncwarp();
  __threadfence();
  __threadfence_block();
  __threadfence_system();
  __nanosleep(1);
  int same = 0;
  EXPECT_IN_KERNEL(lanes[31 - lane] == 31 - lane && blockIdx.x < 2);
  EXPECT_IN_KERNEL(blockDim.x == warpSize && gridDim.x == 2);
  EXPECT_IN_KERNEL(__syncthreads_count(lane < 3 ? 1 : 0) == 3);
  EXPECT_IN_KERNEL(__syncthreads_and(lane < 3 ? 1 : 0) == 0 &&
                   __syncthreads_or(lane < 3 ? 1 : 0) != 0);
  EXPECT_IN_KERNEL(__shfl_sync(all, lane, 5) == 5 && __shfl_xor_sync(all, lane, 1) == (lane ^ 1));
  EXPECT_IN_KERNEL(__shfl_up_sync(all, lane, 1) == max(lane, 1U) - 1);
  EXPECT_IN_KERNEL(__shfl_down_sync(all, lane, 1, 32) == min(lane + 1, 31U));
  EXPECT_IN_KERNEL(__ballot_sync(all, lane < 3 ? 1 : 0) == 7 &&
                   __any_sync(all, lane < 3 ? 1 : 0) != 0);
  EXPECT_IN_KERNEL(__all_sync(all, lane < 3 ? 1 : 0) == 0 &&
                   __uni_sync(all, lane < 3 ? 1 : 0) == 0);
  EXPECT_IN_KERNEL(__match_any_sync(all, lane) == 1U << lane);
  EXPECT_IN_KERNEL(__match_all_sync(all, 1, &same) == all && same != 0);
  EXPECT_IN_KERNEL((__activemask() >> lane & 1) == 1 && clock64() >= 0);
}

static __global__ void cuda_atomics(int* failed_line) {
  unsigned* const cell = &unsigned_cell;
  *cell = 1;
  EXPECT_IN_KERNEL(atomicAdd(cell, 5U) == 1 && atomicSub(cell, 2U) == 6);
  EXPECT_IN_KERNEL(atomicExch(cell, 7U) == 4 && atomicCAS(cell, 7U, 9U) == 7);
  EXPECT_IN_KERNEL(atomicMin(cell, 3U) == 9 && atomicMax(cell, 6U) == 3);
  EXPECT_IN_KERNEL(atomicAnd(cell, 3U) == 6 && atomicOr(cell, 4U) == 2);
  EXPECT_IN_KERNEL(atomicXor(cell, 3U) == 6 && atomicInc(cell, 9U) == 5);
  EXPECT_IN_KERNEL(atomicDec(cell, 9U) == 6 && *cell == 5);
  *cell = 1;
  EXPECT_IN_KERNEL(atomicAdd_block(cell, 5U) == 1 && atomicSub_block(cell, 2U) == 6);
  EXPECT_IN_KERNEL(atomicExch_block(cell, 7U) == 4 && atomicCAS_block(cell, 7U, 9U) == 7);
  EXPECT_IN_KERNEL(atomicMin_block(cell, 3U) == 9 && atomicMax_block(cell, 6U) == 3);
  EXPECT_IN_KERNEL(atomicAnd_block(cell, 3U) == 6 && atomicOr_block(cell, 4U) == 2);
  EXPECT_IN_KERNEL(atomicXor_block(cell, 3U) == 6 && atomicInc_block(cell, 9U) == 5);
  EXPECT_IN_KERNEL(atomicDec_block(cell, 9U) == 6 && *cell == 5);
  *cell = 1;
  EXPECT_IN_KERNEL(atomicAdd_system(cell, 5U) == 1 && atomicSub_system(cell, 2U) == 6);
  EXPECT_IN_KERNEL(atomicExch_system(cell, 7U) == 4 && atomicCAS_system(cell, 7U, 9U) == 7);
  EXPECT_IN_KERNEL(atomicMin_system(cell, 3U) == 9 && atomicMax_system(cell, 6U) == 3);
  EXPECT_IN_KERNEL(atomicAnd_system(cell, 3U) == 6 && atomicOr_system(cell, 4U) == 2);
  EXPECT_IN_KERNEL(atomicXor_system(cell, 3U) == 6 && atomicInc_system(cell, 9U) == 5);
  EXPECT_IN_KERNEL(atomicDec_system(cell, 9U) == 6 && *cell == 5);
  EXPECT_IN_KERNEL(atomicSub(&int_cell, 1) == 0 && int_cell == -1);
  EXPECT_IN_KERNEL(atomicCAS(&short_cell, short_cell, static_cast<unsigned short>(1)) == 0);
  EXPECT_IN_KERNEL(atomicMin(&long_cell, -1LL) == 0 && atomicAdd(&unsigned_long_cell, 1ULL) == 0);
  EXPECT_IN_KERNEL(atomicAdd(&float_cell, 1.0F) == 0 && atomicExch(&float_cell, 2.0F) == 1);
  EXPECT_IN_KERNEL(atomicAdd(&double_cell, 1.0) == 0 && double_cell == 1);
}

static __global__ void cuda_integers(int* failed_line) {
  EXPECT_IN_KERNEL(__popc(7) == 3 && __popcll(7) == 3 && __ffs(4) == 3 && __ffsll(4) == 3);
  EXPECT_IN_KERNEL(__clz(1) == 31 && __clzll(1) == 63);
  EXPECT_IN_KERNEL(__brev(1) == 1U << 31 && __brevll(1) == 1ULL << 63);
  EXPECT_IN_KERNEL(__mulhi(1 << 30, 8) == 2 && __umulhi(1U << 30, 8U) == 2);
  EXPECT_IN_KERNEL(__mul64hi(1LL << 62, 8LL) == 2 && __umul64hi(1ULL << 62, 8ULL) == 2);
  EXPECT_IN_KERNEL(__mul24(2, 3) == 6 && __umul24(2, 3) == 6);
  EXPECT_IN_KERNEL(__funnelshift_l(0, 1, 1) == 2 && __funnelshift_r(2, 0, 1) == 1);
  EXPECT_IN_KERNEL(__byte_perm(0x11223344, 0, 0x0123) == 0x44332211);
}

static __global__ void cuda_loads_and_casts(int* failed_line) {
  __stcg(&int_cell, 1);
  __stcs(&unsigned_cell, 2U);
  __stwb(&float_cell, 3.0F);
  __stwt(&double_cell, 4.0);
  __threadfence();
  EXPECT_IN_KERNEL(__ldcg(&int_cell) == 1 && __ldca(&unsigned_cell) == 2);
  EXPECT_IN_KERNEL(__ldcs(&float_cell) == 3 && double_cell == 4 && __ldg(&long_cell) == -1);
  EXPECT_IN_KERNEL(__float_as_int(2) == 0x40000000 && __float_as_uint(2) == 0x40000000);
  EXPECT_IN_KERNEL(__int_as_float(0x40000000) == 2 && __uint_as_float(0x40000000) == 2);
  EXPECT_IN_KERNEL(__double_as_longlong(2) == 1LL << 62 && __longlong_as_double(1LL << 62) == 2);
  EXPECT_IN_KERNEL(__double2hiint(2) == 0x40000000 && __double2loint(2) == 0);
  EXPECT_IN_KERNEL(__hiloint2double(0x40000000, 0) == 2);
  EXPECT_IN_KERNEL(__int2float_rn(2) == 2 && __uint2float_rn(2) == 2);
  EXPECT_IN_KERNEL(__float2int_rn(1.75F) == 2 && __float2int_rz(1.75F) == 1);
  EXPECT_IN_KERNEL(__float2int_ru(1.75F) == 2 && __float2int_rd(1.75F) == 1);
  EXPECT_IN_KERNEL(__float2uint_rn(1.75F) == 2 && __float2uint_rz(1.75F) == 1);
  EXPECT_IN_KERNEL(__float2uint_ru(1.75F) == 2 && __float2uint_rd(1.75F) == 1);
  EXPECT_IN_KERNEL(__double2int_rn(1.75) == 2 && __double2int_rz(1.75) == 1);
  EXPECT_IN_KERNEL(__double2int_ru(1.75) == 2 && __double2int_rd(1.75) == 1);
}

static __global__ void cuda_maths(int* failed_line) {
  EXPECT_IN_KERNEL(min(1, 2) == 1 && max(1L, 2L) == 2 && min(1ULL, 2ULL) == 1);
  EXPECT_IN_KERNEL(min(1.0F, 2.0F) == 1 && max(1.0, 2.0) == 2 && max(1.0F, 2.0) == 2);
  EXPECT_IN_KERNEL(__fadd_rn(6, 2) == 8 && __fsub_rn(6, 2) == 4 && __fmul_rn(6, 2) == 12);
  EXPECT_IN_KERNEL(__dadd_rn(6, 2) == 8 && __dsub_rn(6, 2) == 4 && __dmul_rn(6, 2) == 12);
  EXPECT_IN_KERNEL(__fdiv_rn(6, 2) == 3 && __ddiv_rn(6, 2) == 3 && near(__fdividef(6, 2), 3));
  EXPECT_IN_KERNEL(__fmaf_rn(2, 3, 4) == 10 && __fma_rn(2, 3, 4) == 10 && __saturatef(2) == 1);
  EXPECT_IN_KERNEL(__fsqrt_rn(4) == 2 && __frcp_rn(4) == 0.25F && __frsqrt_rn(4) == 0.5F);
  EXPECT_IN_KERNEL(near(rsqrt(4.0), 0.5) && near(rsqrt(4.0F), 0.5) && near(rsqrtf(4), 0.5));
  EXPECT_IN_KERNEL(near(__expf(1), 2.718282) && near(__exp10f(2), 100) && near(__powf(2, 3), 8));
  EXPECT_IN_KERNEL(near(__logf(2), 0.693147) && near(__log2f(8), 3) && near(__log10f(100), 2));
  EXPECT_IN_KERNEL(near(__sinf(1), 0.841471) && near(__cosf(1), 0.540302));
  EXPECT_IN_KERNEL(near(__tanf(1), 1.557408) && near(sqrtf(9), 3));
  float sine = 0, cosine = 0;
  __sincosf(1, &sine, &cosine);
  EXPECT_IN_KERNEL(near(sine, 0.841471) && near(cosine, 0.540302));
}

#define EXPECT_VECTOR_TYPES(name, T)                                                          \
  static_assert(std::same_as<decltype(name##1 ::x), T> && sizeof(name##2) == 2 * sizeof(T) && \
                sizeof(name##3) == 3 * sizeof(T));                                            \
  expect(make_##name##1(1).x == 1 && make_##name##2(1, 2).y == 2 && make_##name##3(1, 2, 3).z == 3)

#define EXPECT_FOUR(name) expect(name##4 {make_##name##4(1, 2, 3, 4)}.w == 4)

inline void use_vector_types() {
  EXPECT_VECTOR_TYPES(char, signed char);
  EXPECT_VECTOR_TYPES(uchar, unsigned char);
  EXPECT_VECTOR_TYPES(short, short);
  EXPECT_VECTOR_TYPES(ushort, unsigned short);
  EXPECT_VECTOR_TYPES(int, int);
  EXPECT_VECTOR_TYPES(uint, unsigned);
  EXPECT_VECTOR_TYPES(long, long);
  EXPECT_VECTOR_TYPES(ulong, unsigned long);
  EXPECT_VECTOR_TYPES(longlong, long long);
  EXPECT_VECTOR_TYPES(ulonglong, unsigned long long);
  EXPECT_VECTOR_TYPES(float, float);
  EXPECT_VECTOR_TYPES(double, double);
  EXPECT_FOUR(char);
  EXPECT_FOUR(uchar);
  EXPECT_FOUR(short);
  EXPECT_FOUR(ushort);
  EXPECT_FOUR(int);
  EXPECT_FOUR(uint);
  EXPECT_FOUR(float);
#if !GPUKIT_CUDA  // CUDA 13 deprecates these.
  EXPECT_FOUR(long);
  EXPECT_FOUR(ulong);
  EXPECT_FOUR(longlong);
  EXPECT_FOUR(ulonglong);
  EXPECT_FOUR(double);
#endif
  const uint3 size = dim3(2, 3);
  expect(dim3(size).y == 3 && size.z == 1);
}

inline void use_cuda_device_code() {
  use_vector_types();
  gk::launch(cuda_keywords, {1, 1}, 21);
  expect(managed_cell == 42);
  expect_kernel(cuda_threads, {.blocks = 2, .threads = 32});
  expect_kernel(cuda_atomics, {});
  expect_kernel(cuda_integers, {});
  expect_kernel(cuda_loads_and_casts, {});
  expect_kernel(cuda_maths, {});
}

}  // namespace released
