// Reductions, scans, searches, histograms and matrix products. They keep to one matrix type and one
// axis where they can, since each other choice is another set of kernels to compile.
#pragma once

#include <cstdint>
#include <functional>

#include "../expect.hpp"

namespace released {

struct is_even {
  GPUKIT_FN bool operator()(int x) const { return x % 2 == 0; }
};

inline void use_reductions(const gk::device_vector<int>& x) {
  const std::plus<> plus;
  expect(gk::sum(x) == 6 && gk::min(x) == 1 && gk::max(x) == 3 && gk::reduce(x, 10, plus) == 16);
  expect(gk::argmin(x) == 1 && gk::argmax(x) == 0 && gk::dot(x, x) == 14);
  expect(near(gk::norm(x), 3.741657) && near(gk::mean(x), 2) && near(gk::variance(x), 1));
  expect(near(gk::variance(x, gk::variance_of::population), 2.0 / 3));
  gk::device_vector<int> total(1);
  gk::reduce_into(x, total, 10, plus);
  gk::atomic_reduce(x, total, plus);
  expect_elements(total, {22});

  const is_even even;
  expect(gk::count_if(x, even) == 1 && !gk::all_of(x, even) && gk::any_of(x, even));
  const gk::device_vector<bool> flags{false, true, true};
  expect(gk::count_if(flags) == 2 && !gk::all_of(flags) && gk::any_of(flags) && gk::equal(x, x));
  expect(gk::find_if(x, even) == 2U && gk::find_if(flags) == 1U && gk::find(x, 1) == 1U);
  expect(!gk::find(x, 9).has_value());
}

inline void use_axes() {
  static_assert(std::convertible_to<decltype(gk::per_row), gk::axis<true>>);
  static_assert(std::convertible_to<decltype(gk::per_col), gk::axis<false>>);
  const gk::device_matrix<int> m{{3, 4}, {0, 2}};
  const gk::position least = gk::argmin(m);
  expect(least == gk::position{.row = 1, .col = 0});
  expect_elements(gk::sum(m, gk::per_row), {7, 2});
  expect_elements(gk::sum(m, gk::per_col), {3, 6});
}

// An unevaluated call of these would compile their kernels all the same, to deduce the result's
// type. So they are run, on the cheapest input: an expression that reads no memory.
inline void use_other_reductions_along_axes() {
  const auto m = gk::full(1, 2, 2);
  const auto flags = gk::full(1, 2, true);
  const auto along = gk::per_col;
  expect_elements(gk::reduce(m, 1, std::plus<>{}, along), {3, 3});
  expect_elements(gk::min(m, along), {2, 2});
  expect_elements(gk::max(m, along), {2, 2});
  expect_elements(gk::argmin(m, along), {0, 0});
  expect_elements(gk::argmax(m, along), {0, 0});
  expect_elements(gk::dot(m, m, along), {4, 4});
  expect_elements(gk::norm(m, along), {2, 2});
  expect_elements(gk::mean(m, along), {2, 2});
  expect_elements(gk::variance(m, along, gk::variance_of::population), {0, 0});
  expect(gk::variance(m, along).size() == 2 &&
         gk::variance(m, along, gk::variance_of::sample).size() == 2);
  expect_elements(gk::count_if(m, is_even{}, along), {1, 1});
  expect_elements(gk::all_of(m, is_even{}, along), {1, 1});
  expect_elements(gk::any_of(m, is_even{}, along), {1, 1});
  expect_elements(gk::count_if(flags, along), {1, 1});
  expect_elements(gk::all_of(flags, along), {1, 1});
  expect_elements(gk::any_of(flags, along), {1, 1});
  expect_elements(gk::equal(m, m, along), {1, 1});
}

inline void use_scans(const gk::device_vector<int>& x) {
  const std::plus<> plus;
  gk::device_vector<int> out(3);
  gk::inclusive_scan(x, out);
  expect_elements(out, {3, 4, 6});
  gk::exclusive_scan(x, out, 10);
  expect_elements(out, {10, 13, 14});
  static_assert(requires(gk::device_matrix<int> m) {
    gk::inclusive_scan(m, m, plus);
    gk::inclusive_scan(m, m, gk::per_row);
    gk::inclusive_scan(m, m, plus, gk::per_col);
    gk::exclusive_scan(m, m, 0, plus);
    gk::exclusive_scan(m, m, 0, gk::per_row);
    gk::exclusive_scan(m, m, 0, plus, gk::per_col);
  });
}

inline void use_bins(const gk::device_vector<int>& x) {
  const gk::device_vector<std::uint64_t> counts = gk::histogram(x, 2, 0.5, 4.5);
  expect_elements(counts, {2, 1});
  gk::device_vector<int> totals(4);
  gk::scatter_add(x, x, totals);
  expect_elements(totals, {0, 1, 2, 3});
  static_assert(requires { gk::scatter_add(1, x, totals); });
}

// 64-bit integers have no tensor-core kernels, which take the longest to compile.
inline void use_products() {
  using number = std::int64_t;
  const gk::device_matrix<number> a{{1, 2}, {3, 4}};
  gk::device_matrix<number> c(2, 2);
  gk::matmul(a, a, c);
  gk::matmul(a, a, c, {.alpha = 2, .beta = 1, .precision = gk::precision::ieee});
  expect_elements(c, {21, 30, 45, 66});
  expect_elements(gk::matmul(a, a), {7, 10, 15, 22});
  expect_elements(gk::matmul(a, a, {.alpha = 2}), {14, 20, 30, 44});
  const gk::min_plus paths;
  expect_elements(gk::matmul(a, a, paths), {2, 3, 4, 5});
  expect(paths.add(1, 2) == 1 && paths.multiply(1, 2) == 3);
  expect(paths.zero<int>() == gk::min_plus::infinity<int>);

  const gk::matmul_plan plan = gk::plan_matmul(a, a, c);
  expect(plan.kernel != gk::matmul_kernel::none && plan.precision == gk::precision::ieee);
  expect(plan.tile_rows > 0 && plan.tile_cols > 0 && plan.k_parts >= 1 && prints(plan));
  expect(gk::matmul_plan{}.scratch_bytes == 0);
  static_assert(requires(gk::device_matrix<float> m, gk::matmul_options<float> options) {
    gk::matmul(m, m, m, paths);
    gk::matmul(m, m, m, {.precision = gk::precision::split});
    gk::plan_matmul(m, m);
    gk::plan_matmul(m, m, options);
    gk::plan_matmul(m, m, paths);
    gk::plan_matmul(m, m, m, {.precision = gk::precision::tf32});
    gk::plan_matmul(m, m, m, paths);
    gk::matmul_kernel::vector;
    gk::matmul_kernel::generic;
    gk::matmul_kernel::fma;
    gk::matmul_kernel::mma;
    gk::matmul_kernel::wgmma;
  });
}

inline void use_algorithms() {
  const gk::device_vector<int> x{3, 1, 2};
  use_reductions(x);
  use_axes();
  use_other_reductions_along_axes();
  use_scans(x);
  use_bins(x);
  use_products();
}

}  // namespace released
