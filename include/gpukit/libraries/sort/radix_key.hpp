/// \file
/// The key types that make CUB's radix sort put NaN last.
///
/// By itself CUB orders NaNs by their bits, so those with a sign come first. Setting them aside
/// would cost a pass over the keys. But CUB takes each digit through a function that makes the two
/// zeros equal without changing them, and for these types that function makes all NaNs equal too.
#pragma once

#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA && GPUKIT_HAS_KERNELS
#include <gpukit/core/half.hpp>
#include <gpukit/libraries/sort/order.hpp>

#include <cub/device/device_radix_sort.cuh>
#include <cub/version.cuh>

#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail::sorting {

template <class T, bool Descending>
struct float_key {
  word_of_size<sizeof(T)> bits;
};

template <class T, bool Descending>
struct float_key_traits : cub::NumericTraits<word_of_size<sizeof(T)>> {
  using code = float_code<T, Descending>;
  using word = typename code::word;

  // CUB pads a tile with these, and expects every digit of MAX_KEY to be the largest.
  static constexpr word LOWEST_KEY = code::decode(0);
  static constexpr word MAX_KEY = code::decode(code::all_ones);

  GPUKIT_FN static word TwiddleIn(word bits) { return code::encode(bits); }
  GPUKIT_FN static word TwiddleOut(word coded) { return code::decode(coded); }
};

template <class T, bool Descending>
struct float_key_digits {
  using TraitsT = float_key_traits<T, Descending>;
  using UnsignedBits = word_of_size<sizeof(T)>;

  GPUKIT_FN static UnsignedBits ProcessFloatMinusZero(UnsignedBits coded) {
    return float_code<T, Descending>::rank(coded);
  }
};

/// `x + 0`, in assembly, so that fast-math neither drops the addition nor flushes a subnormal.
__device__ GPUKIT_INLINE float plus_zero(float x) {
  asm("add.rn.f32 %0, %0, 0f00000000;" : "+f"(x));
  return x;
}

/// A `float` needs no float_code. One addition gives +0 for both zeros and 0x7fffffff for every
/// NaN, on the floating-point unit, which the sort leaves idle.
template <bool Descending>
struct float_key_traits<float, Descending> : cub::NumericTraits<std::uint32_t> {
  static constexpr std::uint32_t LOWEST_KEY = Descending ? 0x7f800000 : 0xff800000;
  static constexpr std::uint32_t MAX_KEY = 0x7fffffff;
};

template <bool Descending>
struct float_key_digits<float, Descending> {
  using TraitsT = float_key_traits<float, Descending>;
  using UnsignedBits = std::uint32_t;

  __device__ static UnsignedBits ProcessFloatMinusZero(UnsignedBits bits) {
    const float key = __uint_as_float(Descending ? bits ^ 0x80000000U : bits);
    const UnsignedBits usual = __float_as_uint(plus_zero(key));
    return usual ^ (static_cast<UnsignedBits>(static_cast<int>(usual) >> 31) | 0x80000000U);
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::sorting

/// \cond
// The digit function is not part of CUB's documented interface, so another major version gets the
// merge sort.
#if CUB_MAJOR_VERSION == 2 || CUB_MAJOR_VERSION == 3
#define GPUKIT_RADIX_SORTS_FLOATS 1
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a template's.
#define GPUKIT_FLOAT_KEY(type, descending)                                          \
  template <>                                                                       \
  struct NumericTraits<::gpukit::detail::sorting::float_key<type, descending>>      \
      : ::gpukit::detail::sorting::float_key_traits<type, descending> {};           \
  template <>                                                                       \
  struct BaseDigitExtractor<::gpukit::detail::sorting::float_key<type, descending>> \
      : ::gpukit::detail::sorting::float_key_digits<type, descending> {};

// NOLINTEND(bugprone-macro-parentheses)

CUB_NAMESPACE_BEGIN
GPUKIT_FLOAT_KEY(float, false)
GPUKIT_FLOAT_KEY(float, true)
GPUKIT_FLOAT_KEY(double, false)
GPUKIT_FLOAT_KEY(double, true)
GPUKIT_FLOAT_KEY(::gpukit::half, false)
GPUKIT_FLOAT_KEY(::gpukit::half, true)
GPUKIT_FLOAT_KEY(::gpukit::bfloat16, false)
GPUKIT_FLOAT_KEY(::gpukit::bfloat16, true)
#if CUB_MAJOR_VERSION == 3 && CUB_MINOR_VERSION == 0
// This tuning gives a thread 18 keys, which take 56 registers on an H100. With the default 20 they
// take 73, and a multiprocessor holds two blocks instead of three.
template <bool Descending, class Offset>
struct detail::radix::policy_hub<::gpukit::detail::sorting::float_key<float, Descending>, NullType,
                                 Offset> : policy_hub<float, NullType, unsigned long long> {};
#endif
CUB_NAMESPACE_END
#undef GPUKIT_FLOAT_KEY
#else
#define GPUKIT_RADIX_SORTS_FLOATS 0
#endif
/// \endcond
#endif
