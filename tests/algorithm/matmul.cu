#include "support/products.hpp"

#include <climits>
#include <limits>

namespace {

using ints = gk::device_matrix<int>;
using floats = gk::device_matrix<float>;

/// A number whose product faults unless it is 2 x 3, the only one that the test's matrices hold.
struct fussy {
  int value;

  __device__ friend fussy operator*(fussy a, fussy b) {
    if (a.value != 2 || b.value != 3) __trap();
    return {6};
  }

  __device__ friend fussy operator+(fussy a, fussy b) { return {a.value + b.value}; }
};

void check_tall_and_wide(std::size_t length) {
  const ints column(length, 1, gk::iota<int>(length));
  const ints three{{3}};
  std::vector<int> expected = test::counting(length);
  for (int& value : expected) value *= 3;
  CHECK_ELEMENTS(gk::matmul(column, three), expected);
  CHECK_ELEMENTS(gk::matmul(three, gk::transpose(column)), expected);
}

}  // namespace

TEST_CASE("matmul returns a matrix, or a vector for a vector") {
  const ints a{{1, 2, 3}, {4, 5, 6}};
  const ints product = gk::matmul(a, gk::transpose(a));
  CHECK((product.rows() == 2 && product.cols() == 2));
  CHECK_ELEMENTS(product, {14, 32, 32, 77});

  const auto x = gk::matmul(a, gk::device_vector{1, 0, -1});
  STATIC_CHECK(std::is_same_v<decltype(x), const gk::device_vector<int>>);
  CHECK_ELEMENTS(x, {-2, -2});

  ints out(2, 2);
  gk::matmul(product, a.col(1), out.col(1));
  CHECK_ELEMENTS(out, {0, 188, 0, 449});
}

TEST_CASE("matmul takes host ranges, managed memory and expressions") {
  const int a[2][2] = {{1, 2}, {3, 4}};
  const gk::managed_buffer<int> b{0, 1, 1, 0};
  std::vector<int> c(4, 1);
  gk::matmul(a, gk::as_matrix(b, 2, 2) * 2, c, {.beta = 100});
  CHECK_ELEMENTS(c, {104, 102, 108, 106});
  gk::matmul(gk::as_matrix(c, 2, 2) - 100, a, gk::transpose(gk::as_matrix(c, 2, 2)));
  CHECK_ELEMENTS(c, {10, 26, 16, 40});

  const auto kept = gk::matmul(a, std::vector{1, 1}) + 1;
  const gk::device_vector<int> successor(2, -1);
  CHECK_ELEMENTS(kept, {4, 8});
}

TEST_CASE("matmul's element type is that of a product") {
  const gk::device_matrix<std::int8_t> small(1, 300, 100);
  CHECK_ELEMENTS(gk::matmul(small, gk::transpose(small)), {3'000'000});
  CHECK_ELEMENTS(gk::matmul(ints{{1, -2}}, std::vector{0.5, 0.75}), {-1.0});
  CHECK_ELEMENTS(gk::matmul(ints{{INT_MAX, 1}}, std::vector{2, 3}), {1});
  CHECK_ELEMENTS(gk::matmul(floats{{1 + 0x1p-23F}}, floats{{1}}), {1 + 0x1p-23F});
}

TEST_CASE("alpha and beta may each be left out") {
  const floats a{{2}};
  floats c{{10}};
  gk::matmul(a, a, c, {.beta = 0.5});
  CHECK_ELEMENTS(c, {9});
  gk::matmul(a, a, c, {.alpha = -1, .beta = 1});
  CHECK_ELEMENTS(c, {5});
  gk::matmul(a, a, c, {.alpha = 3});
  CHECK_ELEMENTS(c, {12});
}

TEST_CASE("empty braces are the default options") {
  const floats a{{2}};
  floats c{{10}};
  gk::matmul(a, a, c, {});
  CHECK_ELEMENTS(c, {4});
  CHECK_ELEMENTS(gk::matmul(a, a, {}), {4});
  CHECK(gk::plan_matmul(a, a, c, {}).kernel == gk::matmul_kernel::vector);
  CHECK(gk::plan_matmul(a, a, {}).kernel == gk::matmul_kernel::vector);
}

TEST_CASE("options may be kept in a variable, but a returned product takes no beta") {
  const floats a{{2}};
  floats c{{10}};
  const gk::matmul_options<float> options{.alpha = 3, .beta = 1};
  gk::matmul(a, a, c, options);
  CHECK_ELEMENTS(c, {22});
  CHECK_REFUSED(gk::argument_error, gk::plan_matmul(a, a, options), "beta needs a matrix");
}

TEST_CASE("a beta of zero never reads the output", "[sanitize]") {
  const floats ones(17, 17, 1);
  floats c(17, 17, std::numeric_limits<float>::quiet_NaN());
  floats d = c;
  gk::matmul(ones, ones, c, {.alpha = 2, .beta = 0});
  gk::matmul(ones, ones, d);
  CHECK_ELEMENTS(c, std::vector<float>(289, 34));
  CHECK_ELEMENTS(d, std::vector<float>(289, 17));
}

TEST_CASE("an infinity spoils only its own row") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  floats a(2, 11, 1);
  a.set(0, 0, infinity);
  CHECK_ELEMENTS(gk::matmul(a, floats(11, 2, 1)), {infinity, infinity, 11, 11});
}

TEST_CASE("a user's arithmetic never sees padding", "[sanitize]") {
  const gk::device_matrix<fussy> a(129, 9, fussy{2}), b(9, 1, fussy{3});
  CHECK_ELEMENTS(gk::matmul(a, b), std::vector(129, fussy{54}));
}

TEST_CASE("empty products are valid") {
  CHECK(gk::matmul(ints(0, 1), ints(1, 5)).cols() == 5);
  CHECK(gk::matmul(ints(5, 1), ints(1, 0)).rows() == 5);
  CHECK_ELEMENTS(gk::matmul(ints(2, 0), ints(0, 1)), {0, 0});
  ints c{{1, 2}};
  gk::matmul(ints(1, 0), ints(0, 2), c, {.alpha = 5, .beta = 3});
  CHECK_ELEMENTS(c, {3, 6});
}

TEST_CASE("the output may alias the operands") {
  constexpr std::size_t n = 300;
  test::random_source random(26);
  const ints a(n, n, random.values<int>(n * n)), b(n, n, random.values<int>(n * n));
  ints c = a;
  gk::matmul(c, b, c);
  CHECK_ELEMENTS(c, gk::matmul(a, b).to_host());
  c = b;
  gk::matmul(gk::transpose(c), c, c, {.beta = 1});
  CHECK_ELEMENTS(c, (gk::matmul(gk::transpose(b), b) + b).to_host());
  c = a;
  gk::matmul(c, c.col(7), c.row(0));
  CHECK_ELEMENTS(c.row(0), gk::matmul(a, a.col(7)).to_host());
}

TEST_CASE("matmul refuses shapes that do not fit, and writes nothing") {
  using gk::argument_error;
  const ints a(2, 3), b(3, 4);
  ints c(4, 2, 7);
  CHECK_REFUSED(argument_error, gk::matmul(a, a), "2 x 3", "3 columns", "2 rows");
  CHECK_REFUSED(argument_error, gk::matmul(a, b.row(0)), "3 columns", "4 elements");
  CHECK_REFUSED(argument_error, gk::matmul(a, b, c), "2 x 4", "4 x 2");
  CHECK_REFUSED(argument_error, gk::matmul(a, b, c.col(0), {.beta = 1}), "2 x 4", "4 elements");
  CHECK_REFUSED(argument_error, gk::matmul(ints(1LL << 32, 0), ints(0, 1LL << 32)), "overflows");
  CHECK_REFUSED(gk::out_of_memory, gk::matmul(ints(1 << 24, 0), ints(0, 1 << 24)),
                "1125899906842624 bytes");
  CHECK_ELEMENTS(c, std::vector<int>(8, 7));
}

TEST_CASE("a result may be one long row or column") { check_tall_and_wide(20'000); }

TEST_CASE("a result may have more than 65,535 tiles each way", "[large]") {
  check_tall_and_wide(10'000'000);
}

TEST_CASE("a result may have more than 2^32 elements", "[large]") {
  constexpr std::size_t n = 65'537;
  const gk::device_matrix<std::uint8_t> column(n, 1, 3), row(1, n, 5);
  gk::device_matrix<std::uint8_t> c(n, n);
  gk::matmul(column, row, c);
  CHECK(gk::sum(c) == 15 * n * n);
}
