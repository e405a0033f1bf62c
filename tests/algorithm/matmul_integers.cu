// Integer products are exact and wrap on every kernel, however many digits their values need.
#include "support/product_sweep.hpp"
#include "support/stacked_product.hpp"

#include <climits>
#include <cstdint>

namespace {

using int_sweep = test::product_sweep<int, int, int>;
using int_product = test::exact_product<int, int, int>;

/// All the values of no, one, two, three and four signed digits in base 256.
constexpr test::whole_numbers values_by_digits[] = {
    {0, 0}, {-0x80, 0x7f}, {-0x8080, 0x7f7f}, {-0x808080, 0x7f7f7f}, {INT_MIN, INT_MAX}};

template <class Check>
void for_each_int_variant(Check check) {
  for (const gk::matmul_plan& variant : test::matmul_variants<int, int, int>()) {
    int_sweep sweep(variant);
    check(sweep);
  }
}

}  // namespace

TEST_CASE("integer products are exact at ragged edges", "[sanitize]") {
  test::check_ragged_edges<int, int, int>();
  if (test::on_gpu) test::check_ragged_edges<std::uint8_t, std::uint8_t, int>();
}

TEST_CASE("int products are exact in any shape and layout") {
  test::check_all_shapes<int, int, int>();
}

TEST_CASE("products of narrow integers are exact in any shape and layout") {
  test::check_all_shapes<std::uint8_t, std::uint8_t, int>();
  test::check_all_shapes<std::int16_t, std::int16_t, int>();
}

TEST_CASE("products of mixed integers wrap in their own type, and then widen") {
  test::check_all_shapes<std::int8_t, unsigned, std::int64_t>();
}

TEST_CASE("int products are exact at k = 100,000") {
  const std::size_t side = test::on_gpu ? 130 : 2;
  for (const gk::matmul_plan& variant : test::matmul_variants<int, int, int>()) {
    if (!test::on_gpu && variant.tile_cols > 16) continue;
    int_sweep(variant).check({.m = side, .n = side, .k = 100'000, .parts = test::on_gpu ? 1U : 2U});
    if (test::on_gpu) int_sweep(variant).check({.m = side, .n = side, .k = 100'000, .parts = 13});
  }
}

TEST_CASE("the sums of the largest digits wrap") {
  if (!test::on_gpu) SKIP("only tensor cores cut integers into digits");
  // The first two have digits that are all 127 and all -128. One pass of those overflows 2^31.
  constexpr int extremes[] = {0x7f7f7f7f, 0x7f7f7f80, -0x7f7f7f80, INT_MIN, INT_MAX, -1};
  for_each_int_variant([&](int_sweep& sweep) {
    for (const int x : extremes) {
      for (const int y : extremes) {
        CAPTURE(x, y);
        sweep.check({9, 8, 140'001}, {x, x}, {y, y});
      }
    }
  });
}

TEST_CASE("operands may need any number of digits") {
  if (!test::on_gpu) SKIP("only tensor cores cut integers into digits");
  for_each_int_variant([](int_sweep& sweep) {
    for (const test::whole_numbers& a : values_by_digits) {
      for (const test::whole_numbers& b : values_by_digits) {
        CAPTURE(a.high, b.high);
        sweep.check({261, 264, 300}, a, b);
        sweep.check({70, 67, 1100, test::matrix_a, 0, test::scaling::alpha_and_beta, 2}, a, b);
        // Just past each end, one more digit is needed.
        if (a.high != INT_MAX) sweep.check({70, 67, 130}, {0, a.high + 1}, b);
        if (b.low != INT_MIN) sweep.check({70, 67, 130}, a, {b.low - 1, 0});
      }
    }
  });
}

TEST_CASE("one large value in the last corner counts") {
  if (!test::on_gpu) SKIP("only tensor cores cut integers into digits");
  const auto in_a = [](int_product& p) { p.a().set(p.a().rows() - 1, p.a().cols() - 1, 1 << 30); };
  const auto in_b = [](int_product& p) { p.b().set(p.b().rows() - 1, p.b().cols() - 1, -99'999); };
  for (const gk::matmul_plan& variant : test::matmul_variants<int, int, int>()) {
    int_sweep sweep(variant);
    for (unsigned trial = 0; trial < 16; ++trial) {
      const bool in_panels = trial >= 8 && variant.kernel != gk::matmul_kernel::generic;
      const test::product_case shape{
          .m = 769, .n = 771, .k = 257, .transposed = trial % 8, .in_panels = in_panels};
      sweep.check(shape, {1, 3}, {1, 3}, in_a);
      sweep.check(shape, {1, 3}, {1, 3}, in_b);
    }
  }
}

TEST_CASE("int batches and layers are right at ragged edges", "[sanitize]") {
  test::stack_checker<int>().ragged_edges();
}

TEST_CASE("int batches and layers are right on every kernel and in any shape") {
  test::stack_checker<int>().each_variant();
  test::stack_checker<int>().any_shapes();
}

TEST_CASE("each matrix of a batch is repacked to whole squares of its own", "[sanitize]") {
  if (!test::on_gpu) SKIP("only tensor cores cut integers into digits");
  constexpr std::size_t batches = 2, rows = 513, k = 40, cols = 515;
  const auto a = gk::random::integers<int>(batches * rows, k, 1);
  const auto b = gk::random::integers<int>(batches * k, cols, 2);
  const auto product_by = [&](gk::matmul_kernel kernel) {
    const test::forced_matmul forced({.kernel = kernel});
    gk::device_matrix<int> c(batches * rows, cols);
    gk::matmul(gk::as_tensor(a, {batches, rows, k}), gk::as_tensor(b, {batches, k, cols}),
               gk::as_tensor(c, {batches, rows, cols}));
    return c.to_host();
  };
  CHECK(product_by(test::best_kernel<int>()) == product_by(gk::matmul_kernel::generic));
}

TEST_CASE("the short last panel of a broadcast row is repacked for its own size") {
  constexpr std::size_t rows = 300, k = 256, cols = 8;
  const gk::device_vector<int> row(k, 70'001);
  const auto a = gk::broadcast_to(row, {rows, k});
  const gk::device_matrix<int> b(k, cols, 3);
  gk::device_matrix<int> c(rows, cols);
  const gk::matmul_kernel best = test::best_kernel<int>();
  const test::forced_matmul forced({.packed_bytes = 160 * k * sizeof(int), .kernel = best});
  CHECK(gk::plan_matmul(a, b, c, {}).kernel == best);
  gk::matmul(a, b, c, {});
  CHECK_ELEMENTS(c, std::vector<int>(rows * cols, 70'001 * 3 * int{k}));
}
