// Each distinct expression is a kernel to compile, so one expression covers many functions.
#include "support/checks.hpp"
#include "support/data.hpp"

#include <cmath>
#include <functional>
#include <limits>
#include <type_traits>

namespace {

using ints = gk::device_vector<int>;
using floats = gk::device_vector<float>;
using doubles = gk::device_vector<double>;
using gk::argument_error;

template <class Expression, class T>
constexpr bool has_elements = std::is_same_v<typename Expression::value_type, T>;

// These serve both as the expression, on arrays, and as its reference, on numbers.

template <class T>
auto comparisons(const T& a, const T& b) {
  return (a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a <= b) + 16 * (a > b) + 32 * (0 >= b);
}

template <class T>
auto logic(const T& a, const T& b) {
  return (a && b) + 2 * (a || b) + 4 * !a + 8 * ((a & b) ^ (~a | 5));
}

template <class T>
auto powers(const T& x) {
  return (sqrt(x) + cbrt(x) + exp(x) + exp2(x) + expm1(x)) +
         (log(x) + log2(x) + log10(x) + log1p(x) + erf(x) - erfc(x));
}

template <class T>
auto angles(const T& x) {
  return (sin(x) - cos(x) + tan(x) + asin(x) - acos(x) + atan(x)) +
         (sinh(x) - cosh(x) + tanh(x) + asinh(x) + atanh(x));
}

template <class T>
auto pairs(const T& x, const T& y) {
  return (pow(x, y) + atan2(x, y) + hypot(x, y) + fmod(y, x) + copysign(x, y)) +
         (fmin(x, y) - fmax(x, y) + fma(x, y, x) + floor(y) + ceil(x) + round(y));
}

template <class T>
auto others(const T& x, const T& y) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing reads the sign that lgamma sets
  return (tgamma(x) + lgamma(x) + acosh(x + 1) + fabs(y) + trunc(y) + rint(y)) +
         (nearbyint(y) + logb(x) + remainder(y, x) + fdim(x, y) + nextafter(x, y));
}

double largest_error(const std::vector<double>& actual, const std::vector<double>& expected) {
  REQUIRE(actual.size() == expected.size());
  double largest = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double error = std::fabs(actual[i] - expected[i]) / (1 + std::fabs(expected[i]));
    if (std::isnan(error) || error > largest) largest = error;
  }
  return largest;
}

}  // namespace

TEST_CASE("comparison, logical and bitwise operators agree with a loop", "[sanitize]") {
  test::random_source random(42);
  const std::vector<int> a = random.values<int>(777), b = random.values<int>(777);
  std::vector<int> compared, combined, updated;
  for (std::size_t i = 0; i < a.size(); ++i) {
    compared.push_back(comparisons(a[i], b[i]));
    combined.push_back(logic(a[i], b[i]));
    updated.push_back(((a[i] | 3) & b[i]) ^ 6);
  }
  ints x(a);
  const ints y(b);
  STATIC_CHECK(has_elements<decltype(x < y), bool>);
  CHECK_ELEMENTS(comparisons<ints>(x, y), compared);
  CHECK_ELEMENTS(logic<ints>(x, y), combined);
  ((x |= 3) &= y) ^= 6;
  CHECK_ELEMENTS(x, updated);
}

TEST_CASE("maths functions agree with the standard library") {
  test::random_source random(43);
  std::vector<double> a, b, of_powers, of_angles, of_pairs, of_others;
  for (int i = 0; i < 300; ++i) {
    a.push_back(static_cast<double>(random.between(50, 950)) / 1000);
    b.push_back(static_cast<double>(random.between(0, 600)) / 100 - 3);
    of_powers.push_back(powers(a.back()));
    of_angles.push_back(angles(a.back()));
    of_pairs.push_back(pairs(a.back(), b.back()));
    of_others.push_back(others(a.back(), b.back()));
  }
  const doubles x(a), y(b);
  CHECK(largest_error(powers(x).to_host(), of_powers) < 1e-13);
  CHECK(largest_error(angles(x).to_host(), of_angles) < 1e-13);
  CHECK(largest_error(pairs(x, y).to_host(), of_pairs) < 1e-13);
  CHECK(largest_error(others(x, y).to_host(), of_others) < 1e-13);
}

TEST_CASE("functions give the documented element types") {
  STATIC_CHECK(has_elements<decltype(gk::sqrt(ints{})), double>);
  STATIC_CHECK(has_elements<decltype(gk::abs(ints{})), int>);
  STATIC_CHECK(has_elements<decltype(gk::pow(floats{}, 0.5)), float>);
  STATIC_CHECK(has_elements<decltype(gk::isnan(floats{})), bool>);
  STATIC_CHECK(has_elements<decltype(gk::exp(gk::device_vector<gk::half>{})), gk::half>);
  STATIC_CHECK(has_elements<decltype(gk::where(ints{}, floats{}, 0.5)), float>);
  STATIC_CHECK(has_elements<decltype(gk::abs(gk::device_vector<gk::complex<float>>{})), float>);
}

TEST_CASE("where, clamp, minimum and maximum choose elements", "[sanitize]") {
  const ints x{-9, -1, 0, 2, 9};
  CHECK_ELEMENTS(gk::where(x < 0, gk::abs(x), gk::clamp(x, 1, 5)), {9, 1, 1, 2, 5});

  const float nan = std::numeric_limits<float>::quiet_NaN();
  const floats a{1, 0.0F, -0.0F, nan, 1}, b{2, -0.0F, 0.0F, 1, nan};
  const auto least = gk::minimum(a, b), also_least = gk::minimum(b, a);
  const auto most = gk::maximum(a, b);
  CHECK_ELEMENTS(gk::where(gk::isnan(least), 7, also_least), {1.0F, -0.0F, -0.0F, 7.0F, 7.0F});
  CHECK_ELEMENTS(gk::where(gk::isnan(most), 7, most), {2.0F, 0.0F, 0.0F, 7.0F, 7.0F});
}

TEST_CASE("complex elements come apart") {
  using number = gk::complex<float>;
  const gk::device_vector<number> z(std::vector{number(3, 4), number(-1, 2)});
  CHECK_ELEMENTS(gk::abs2(z) * 100 + gk::real(z) * 10 + gk::imag(gk::conj(z)), {2526.0F, 488.0F});
  CHECK_ELEMENTS(gk::round(gk::arg(gk::conj(z)) * 1000), {-927.0F, -2034.0F});
}

TEST_CASE("generators need no memory", "[sanitize]") {
  CHECK_ELEMENTS(gk::zeros<int>(2), {0, 0});
  CHECK_ELEMENTS(gk::ones<int>(1, 3), {1, 1, 1});
  CHECK_ELEMENTS(gk::full(2, 7), {7, 7});
  CHECK_ELEMENTS(gk::linspace(0, 1, 5), {0.0, 0.25, 0.5, 0.75, 1.0});
  CHECK_ELEMENTS(gk::linspace(0.1, 0.7, 2), {0.1, 0.7});
  CHECK_ELEMENTS(gk::linspace(3, 9, 1), {3.0});
  CHECK_ELEMENTS(gk::linspace(-1.5e308, 1.5e308, 3), {-1.5e308, 0.0, 1.5e308});
  CHECK(gk::linspace(0, 1, 0).to_host().empty());
  CHECK_REFUSED(argument_error, gk::zeros<int>(-1), "-1");
}

TEST_CASE("eval, similar, hcat and vcat make containers", "[sanitize]") {
  const gk::device_matrix<int> m(2, 2, {1, 2, 3, 4});
  const ints v{5, 6};
  const gk::device_matrix<int> wide = gk::hcat(m, v, m), tall = gk::vcat(m, m);
  CHECK(wide.cols() == 5);
  CHECK_ELEMENTS(wide, {1, 2, 5, 1, 2, 3, 4, 6, 3, 4});
  CHECK(tall.rows() == 4);
  CHECK_ELEMENTS(tall, {1, 2, 3, 4, 1, 2, 3, 4});
  const ints joined = gk::vcat(v, ints{}, v);
  CHECK_ELEMENTS(joined, {5, 6, 5, 6});

  const gk::device_matrix<int> ones = gk::eval(gk::ones<int>(2, 3)), blank = gk::similar(wide);
  CHECK(ones.cols() == 3);
  CHECK_ELEMENTS(ones, std::vector<int>(6, 1));
  CHECK((blank.rows() == 2 && blank.cols() == 5));

  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::hcat(m, joined, m), "2 x 2", "4 elements");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::vcat(m, wide), "2 x 2", "2 x 5");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::where(v, joined, 0), "2 elements", "4 elements");
}

TEST_CASE("infinities and signs are told apart") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const floats x{1, -0.0F, infinity, -infinity, std::numeric_limits<float>::quiet_NaN()};
  CHECK_ELEMENTS(gk::isinf(x) + 2 * gk::isfinite(x) + 4 * gk::signbit(x), {2, 6, 1, 5, 0});
}

TEST_CASE("the complex functions take real elements") {
  const floats x{-3, 0.5F};
  CHECK_ELEMENTS(gk::abs2(x) * 100 + gk::abs(x) * 10 + gk::real(gk::conj(x)) + gk::imag(x),
                 {927.0F, 30.5F});
}

TEST_CASE("a complex scalar takes the precision of the array") {
  using number = gk::complex<float>;
  const gk::device_vector<number> z{number(3, 4)};
  STATIC_CHECK(has_elements<decltype(z * gk::complex<double>()), number>);
  CHECK_ELEMENTS(z * gk::complex<double>(0, 2), {number(-8, 6)});
}

TEST_CASE("the standard's function objects serve in expressions") {
  const ints a{17, -9}, b{5, 2};
  const auto digits = gk::elementwise(std::minus<>{}, a, b) * 100 +
                      gk::elementwise(std::divides<>{}, a, b) * 10 +
                      gk::elementwise(std::modulus<>{}, a, b);
  CHECK_ELEMENTS(digits, {1232, -1141});
}

TEST_CASE("iota of bool alternates") {
  CHECK((gk::iota<bool>(3, true).to_host() == std::vector{true, false, true}));
}

TEST_CASE("zeros makes a matrix") {
  const gk::device_matrix<int> m = gk::zeros<int>(2, 3);
  CHECK((m.rows() == 2 && m.cols() == 3));
  CHECK_ELEMENTS(m, std::vector<int>(6));
  CHECK_REFUSED(argument_error, gk::zeros<int>(2, -3), "column count -3");
}
