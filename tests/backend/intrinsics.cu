// CUDA's integer, bit-cast, load and maths intrinsics give the same results on both back ends.
#include "support/checks.hpp"

#include <climits>
#include <limits>
#include <type_traits>

namespace {

__global__ void integer_intrinsics(int* failed_line) {
  KERNEL_CHECK(__popc(0) == 0 && __popc(0xf0f00001U) == 9 && __popcll(~0ULL) == 64);
  KERNEL_CHECK(__ffs(0) == 0 && __ffs(12) == 3 && __ffsll(0) == 0 && __ffsll(1LL << 40) == 41);
  KERNEL_CHECK(__clz(0) == 32 && __clz(1) == 31 && __clz(-1) == 0);
  KERNEL_CHECK(__clzll(0) == 64 && __clzll(1LL << 40) == 23);
  KERNEL_CHECK(__brev(0x12345678U) == 0x1e6a2c48U);
  KERNEL_CHECK(__brevll(0x123456789abcdef0U) == 0x0f7b3d591e6a2c48U);
  KERNEL_CHECK(__mulhi(-2, 1 << 30) == -1 && __umulhi(~0U, ~0U) == 0xfffffffeU);
  KERNEL_CHECK(__mul64hi(-8, 1LL << 62) == -2 && __umul64hi(~0ULL, ~0ULL) == ~0ULL - 1);
  KERNEL_CHECK(__umul24(0xff000003U, 5) == 15 && __mul24(0x00ffffff, 5) == -5);
  KERNEL_CHECK(__funnelshift_l(0xaabbccddU, 0x11223344U, 40) == 0x223344aaU);
  KERNEL_CHECK(__funnelshift_r(0xaabbccddU, 0x11223344U, 8) == 0x44aabbccU);
  KERNEL_CHECK(__byte_perm(0x33221100U, 0x77665544U, 0x0572) == 0x00557722U);
}

__global__ void bit_casts(int* failed_line) {
  KERNEL_CHECK(__float_as_int(1) == 0x3f800000 && __int_as_float(0x3f800000) == 1);
  KERNEL_CHECK(__float_as_uint(-2) == 0xc0000000U && __uint_as_float(0xc0000000U) == -2);
  KERNEL_CHECK(__double_as_longlong(1) == 0x3ff0000000000000);
  KERNEL_CHECK(__longlong_as_double(0x4000000000000000) == 2);
  const double x = __hiloint2double(-0x40100000, -1);
  KERNEL_CHECK(x == -0x1.00000ffffffffp0);
  KERNEL_CHECK(__double2hiint(x) == -0x40100000 && __double2loint(x) == -1);
}

__global__ void cached_loads_and_stores(const int* __restrict__ from, int* __restrict__ to) {
  __stcg(&to[0], __ldg(&from[3]));
  __stcs(&to[1], __ldca(&from[2]));
  __stwb(&to[2], __ldcg(&from[1]));
  __stwt(&to[3], __ldcs(&from[0]));
}

__global__ void read_clock(int* failed_line) {
  const long long start = clock64();
  for (int tries = 0; tries < 1'000'000 && clock64() == start; ++tries) __nanosleep(10);
  KERNEL_CHECK(clock64() > start);
}

template <class Signed, class Unsigned>
__device__ void check_integer_extremes(int* failed_line) {
  KERNEL_CHECK(min(Signed{-1}, Signed{1}) == -1 && max(Signed{-1}, Signed{1}) == 1);
  KERNEL_CHECK(min(Unsigned{2}, Unsigned{3}) == 2 && max(Unsigned{2}, Unsigned{3}) == 3);
  KERNEL_CHECK(min(Signed{-1}, Unsigned{1}) == 1 && min(Unsigned{1}, Signed{-1}) == 1);
  KERNEL_CHECK(max(Signed{-1}, Unsigned{1}) == ~Unsigned{0});
  KERNEL_CHECK(max(Unsigned{1}, Signed{-1}) == ~Unsigned{0});
}

__global__ void extremes(int* failed_line, float nan) {
  check_integer_extremes<int, unsigned>(failed_line);
  check_integer_extremes<long, unsigned long>(failed_line);
  check_integer_extremes<long long, unsigned long long>(failed_line);
  KERNEL_CHECK(min(1.5F, 2.5F) == 1.5F && max(1.5F, 2.5F) == 2.5F);
  KERNEL_CHECK(min(1.5, 2.5) == 1.5 && max(1.5, 2.5) == 2.5);
  KERNEL_CHECK(min(1.0F, 0.1) == 0.1 && min(0.1, 1.0F) == 0.1);
  KERNEL_CHECK(max(0.0F, 0.1) == 0.1 && max(0.1, 0.0F) == 0.1);
  KERNEL_CHECK(min(nan, 1.0F) == 1 && max(1.0F, nan) == 1);
  KERNEL_CHECK(abs(-1.5F) == 1.5F && abs(-2.5) == 2.5 && abs(-3) == 3);
}

// The special values are parameters, so that the hardware converts them and not the compiler.
__global__ void conversions(int* failed_line, float huge, float nan, double wide_nan) {
  KERNEL_CHECK(__float2int_rn(2.5F) == 2 && __float2int_rn(3.5F) == 4);
  KERNEL_CHECK(__float2int_rz(-2.7F) == -2 && __float2int_ru(2.1F) == 3);
  KERNEL_CHECK(__float2int_rd(-2.1F) == -3);
  KERNEL_CHECK(__float2uint_rn(2.5F) == 2 && __float2uint_rz(2.7F) == 2);
  KERNEL_CHECK(__float2uint_ru(2.1F) == 3 && __float2uint_rd(2.7F) == 2);
  KERNEL_CHECK(__double2int_rn(-2.5) == -2 && __double2int_rz(-2.7) == -2);
  KERNEL_CHECK(__double2int_ru(-2.7) == -2 && __double2int_rd(-2.1) == -3);
  KERNEL_CHECK(__float2int_rz(huge) == INT_MAX && __float2int_rz(-huge) == INT_MIN);
  KERNEL_CHECK(__float2uint_rz(huge) == UINT_MAX && __float2uint_rz(-huge) == 0);
  KERNEL_CHECK(__float2int_rn(nan) == 0 && __float2uint_rn(nan) == 0);
  KERNEL_CHECK(__double2int_rn(wide_nan) == INT_MIN);
  KERNEL_CHECK(__int2float_rn(-16777217) == -16777216.0F && __uint2float_rn(~0U) == 0x1p32F);
}

__global__ void rounded_arithmetic(int* failed_line, float x, double y) {
  KERNEL_CHECK(__fadd_rn(1, 2) == 3 && __fsub_rn(1, 2) == -1 && __fdiv_rn(1, 4) == 0.25F);
  KERNEL_CHECK(__dadd_rn(1, 2) == 3 && __dsub_rn(1, 2) == -1 && __ddiv_rn(1, 4) == 0.25);
  // The squares lose their last term to rounding, unless they are fused.
  KERNEL_CHECK(__fmul_rn(x, x) - 1 == 0x1p-12F && __fmaf_rn(x, x, -1) == 0x1p-12F + 0x1p-26F);
  KERNEL_CHECK(__dmul_rn(y, y) - 1 == 0x1p-29 && __fma_rn(y, y, -1) == 0x1p-29 + 0x1p-60);
  KERNEL_CHECK(__fsqrt_rn(9) == 3 && __frcp_rn(4) == 0.25F && __frsqrt_rn(4) == 0.5F);
  KERNEL_CHECK(__saturatef(-1) == 0 && __saturatef(0.25F) == 0.25F && __saturatef(2) == 1);
}

__device__ bool near(double actual, double expected) { return fabs(actual - expected) < 1e-4; }

__global__ void fast_forms(int* failed_line, float half) {
  KERNEL_CHECK(near(__expf(half), 1.648721) && near(__exp10f(half), 3.162278));
  KERNEL_CHECK(near(__logf(half), -0.693147) && near(__log2f(half), -1));
  KERNEL_CHECK(near(__log10f(half), -0.301030) && near(__powf(half, 3), 0.125));
  KERNEL_CHECK(near(__sinf(half), 0.479426) && near(__cosf(half), 0.877583));
  KERNEL_CHECK(near(__tanf(half), 0.546302) && near(__fdividef(3, half), 6));
  KERNEL_CHECK(near(rsqrtf(half), 1.414214) && near(rsqrt(half), 1.414214) &&
               near(rsqrt(4.0), 0.5));
  static_assert(std::is_same_v<decltype(rsqrt(half)), float>);
  float sine = 0;
  float cosine = 0;
  __sincosf(half, &sine, &cosine);
  KERNEL_CHECK(near(sine, 0.479426) && near(cosine, 0.877583));
}

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

}  // namespace

TEST_CASE("integer intrinsics") { CHECK(test::failed_line(integer_intrinsics, {}) == 0); }

TEST_CASE("bit casts") { CHECK(test::failed_line(bit_casts, {}) == 0); }

TEST_CASE("loads and stores with cache hints") {
  const std::vector<int> from{1, 2, 3, 4};
  std::vector<int> to(4);
  gk::launch(cached_loads_and_stores, gk::launch_config{}, from, to);
  CHECK_ELEMENTS(to, {4, 3, 2, 1});
}

TEST_CASE("clock64 advances") { CHECK(test::failed_line(read_clock, {}) == 0); }

TEST_CASE("global min, max and abs") { CHECK(test::failed_line(extremes, {}, not_a_number) == 0); }

TEST_CASE("conversions round as named, and saturate") {
  CHECK(test::failed_line(conversions, {}, 1e20F, not_a_number, not_a_number) == 0);
}

TEST_CASE("rounded arithmetic is fused only where it says so") {
  CHECK(test::failed_line(rounded_arithmetic, {}, 1 + 0x1p-13F, 1 + 0x1p-30) == 0);
}

TEST_CASE("fast maths forms") { CHECK(test::failed_line(fast_forms, {}, 0.5F) == 0); }
