// Each reduction along an axis is several kernels to compile, so only the shapes vary widely.
#include "support/checks.hpp"
#include "support/data.hpp"
#include "support/windows.hpp"

#include <cmath>
#include <limits>

namespace {

using floats = gk::device_vector<float>;
using matrix = gk::device_matrix<float>;
using gk::argument_error;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

template <bool PerRow>
void check_lines(test::random_source& random, const test::window& place) {
  CAPTURE(PerRow, place.rows, place.cols, place.offset, place.pitch, place.transposed);
  const std::vector<float> values = random.values<float>(place.room());
  const std::size_t lines = PerRow ? place.rows : place.cols;
  const std::size_t length = PerRow ? place.cols : place.rows;
  std::vector<float> sums(lines);
  std::vector<std::size_t> greatest(lines);
  for (std::size_t line = 0; line < lines; ++line) {
    float best = -9;
    for (std::size_t k = 0; k < length; ++k) {
      const float x = values[PerRow ? place.at(line, k) : place.at(k, line)];
      sums[line] += x;
      if (x > best) {
        best = x;
        greatest[line] = k;
      }
    }
  }
  floats storage(values);
  CHECK_ELEMENTS(gk::sum(place.of(storage), gk::axis<PerRow>{}), sums);
  CHECK_ELEMENTS(gk::argmax(place.of(storage), gk::axis<PerRow>{}), greatest);
}

/// Once dense, so that packs can be used, and once at a random place.
void check_shape(test::random_source& random, std::size_t rows, std::size_t cols) {
  for (const test::window& place :
       {test::window{rows, cols, 0, cols, false}, test::random_window(random, rows, cols)}) {
    check_lines<true>(random, place);
    check_lines<false>(random, place);
  }
}

}  // namespace

TEST_CASE("rows and columns of small matrices reduce as loops do", "[sanitize]") {
  test::random_source random(52);
  const std::size_t shapes[][2] = {{1, 1},  {1, 37},  {37, 1},    {64, 64},   {33, 35},
                                   {5, 12}, {9, 300}, {2, 20001}, {20001, 3}, {301, 8}};
  for (const auto& dims : shapes) check_shape(random, dims[0], dims[1]);
}

TEST_CASE("rows and columns of large matrices reduce as loops do") {
  test::random_source random(53);
  const std::size_t shapes[][2] = {{3, 100000}, {4, 100001}, {100000, 3}, {100000, 4}, {515, 516}};
  for (const auto& dims : shapes) check_shape(random, dims[0], dims[1]);
}

TEST_CASE("variance and count_if work along an axis, in one pass or two") {
  test::random_source random(54);
  for (const std::size_t length : {6U, 100000U}) {
    const std::vector<float> values = random.values<float>(3 * length);
    std::vector<double> sums(3), squares(3);
    std::vector<std::size_t> positive(3);
    for (std::size_t n = 0; n < values.size(); ++n) {
      sums[n % 3] += values[n];
      squares[n % 3] += values[n] * values[n];
      if (values[n] > 0) ++positive[n / length];
    }
    const std::vector<float> found = gk::variance(matrix(length, 3, values), gk::per_col).to_host();
    const auto count = static_cast<double>(length);
    for (std::size_t j = 0; j < 3; ++j) {
      const double expected = (squares[j] - sums[j] * sums[j] / count) / (count - 1);
      CHECK(std::fabs(found.at(j) - expected) < 1e-5);
    }
    CHECK_ELEMENTS(gk::count_if(matrix(3, length, values) > 0, gk::per_row), positive);
  }
}

TEST_CASE("the other statistics and predicates work along an axis", "[sanitize]") {
  const matrix m(2, 3, {3, 0, 6, 4, 1, 1}), other(2, 3, {3, 0, 6, 4, 1, 2});
  CHECK_ELEMENTS(gk::mean(m, gk::per_row), {3.0F, 2.0F});
  CHECK_ELEMENTS(gk::argmin(m, gk::per_row), {1, 1});
  CHECK_ELEMENTS(gk::min(m, gk::per_col), {3.0F, 0.0F, 1.0F});
  CHECK_ELEMENTS(gk::norm(matrix(2, 2, {3, 0, 4, -1}), gk::per_col), {5.0F, 1.0F});
  const gk::device_vector<bool> same = gk::equal(m, other, gk::per_row);
  CHECK((same.get(0) && !same.get(1)));
}

TEST_CASE("the first NaN of a row or column is its argmax") {
  matrix m(2, 3, {1, not_a_number, not_a_number, 5, not_a_number, 7});
  CHECK_ELEMENTS(gk::argmax(m.view(), gk::per_row), {1, 1});
  CHECK_ELEMENTS(gk::argmax(m.view(), gk::per_col), {1, 0, 0});
}

TEST_CASE("empty rows reduce to the initial value, or are refused") {
  matrix m(3, 0);
  CHECK_ELEMENTS(gk::sum(m.view(), gk::per_row), {0.0F, 0.0F, 0.0F});
  CHECK(gk::argmax(m.view(), gk::per_col).empty());
  CHECK_REFUSED(argument_error, gk::argmax(m.view(), gk::per_row), "argmax", "empty");
}

TEST_CASE("dot, max and the quantifiers work along an axis", "[sanitize]") {
  const matrix m(2, 3, {3, 0, 6, 4, 1, 1});
  CHECK_ELEMENTS(gk::dot(m, m, gk::per_row), {45.0F, 18.0F});
  CHECK_ELEMENTS(gk::max(m, gk::per_col), {4.0F, 1.0F, 6.0F});
  CHECK((gk::all_of(m, gk::per_row).to_host() == std::vector{false, true}));
  CHECK((gk::any_of(m > 3, gk::per_col).to_host() == std::vector{true, false, true}));
}

TEST_CASE("the quantifiers and count_if take a test along an axis") {
  const matrix m(2, 3, {3, 0, 6, 4, 1, 5});
  const auto large = [] GPUKIT_FN(float x) { return x > 3; };
  CHECK_ELEMENTS(gk::count_if(m, large, gk::per_row), {1, 2});
  CHECK((gk::all_of(m, large, gk::per_col).to_host() == std::vector{false, false, true}));
  CHECK((gk::any_of(m, large, gk::per_col).to_host() == std::vector{true, false, true}));
}
