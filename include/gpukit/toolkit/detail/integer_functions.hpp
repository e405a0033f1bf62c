/// \file
/// The integer functions of device code that gpukit.hpp leaves out.
#pragma once

#include <gpukit/backend/cpu/api/intrinsics.hpp>
#include <gpukit/backend/cpu/api/math.hpp>

#include <cstdint>

/// \cond
namespace gpukit_cpu {

/// Part number `place` of `word`.
template <class Part>
unsigned part_of(unsigned word, unsigned place) {
  return static_cast<unsigned>(static_cast<Part>(word >> 8 * sizeof(Part) * place));
}

template <class Wide, class Byte>
unsigned dot_parts(unsigned wide, unsigned bytes, unsigned total) {
  for (unsigned place = 0; place < 4 / sizeof(Wide); ++place)
    total += part_of<Wide>(wide, place) * part_of<Byte>(bytes, place);
  return total;
}

}  // namespace gpukit_cpu

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

inline unsigned __usad(unsigned a, unsigned b, unsigned total) {
  return total + max(a, b) - min(a, b);
}
inline unsigned __sad(int a, int b, unsigned total) {
  return total + static_cast<unsigned>(max(a, b)) - static_cast<unsigned>(min(a, b));
}
inline int __hadd(int a, int b) { return static_cast<int>((std::int64_t{a} + b) >> 1); }
inline int __rhadd(int a, int b) { return static_cast<int>((std::int64_t{a} + b + 1) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) {
  return static_cast<unsigned>((std::uint64_t{a} + b) >> 1);
}
inline unsigned __urhadd(unsigned a, unsigned b) {
  return static_cast<unsigned>((std::uint64_t{a} + b + 1) >> 1);
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift >= 32 ? low : __funnelshift_l(low, high, shift);
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift >= 32 ? high : __funnelshift_r(low, high, shift);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define GPUKIT_DOT(name, T, Wide, Byte, Wides, Bytes, shift)                                     \
  inline T name(T a, T b, T total) {                                                             \
    return static_cast<T>(gpukit_cpu::dot_parts<Wide, Byte>(static_cast<unsigned>(a),            \
                                                            static_cast<unsigned>(b) >> (shift), \
                                                            static_cast<unsigned>(total)));      \
  }                                                                                              \
  inline T name(Wides a, Bytes b, T total) {                                                     \
    return name(gpukit_cpu::same_bits<T>(a), gpukit_cpu::same_bits<T>(b), total);                \
  }
GPUKIT_DOT(__dp4a, int, std::int8_t, std::int8_t, char4, char4, 0)
GPUKIT_DOT(__dp4a, unsigned, std::uint8_t, std::uint8_t, uchar4, uchar4, 0)
GPUKIT_DOT(__dp2a_lo, int, std::int16_t, std::int8_t, short2, char4, 0)
GPUKIT_DOT(__dp2a_lo, unsigned, std::uint16_t, std::uint8_t, ushort2, uchar4, 0)
GPUKIT_DOT(__dp2a_hi, int, std::int16_t, std::int8_t, short2, char4, 16)
GPUKIT_DOT(__dp2a_hi, unsigned, std::uint16_t, std::uint8_t, ushort2, uchar4, 16)
#undef GPUKIT_DOT
// NOLINTEND(bugprone-macro-parentheses)

#ifndef __clang__
inline void __builtin_assume(bool /*promise*/) {}
#endif

template <class T>
T __ldlu(const T* address) {
  return *address;
}

/// An uncached load. It polls, since it may be the test of a spin-wait.
template <class T>
T __ldcv(const T* address) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  const T value = *address;
  gpukit_cpu::poll(address, gpukit_cpu::same_bits<std::uint64_t>(value));
  return value;
}
/// \endcond
