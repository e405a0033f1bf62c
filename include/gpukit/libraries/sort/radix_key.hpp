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

}  // namespace gpukit::inline GPUKIT_ABI::detail::sorting

/// \cond
// The digit function is not part of CUB's documented interface, so another major version gets the
// merge sort.
#if CUB_MAJOR_VERSION == 2 || CUB_MAJOR_VERSION == 3
#define GPUKIT_RADIX_SORTS_FLOATS 1
#define GPUKIT_FLOAT_KEY(type, descending)                                          \
  template <>                                                                       \
  struct NumericTraits<::gpukit::detail::sorting::float_key<type, descending>>      \
      : ::gpukit::detail::sorting::float_key_traits<type, descending> {};           \
  template <>                                                                       \
  struct BaseDigitExtractor<::gpukit::detail::sorting::float_key<type, descending>> \
      : ::gpukit::detail::sorting::float_key_digits<type, descending> {};

CUB_NAMESPACE_BEGIN
GPUKIT_FLOAT_KEY(float, false)
GPUKIT_FLOAT_KEY(float, true)
GPUKIT_FLOAT_KEY(double, false)
GPUKIT_FLOAT_KEY(double, true)
GPUKIT_FLOAT_KEY(::gpukit::half, false)
GPUKIT_FLOAT_KEY(::gpukit::half, true)
GPUKIT_FLOAT_KEY(::gpukit::bfloat16, false)
GPUKIT_FLOAT_KEY(::gpukit::bfloat16, true)
CUB_NAMESPACE_END
#undef GPUKIT_FLOAT_KEY
#else
#define GPUKIT_RADIX_SORTS_FLOATS 0
#endif
/// \endcond
#endif
