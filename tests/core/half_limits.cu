// The limits of the 16-bit floats, and their compound assignments.
#include "support/checks.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <array>
#include <cmath>
#include <limits>

namespace {

template <class T>
std::array<int, 7> digits_and_exponents() {
  using limits = std::numeric_limits<T>;
  return {limits::digits,       limits::digits10,       limits::max_digits10,  limits::min_exponent,
          limits::max_exponent, limits::min_exponent10, limits::max_exponent10};
}

}  // namespace

TEST_CASE("16-bit floats state their formats' digits and exponents") {
  CHECK(digits_and_exponents<gk::half>() == std::array{11, 3, 5, -13, 16, -4, 4});
  CHECK(digits_and_exponents<gk::bfloat16>() == std::array{8, 2, 4, -125, 128, -37, 38});
}

TEMPLATE_TEST_CASE("16-bit floats have the special values", "", gk::half, gk::bfloat16) {
  using limits = std::numeric_limits<TestType>;
  CHECK(static_cast<float>(limits::lowest()) == -static_cast<float>(limits::max()));
  CHECK(static_cast<float>(limits::round_error()) == 0.5F);
  CHECK(static_cast<float>(limits::infinity()) == std::numeric_limits<float>::infinity());
  CHECK(std::isnan(static_cast<float>(limits::signaling_NaN())));
}

TEMPLATE_TEST_CASE("16-bit floats have compound assignments", "", gk::half, gk::bfloat16) {
  TestType x = 3;
  x += TestType(2);
  x *= 3;
  x -= 0.5F;
  x /= TestType(-2);
  CHECK(static_cast<float>(x) == -7.25F);
}
