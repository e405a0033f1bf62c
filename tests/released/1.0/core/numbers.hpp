// complex, half, bfloat16, and the types of sizes.
#pragma once

#include <complex>
#include <limits>
#include <type_traits>

#include "../expect.hpp"

#ifdef __CUDACC__
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace released {

inline void use_complex() {
  using number = gk::complex<float>;
  static_assert(std::same_as<number::value_type, float> && std::is_trivially_copyable_v<number>);
  const auto is = [](number z, double x, double y) {
    return near(z.real(), x) && near(z.imag(), y);
  };
  const number z(3, 4), i(0, 1);
  expect(is(number{}, 0, 0) && is(number(2), 2, 0) && is(number(gk::complex<double>(z)), 3, 4));
  const std::complex<float> standard = z;
  expect(number(standard) == z && z != i && prints(z));
  expect(is(-z, -3, -4) && is(z + i, 3, 5) && is(z - i, 3, 3) && is(z * i, -4, 3));
  expect(is(z * 2.0F, 6, 8) && is(2.0F * z, 6, 8) && is(z / 2.0F, 1.5, 2) && is(z / i, 4, -3));
  number w = z;
  w += i;
  w *= i;
  w -= z;
  w /= i;
  expect(is(w, -1, 8));
  expect(gk::real(z) == 3 && gk::imag(z) == 4 && gk::abs2(z) == 25 && is(gk::conj(z), 3, -4));
  expect(near(gk::abs(z), 5) && near(gk::arg(z), 0.927295) && is(gk::sqrt(z), 2, 1));
  expect(is(gk::exp(i), 0.540302, 0.841471) && is(gk::log(z), 1.609438, 0.927295));
  expect(is(gk::sin(i), 0, 1.175201) && is(gk::cos(i), 1.543081, 0) && is(gk::pow(z, 2), -7, 24));
#ifdef __CUDACC__
  const cuFloatComplex theirs = z;
  expect(number(theirs) == z);
#endif
}

inline void use_16_bit_numbers() {
  static_assert(std::same_as<gk::half, gk::basic_float16<5>>);
  static_assert(std::same_as<gk::bfloat16, gk::basic_float16<8>>);
  const gk::half one = 1, two = gk::half::from_bits(0x4000);
  expect(one.bits() == 0x3c00 && gk::bfloat16(two).bits() == 0x4000 && gk::half{}.bits() == 0);
  static_assert(std::same_as<decltype(one + two), gk::half>);
  expect(static_cast<float>((one + two) * two / -two - one) == -4);
  expect(one < two && one <= two && two > one && two >= one && one != two && one == gk::half(1));
  gk::half x = one;
  x += two;
  x *= two;
  x -= one;
  x /= two;
  expect(static_cast<float>(x) == 2.5F);
  using limits = std::numeric_limits<gk::half>;
  expect(limits::digits == 11 && limits::max().bits() == 0x7bff && limits::min().bits() == 0x400);
#ifdef __CUDACC__
  const __half their_half = two;
  const __nv_bfloat16 their_bfloat16 = gk::bfloat16(2);
  expect(gk::half(their_half).bits() == 0x4000 && gk::bfloat16(their_bfloat16).bits() == 0x4000);
#endif
}

inline void use_numbers() {
  use_complex();
  use_16_bit_numbers();

  static_assert(std::convertible_to<int, gk::any_size>);
  static_assert(std::convertible_to<std::size_t, gk::any_size>);
  constexpr gk::extent3 extent(2, 3);
  static_assert(extent.x == 2 && extent.y == 3 && extent.z == 1);
  expect(gk::extent3(dim3(2, 3, 1)) == extent && gk::extent3() == gk::extent3(1, 1, 1));
  constexpr gk::byte_count bytes = 8;
  static_assert(bytes.value == 8 && static_cast<std::int64_t>(gk::byte_count()) == 0);
}

}  // namespace released
