#include "support/checks.hpp"
#include "support/conditions.hpp"
#include "support/products.hpp"

#include <limits>

namespace {

/// A matrix times a column, a row times a matrix, and a column times a row.
void check_vector_shapes(test::random_source& random, std::size_t p, std::size_t q) {
  for (const bool scaled : {false, true}) {
    test::check_product<float>(random, p, 1, q, scaled);
    test::check_product<float>(random, 1, p, q, scaled);
    test::check_product<float>(random, p, q, 1, scaled);
  }
}

}  // namespace

TEST_CASE("small products with a size of 1 agree with loops", "[sanitize]") {
  test::random_source random(55);
  for (const std::size_t p : {1U, 3U, 64U, 77U}) {
    for (const std::size_t q : {0U, 1U, 5U, 64U, 301U}) check_vector_shapes(random, p, q);
  }
  check_vector_shapes(random, 3, 20001);
}

TEST_CASE("large products with a size of 1 agree with loops") {
  test::random_source random(56);
  const std::size_t shapes[][2] = {{1, 100001}, {3, 100000}, {100000, 4}, {512, 516}};
  for (const auto& dims : shapes) check_vector_shapes(random, dims[0], dims[1]);
}

TEST_CASE("a matrix times a vector may overwrite the vector, or a result full of NaN") {
  const gk::device_matrix<float> a(2, 2, {1, 2, 3, 4});
  gk::device_vector<float> x{5, 6}, y(2, std::numeric_limits<float>::quiet_NaN());
  gk::matmul(a, x, y, {.alpha = 2, .beta = 0});
  CHECK_ELEMENTS(y, {34.0F, 78.0F});
  gk::matmul(a, x, x, {.beta = 1});
  CHECK_ELEMENTS(x, {22.0F, 45.0F});
  const gk::device_vector<float> three(3);
  CHECK_REFUSED(gk::argument_error, gk::matmul(a, three), "2 x 2", "3 elements");
}

TEST_CASE("a matrix times a vector is right with no memory to spare") {
  const gk::device_matrix<int> wide(2, 20'000, 3);
  const gk::device_vector<int> x(20'000, 2);
  gk::device_vector<int> c(2, 1);
  const test::memory_budget nothing(0);
  gk::matmul(wide, x, c, {.beta = 1});
  CHECK_ELEMENTS(c, {120'001, 120'001});
}
