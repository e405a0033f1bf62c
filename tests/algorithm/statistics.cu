#include "support/checks.hpp"
#include "support/data.hpp"

#include <cmath>
#include <limits>
#include <sstream>
#include <utility>

namespace {

using floats = gk::device_vector<float>;
using doubles = gk::device_vector<double>;
using gk::argument_error;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

bool is_near(double actual, double expected, double tolerance) {
  return std::fabs(actual - expected) <= tolerance * std::fabs(expected);
}

struct above {
  float bound;
  GPUKIT_FN bool operator()(float x) const { return x > bound; }
};

}  // namespace

TEST_CASE("statistics and predicates of a whole array agree with loops", "[sanitize]") {
  test::random_source random(51);
  for (const std::size_t size : {2U, 33U, 4099U, 70001U}) {
    const std::size_t offset = random.between(0, 1);
    CAPTURE(size, offset);
    const std::vector<float> all = random.values<float>(size + offset);
    const float* const x = all.data() + offset;
    double sum = 0, squares = 0;
    std::size_t least = 0, most = 0, positive = 0;
    for (std::size_t i = 0; i < size; ++i) {
      sum += x[i];
      squares += x[i] * x[i];
      if (x[i] < x[least]) least = i;
      if (x[i] > x[most]) most = i;
      if (x[i] > 0) ++positive;
    }
    const auto n = static_cast<double>(size);
    const double spread = squares - sum * sum / n;

    const floats storage(all);
    const auto in = storage.subspan(offset, size);
    CHECK(gk::argmin(in) == least);
    CHECK(gk::argmax(in) == most);
    CHECK(gk::dot(in, in) == squares);
    CHECK(is_near(gk::norm(in), std::sqrt(squares), 1e-6));
    CHECK(is_near(gk::mean(in), sum / n, 1e-6));
    CHECK(is_near(gk::variance(in), spread / (n - 1), 1e-6));
    CHECK(is_near(gk::variance(in, {}), spread / (n - 1), 1e-6));
    CHECK(is_near(gk::variance(in, gk::variance_of::population), spread / n, 1e-6));
    CHECK(gk::count_if(in, above{0}) == positive);
    CHECK(gk::all_of(in, above{x[least] - 1}));
    CHECK_FALSE(gk::all_of(in, above{x[least]}));
    CHECK(gk::any_of(in, above{x[most] - 1}));
    CHECK_FALSE(gk::any_of(in, above{x[most]}));
    floats other(in);
    CHECK(gk::equal(in, other));
    other.set(size - 1, 9);
    CHECK_FALSE(gk::equal(in, other));
  }
}

TEST_CASE("argmin and argmax give the first of equal values, and the first NaN") {
  floats x(300001, infinity);
  CHECK(gk::argmin(x) == 0);
  CHECK(gk::argmax(x) == 0);
  for (const std::size_t at : {300000U, 200001U, 4097U, 5U}) {
    x.set(at, -infinity);
    CHECK(gk::argmin(x) == at);
  }
  for (const std::size_t at : {299999U, 70000U, 6U, 0U}) {
    x.set(at, not_a_number);
    CHECK(gk::argmin(x) == at);
    CHECK(gk::argmax(x) == at);
  }
  const gk::device_matrix<float> m(2, 3, {1, 2, 3, 4, 9, 9});
  CHECK(gk::argmax(m) == gk::position{1, 1});
}

TEST_CASE("norm neither overflows nor vanishes") {
  for (const float scale : {1e30F, 1e-30F}) {
    CHECK(is_near(gk::norm(floats{3 * scale, -4 * scale}), 5 * scale, 1e-6));
  }
  for (const double scale : {1e300, 1e135, 1.0, 1e-136, 1e-300}) {
    CHECK(is_near(gk::norm(doubles{3 * scale, 0, -4 * scale}), 5 * scale, 1e-14));
  }
  CHECK(gk::norm(floats{1, infinity}) == infinity);
  CHECK(std::isnan(gk::norm(doubles{1e300, not_a_number})));
}

TEST_CASE("a large mean does not spoil the variance") {
  std::vector<double> x(100000);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = 1e12 + static_cast<double>(i % 5);
  CHECK(is_near(gk::variance(doubles(x), gk::variance_of::population), 2, 1e-9));
  CHECK(gk::variance(doubles(5001, 0.1)) == 0.0);
}

TEST_CASE("statistics of too few or mismatched elements") {
  const floats none, two(2), three(3);
  CHECK(gk::norm(none) == 0.0F);
  CHECK(std::isnan(gk::mean(none)));
  CHECK(std::isnan(gk::variance(none)));
  CHECK(std::isnan(gk::variance(floats(1))));
  CHECK(gk::count_if(none, above{0}) == 0);
  CHECK(gk::all_of(none, above{0}));
  CHECK_FALSE(gk::any_of(none, above{0}));
  CHECK_REFUSED(argument_error, gk::argmin(none), "argmin", "empty");
  CHECK_REFUSED(argument_error, gk::dot(two, three), "2 elements", "3 elements");
  CHECK_REFUSED(argument_error, gk::equal(two, three), "2 elements", "3 elements");
}

TEST_CASE("without a test, the predicates ask whether an element is nonzero") {
  const floats x{0, -0.0F, 0.5F, not_a_number, 0};
  CHECK(gk::count_if(x) == 2);
  CHECK(gk::find_if(x).value_or(0) == 2);
  CHECK(gk::all_of(x.subspan(2, 2)));
  CHECK_FALSE(gk::all_of(x.subspan(2, 3)));
  CHECK(gk::any_of(x.subspan(0, 3)));
  CHECK_FALSE(gk::any_of(x.subspan(0, 2)));
}

TEST_CASE("dot and mean of integers do not wrap at the elements' width") {
  const gk::device_vector<int> a{2'000'000'000, 2'000'000'001}, b{-3, 1};
  CHECK(gk::dot(a, b) == -3'999'999'999);
  CHECK(gk::mean(a) == 2'000'000'000.5);
}

TEST_CASE("dot conjugates its first operand, and a complex norm is real") {
  using number = gk::complex<float>;
  const gk::device_vector<number> a{number(1, 2), number(2, -4)}, b{number(3, 1), number(0, 1)};
  CHECK(gk::dot(a, b) == number(1, -3));
  CHECK(is_near(gk::norm(a), 5, 1e-6));
}

TEST_CASE("argmin and argmax order signed zeros as min and max do") {
  for (const auto& [size, at] : {std::pair{2U, 1U}, {20001U, 20000U}, {20001U, 2051U}}) {
    floats x(size);
    x.set(at, -0.0F);
    CHECK(gk::argmin(x) == at);
    CHECK(gk::argmax(x) == 0);
    x = -x;
    CHECK(gk::argmin(x) == 0);
    CHECK(gk::argmax(x) == at);
  }
}

TEST_CASE("argmin and argmax give the first NaN, whatever its bits") {
  for (const std::size_t at : {0U, 1U, 2048U, 16385U}) {
    floats x(40000, 1);
    x.set(at, -std::nanf("5"));
    x.set(at + 1, std::nanf("7"));
    CHECK(gk::argmin(x) == at);
    CHECK(gk::argmax(x) == at);
  }
}

TEST_CASE("mean and variance overflow only if their results do") {
  const auto is_near = [](double x, double y) { return std::fabs(x - y) <= 1e-12 * y; };
  CHECK(gk::mean(doubles{1.5e308, 1.5e308}) == 1.5e308);
  CHECK(gk::mean(doubles{1e300, -1e300, 3e-300}) == 3e-300 / 3);
  const gk::complex<double> huge(1, -1.5e308);
  CHECK(gk::mean(gk::full(2, huge)) == huge);
  CHECK(is_near(gk::variance(doubles{1e154, -1e154, 0, 0, 0}), 5e307));
  CHECK(gk::variance(doubles{1.5e308, 1.5e308}) == 0);
  CHECK(std::isinf(gk::variance(doubles{1.5e308, -1.5e308})));

  doubles many(100'001, 1);
  many.set(70'000, 1e156);
  CHECK(is_near(gk::variance(many), 1e156 / 100'001 * 1e156));
}

TEST_CASE("a summary holds what the five calls give, from one kernel", "[sanitize]") {
  const floats x = gk::random::normal(70'001, 1) + 1000;
  gk::array_summary<float> found{};
  CHECK(gk::kernel_count([&] { found = gk::summary(x, gk::variance_of::population); }) == 1);
  CHECK((found.count == x.size() && found.min == gk::min(x) && found.max == gk::max(x)));
  CHECK(found.mean == gk::mean(x));
  CHECK(is_near(found.variance, gk::variance(x, gk::variance_of::population), 1e-6));

  const floats cells{1, 2, 3, 4, not_a_number, 6};
  const auto rows = gk::summary(gk::as_matrix(cells, 2, 3), gk::per_row).to_host();
  std::ostringstream printed;
  printed << rows[0];
  CHECK(printed.str() == "count 3, min 1, max 3, mean 2, variance 1");
  CHECK((std::isnan(rows[1].min) && std::isnan(rows[1].max) && std::isnan(rows[1].mean)));
  CHECK_REFUSED(gk::argument_error, gk::summary(floats{}), "summary needs at least 1 element");
}
