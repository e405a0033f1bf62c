/// \file
/// Converts between `float` or `double` and the bits of a 16-bit floating-point number.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The nearest 16-bit number with this many exponent bits; a tie goes to the even one.
template <int ExponentBits>
GPUKIT_FN constexpr std::uint16_t round_to_16_bits(double value) {
  constexpr int fraction_bits = 15 - ExponentBits;
  constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  constexpr std::uint64_t infinity = ((std::uint64_t{1} << ExponentBits) - 1) << fraction_bits;
  const auto bits = __builtin_bit_cast(std::uint64_t, value);
  const std::uint64_t sign = bits >> 63 << 15;
  if (bits << 1 > std::uint64_t{0x7ff} << 53) return 0x7fff;
  const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 + bias;
  const int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
  if (dropped > 53) return static_cast<std::uint16_t>(sign);
  const std::uint64_t digits = (bits << 12 >> 12) | std::uint64_t{1} << 52;
  const std::uint64_t under_half = (std::uint64_t{1} << (dropped - 1)) - 1;
  const std::uint64_t kept = (digits + under_half + (digits >> dropped & 1)) >> dropped;
  // The leading digit, and any carry from rounding, add themselves to the exponent.
  const std::uint64_t size =
      kept + (exponent < 1 ? 0 : static_cast<std::uint64_t>(exponent - 1) << fraction_bits);
  return static_cast<std::uint16_t>(sign | (size < infinity ? size : infinity));
}

template <int ExponentBits>
GPUKIT_FN constexpr std::uint16_t round_to_16_bits(float value) {
#ifdef __CUDA_ARCH__
  // Every GPU converts to half. The instruction for bfloat16 came with sm_80.
  if constexpr (ExponentBits == 5 || __CUDA_ARCH__ >= 800) {
    if (!std::is_constant_evaluated()) {
      std::uint16_t bits = 0;
      if constexpr (ExponentBits == 5) {
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      } else {
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      }
      return bits;
    }
  }
#endif
  return round_to_16_bits<ExponentBits>(static_cast<double>(value));
}

template <int ExponentBits>
GPUKIT_FN constexpr float widen_16_bits(std::uint32_t bits) {
  if constexpr (ExponentBits == 8) return __builtin_bit_cast(float, bits << 16);
#ifdef __CUDA_ARCH__
  if (!std::is_constant_evaluated()) {
    float value = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<std::uint16_t>(bits)));
    return value;
  }
#endif
  const std::uint32_t size = bits & 0x7fff;
  const std::uint32_t rebias = (size >= 0x7c00 ? 224U : 112U) << 23;
  const float magnitude = size < 0x400 ? static_cast<float>(size) * 0x1p-24F
                                       : __builtin_bit_cast(float, (size << 13) + rebias);
  return size != bits ? -magnitude : magnitude;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
