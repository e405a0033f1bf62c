/// \file
/// How each type of product maps to the hardware's multiplies.
///
/// A scheme cuts a value into pieces of type `stored`, one for each plane of a repacked operand. It
/// goes through k in one or more passes, each multiplying some planes of A by some of B.
#pragma once

#include <gpukit/algorithm/matmul/card.hpp>
#include <gpukit/algorithm/matmul/options.hpp>
#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/backend/special_hardware.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

struct plane_pass {
  unsigned a_plane = 0, b_plane = 0;
  bool shifts_sums = false;  ///< The sums so far count 256 times as much as this pass's.
};

struct plane_pair {
  unsigned a, b;
};

/// Values are multiplied as they are.
template <class Stored, class Sum, backend::mma_format Format, multiplier Unit>
struct direct_scheme {
  using stored = Stored;
  using sum = Sum;
  static constexpr backend::mma_format format = Format;
  static constexpr multiplier unit = Unit;
  static constexpr unsigned products = 1;  ///< Of pieces, at most, for one product of values.
  static constexpr unsigned reals = 1;     ///< As in operand_needs.
  static constexpr precision mode =
      Format == backend::mma_format::tf32 ? precision::tf32 : precision::ieee;
  static constexpr directions lines =
      sizeof(Stored) == 1 ? directions::along_k : directions::either;
  static constexpr bool cuts_values = false;
  static constexpr unsigned planes = 1;
  static constexpr unsigned stage_planes = 1;  ///< The planes that one pass uses.
  static constexpr unsigned stage_products = 1;

  GPUKIT_FN static constexpr plane_pair stage_product(unsigned /*which*/) { return {0, 0}; }

  __device__ GPUKIT_INLINE static pack<Stored, 1> pieces(Stored value) {
    pack<Stored, 1> whole;
    whole[0] = value;
    return whole;
  }

  template <class Work>
  __device__ GPUKIT_INLINE static void for_each_pass(const product_magnitudes* /*magnitudes*/,
                                                     Work work) {
    work(plane_pass{});
  }
};

using half_scheme = direct_scheme<half, float, backend::mma_format::f16, multiplier::tensor_16_bit>;
using bfloat16_scheme =
    direct_scheme<bfloat16, float, backend::mma_format::bf16, multiplier::tensor_16_bit>;
using tf32_scheme = direct_scheme<float, float, backend::mma_format::tf32, multiplier::tensor_tf32>;
using double_scheme =
    direct_scheme<double, double, backend::mma_format::f64, multiplier::tensor_float64>;

/// IEEE `float`, without tensor cores. A thread reads its rows and columns for one k as whole
/// words.
struct ieee_scheme : tf32_scheme {
  static constexpr multiplier unit = multiplier::float32;
  static constexpr precision mode = precision::ieee;
  static constexpr directions lines = directions::across_k;
};

/// Complex numbers, as the real product that operand_source describes. A is in place only if its
/// lines run along k, and B is always repacked, so one direction is enough.
template <class Real>
struct complex_scheme : Real {
  static constexpr unsigned reals = 2;
  static constexpr directions lines =
      Real::lines == directions::either ? directions::along_k : Real::lines;
};

/// An integer is `Digits` signed digits in base 256. Modulo 2^32, only the products of digits i and
/// j with i + j < 4 count: ten at most, and fewer if the high digits of an operand are all zero.
template <unsigned Digits>
struct digit_scheme
    : direct_scheme<std::int8_t, unsigned, backend::mma_format::s8, multiplier::tensor_int8> {
  static constexpr unsigned products = Digits == 4 ? 10 : smaller(Digits * Digits, 8U);
  static constexpr bool cuts_values = true;
  static constexpr unsigned planes = Digits;

  /// The digits, as the bytes of a word.
  template <class T>
  __device__ GPUKIT_INLINE static unsigned magnitude(T value) {
    return (static_cast<unsigned>(value) + 0x80808080U) ^ 0x80808080U;
  }

  template <class T>
  __device__ GPUKIT_INLINE static pack<std::int8_t, Digits> pieces(T value) {
    pack<std::int8_t, Digits> digits;
    GPUKIT_UNROLL for (unsigned i = 0; i < Digits; ++i)
      digits[i] = static_cast<std::int8_t>(magnitude(value) >> 8 * i);
    return digits;
  }

  /// Horner's rule, from the most significant products down, so that one set of sums is enough.
  template <class Work>
  __device__ GPUKIT_INLINE static void for_each_pass(const product_magnitudes* magnitudes,
                                                     Work work) {
    const auto top_digit = [](unsigned largest) {
      return (31 - __clz(static_cast<int>(largest | 1))) / 8;
    };
    const int a_top = top_digit(magnitudes->of[0].largest);
    const int b_top = top_digit(magnitudes->of[1].largest);
    GPUKIT_NO_UNROLL for (int weight = smaller(a_top + b_top, 3); weight >= 0; --weight) {
      const int first = larger(weight - b_top, 0);
      GPUKIT_NO_UNROLL for (int i = first; i <= smaller(weight, a_top); ++i) {
        work(plane_pass{static_cast<unsigned>(i), static_cast<unsigned>(weight - i), i == first});
      }
    }
  }
};

/// The digits that any `T` fits in. The largest of a narrow type can carry into one more.
template <class T>
inline constexpr unsigned digits_of =
    sizeof(T) == 1 && std::is_signed_v<T> ? 1 : smaller<unsigned>(sizeof(T) + 1, 4);

/// A `float` is exactly three `bfloat16` pieces. The three smallest of the nine products are below
/// its precision, and are left out.
///
/// Tensor cores truncate as they add. So each short stretch of k is summed from zero, smallest
/// products first, and then joins the total by an ordinary addition.
struct split_scheme : bfloat16_scheme {
  static constexpr unsigned products = 6;
  static constexpr precision mode = precision::split;
  static constexpr directions lines = directions::along_k;
  static constexpr bool cuts_values = true;
  static constexpr unsigned planes = 3;
  static constexpr unsigned stage_planes = 3;
  static constexpr unsigned stage_products = products;

  GPUKIT_FN static constexpr plane_pair stage_product(unsigned which) {
    constexpr plane_pair order[] = {{2, 0}, {1, 1}, {0, 2}, {1, 0}, {0, 1}, {0, 0}};
    return order[which];
  }

  __device__ GPUKIT_INLINE static unsigned magnitude(float value) {
    return __float_as_uint(value) & 0x7fffffffU;
  }

  __device__ GPUKIT_INLINE static pack<bfloat16, 3> pieces(float value) {
    pack<bfloat16, 3> parts;
    GPUKIT_UNROLL for (unsigned i = 0; i < 3; ++i) {
      parts[i] = value;
      value -= static_cast<float>(parts[i]);
    }
    return parts;
  }

  /// Whether all values are finite, no sum can overflow, and no piece or product of pieces that
  /// matters is subnormal.
  __device__ static bool can_split(const product_magnitudes& magnitudes, std::size_t k) {
    const auto most = [](const operand_magnitudes& s) {
      return double{__uint_as_float(s.largest)};
    };
    const auto least = [](const operand_magnitudes& s) {
      return s.largest == 0 ? 1.0 : double{__uint_as_float(0 - s.negated_smallest)};
    };
    const auto in_range = [&](const operand_magnitudes& s) {
      return least(s) >= 0x1p-100 && most(s) < 0x1p127;
    };
    return in_range(magnitudes.of[0]) && in_range(magnitudes.of[1]) &&
           least(magnitudes.of[0]) * least(magnitudes.of[1]) >= 0x1p-100 &&
           most(magnitudes.of[0]) * most(magnitudes.of[1]) * static_cast<double>(k) < 0x1p126;
  }
};

template <class Scheme>
inline constexpr bool suits_warpgroups =
    Scheme::unit != multiplier::tensor_float64 && Scheme::unit != multiplier::float32;

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
