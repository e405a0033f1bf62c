// matmul's generic kernel, at each tile size, with ragged edges and any strides.
#include "support/products.hpp"

#include <catch2/catch_template_test_macros.hpp>

#define EACH_TILE_SIZE                                                                             \
  std::uint8_t, std::int16_t, test::bytes3, int, float, std::uint64_t, double, gk::complex<float>, \
      test::bytes12, test::bytes16, test::bytes40, test::bytes72

TEMPLATE_TEST_CASE("matmul agrees with a loop at ragged sizes", "[sanitize]", EACH_TILE_SIZE) {
  test::random_source random(21);
  test::check_product<TestType>(random, 1, 1, 1, false);
  test::check_product<TestType>(random, 17, 5, 0, true);
  test::check_product<TestType>(random, 9, 131, 3, true);
  test::check_product<TestType>(random, 130, 35, 43, false);
}

TEMPLATE_TEST_CASE("matmul agrees with a loop at random sizes", "", EACH_TILE_SIZE) {
  test::random_source random(22);
  for (std::size_t k = 0; k <= 34; ++k) {
    test::check_product<TestType>(random, random.between(1, 70), random.between(1, 70), k,
                                  k % 3 == 0);
  }
  for (const std::size_t side : {127U, 128U, 129U, 256U}) {
    test::check_product<TestType>(random, side, 385 - side, side / 4, side % 2 == 0);
    test::check_product<TestType>(random, side, side, 32, false);
  }
  test::check_product<TestType>(random, 3, 2, 2001, false);
}

TEST_CASE("matmul covers a result of many bands of tiles") {
  test::random_source random(23);
  test::check_product<float>(random, 2300, 260, 3, true);
  test::check_product<test::bytes72>(random, 300, 300, 5, true);
}

TEST_CASE("matmul takes the largest element", "[sanitize]") {
  test::random_source random(24);
  test::check_product<test::parts<std::uint64_t, 32>>(random, 9, 17, 11, true);
}

TEST_CASE("matmul agrees with a loop on a result that fills the device", "[large]") {
  test::random_source random(25);
  for (int trial = 0; trial < 4; ++trial) {
    test::check_product<float>(random, 2048, 2048, 128, trial == 0);
    test::check_product<double>(random, 2051, 1999, 77, trial == 0);
  }
}
