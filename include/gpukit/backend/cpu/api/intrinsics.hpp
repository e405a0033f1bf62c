/// \file
/// CUDA's integer, bit-cast and load intrinsics.
#pragma once

#include <gpukit/backend/cpu/api/services.hpp>

#include <cstdint>
#include <type_traits>

/// \cond
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define GPUKIT_LOAD(name)    \
  template <class T>         \
  T name(const T* address) { \
    return *address;         \
  }
#define GPUKIT_STORE(name)                           \
  template <class T>                                 \
  void name(T* address, std::remove_cv_t<T> value) { \
    *address = value;                                \
  }
#define GPUKIT_BIT_CAST(name, To, From) \
  inline To name(From value) { return gpukit_cpu::same_bits<To>(value); }
// NOLINTEND(bugprone-macro-parentheses)

GPUKIT_LOAD(__ldg)
GPUKIT_LOAD(__ldca)
GPUKIT_LOAD(__ldcg)
GPUKIT_LOAD(__ldcs)
GPUKIT_STORE(__stcg)
GPUKIT_STORE(__stcs)
GPUKIT_STORE(__stwb)
GPUKIT_STORE(__stwt)
GPUKIT_BIT_CAST(__float_as_int, int, float)
GPUKIT_BIT_CAST(__float_as_uint, unsigned, float)
GPUKIT_BIT_CAST(__int_as_float, float, int)
GPUKIT_BIT_CAST(__uint_as_float, float, unsigned)
GPUKIT_BIT_CAST(__double_as_longlong, long long, double)
GPUKIT_BIT_CAST(__longlong_as_double, double, long long)
#undef GPUKIT_LOAD
#undef GPUKIT_STORE
#undef GPUKIT_BIT_CAST

inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double(static_cast<long long>(high) << 32 | static_cast<unsigned>(low));
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(static_cast<unsigned>(x)); }
inline int __clzll(long long x) {
  return x == 0 ? 64 : __builtin_clzll(static_cast<unsigned long long>(x));
}

inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555U) << 1 | (x >> 1 & 0x5555555555555555U);
  x = (x & 0x3333333333333333U) << 2 | (x >> 2 & 0x3333333333333333U);
  x = (x & 0x0f0f0f0f0f0f0f0fU) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0fU);
  return __builtin_bswap64(x);
}
inline unsigned __brev(unsigned x) { return static_cast<unsigned>(__brevll(x) >> 32); }

inline int __mulhi(int a, int b) { return static_cast<int>(std::int64_t{a} * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) {
  return static_cast<unsigned>(std::uint64_t{a} * b >> 32);
}
inline long long __mul64hi(long long a, long long b) {
  return static_cast<long long>(static_cast<__int128_t>(a) * b >> 64);
}
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(static_cast<__uint128_t>(a) * b >> 64);
}
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffffU) * (b & 0xffffffU); }
inline int __mul24(int a, int b) {
  return static_cast<int>(std::int64_t{a << 8 >> 8} * (b << 8 >> 8));
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) << shift % 32 >> 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) >> shift % 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned picked = 0;
  for (unsigned place = 0; place < 4; ++place) {
    const unsigned source = selectors >> 4 * place & 7U;
    picked |= static_cast<unsigned>(bytes >> 8 * source & 0xffU) << 8 * place;
  }
  return picked;
}

/// The virtual device's clock runs at 1 GHz.
inline long long clock64() {
  const long long now = gpukit_cpu::nanoseconds();
  gpukit_cpu::poll(nullptr, static_cast<std::uint64_t>(now));
  return now;
}
/// \endcond
