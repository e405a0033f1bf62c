// Expressions whose right value a careless rounding or conversion would miss.
#include "support/checks.hpp"

#include <climits>
#include <cmath>
#include <functional>
#include <limits>
#include <type_traits>

namespace {

using ints = gk::device_vector<int>;
using gk::half;

}  // namespace

TEST_CASE("a scalar is not rounded to 16 bits before it is used") {
  const gk::device_vector<half> x{1000, 0, 2048};
  static_assert(std::is_same_v<decltype(x / 100000)::value_type, half>);
  static_assert(std::is_same_v<decltype(gk::pow(x, 0.5))::value_type, half>);
  static_assert(std::is_same_v<decltype(gk::clamp(x, 0, 1e5))::value_type, half>);
  CHECK_ELEMENTS(x / 100000, {half(0.01), half(0), half(0.02048)});
  CHECK_ELEMENTS(x * 1e-8F, {half(1e-5F), half(0), half(2.048e-5F)});
  CHECK((x * 1e5F).to_host().at(1) == half(0));
  CHECK(gk::count_if(x < 2049) == 3);
  CHECK_ELEMENTS(gk::fmod(x, 2047.25), {half(1000), half(0), half(0.75)});

  gk::device_vector<gk::bfloat16> y{256};
  y -= 257;
  CHECK(y.get(0) == gk::bfloat16(-1));
  CHECK(gk::iota<half>(70001, -60000).to_host().back() == half(10000));
}

TEST_CASE("linspace hits whole numbers, and is constant between equal ends") {
  for (const int first : {1, -7, 0, 1000003}) {
    for (const int step : {1, 3, -49, 0}) {
      for (const int size : {2, 6, 11, 50, 99}) {
        CAPTURE(first, step, size);
        std::vector<double> expected(size);
        for (int i = 0; i < size; ++i) expected[i] = first + i * step;
        CHECK_ELEMENTS(gk::linspace(first, first + (size - 1) * step, size), expected);
      }
    }
  }
  CHECK_ELEMENTS(gk::linspace(0.1, 0.1, 7), std::vector(7, 0.1));
  CHECK(gk::linspace(0, 10, 31).to_host().at(21) == 7);
  CHECK(gk::linspace(0, 1, 11).to_host().at(3) == 0.3);
  CHECK_ELEMENTS(gk::linspace(-0x1p1023, 0x1p1023, 5),
                 {-0x1p1023, -0x1p1022, 0, 0x1p1022, 0x1p1023});
  constexpr double infinity = std::numeric_limits<double>::infinity();
  CHECK_ELEMENTS(gk::linspace(infinity, 0, 3), {infinity, infinity, 0});
}

TEST_CASE("a power of whole numbers is exact if its type can hold it") {
  std::vector<int> bases, exponents;
  std::vector<double> powers;
  for (int base = -1000; base <= 1000; ++base) {
    long long power = 1;
    for (int n = 0; n < 60 && std::llabs(power) <= 1LL << 53; ++n, power *= base) {
      bases.push_back(base);
      exponents.push_back(n);
      powers.push_back(static_cast<double>(power));
    }
  }
  for (const auto& [base, n] : {std::pair(10, 22), {6, 33}, {2, 1000}, {-2, -3}, {10, -2}}) {
    bases.push_back(base);
    exponents.push_back(n);
  }
  powers.insert(powers.end(), {1e22, 5559060566555523.0 * 0x1p33, 0x1p1000, -0.125, 0.01});
  CHECK_ELEMENTS(gk::pow(ints(bases), exponents), powers);

  std::vector<float> cubes;
  for (int i = -255; i <= 255; ++i) cubes.push_back(static_cast<float>(i * i * i));
  CHECK_ELEMENTS(gk::pow(gk::iota<float>(cubes.size(), -255), 3), cubes);
  CHECK(gk::equal(gk::exp2(gk::iota<int>(2000, -1000)), gk::pow(2, gk::iota<int>(2000, -1000))));
}

TEST_CASE("integer division by zero and by -1 has a value on both back ends") {
  const ints x{7, INT_MIN, INT_MIN, -7, 0}, y{0, -1, 0, 2, 0};
  const std::vector<int> quotients{0, INT_MIN, 0, -3, 0}, remainders{0, 0, 0, -1, 0};
  CHECK_ELEMENTS(x / y, quotients);
  CHECK_ELEMENTS(x % y, remainders);
  ints out = x;
  out %= 0;
  CHECK_ELEMENTS(out, {0, 0, 0, 0, 0});
  gk::transform(x, y, out, std::divides<int>{});  // NOLINT(modernize-use-transparent-functors)
  CHECK_ELEMENTS(out, quotients);
  CHECK_ELEMENTS(gk::full(1, LONG_MIN) / -1, {LONG_MIN});
}

TEST_CASE("an operator whose sizes differ names itself and the cure") {
  const gk::device_matrix<int> m(2, 3);
  const ints two(2), three(3), four(4);
  using gk::argument_error;
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m + three, "operator +", "2 x 3",
                             "repeat_rows(v, m.rows())");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, two - m, "operator -", "repeat_cols(v, m.cols())");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m * three, "operator *", "matmul(m, v)");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m * gk::transpose(m), "operator *", "matmul(a, b)");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m < four, "operator <", "as many elements");
}
