#include "support/conditions.hpp"
#include "support/tensors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace {

using gk::all, gk::along, gk::range, gk::slice;
using test::indices;
using numbers = test::plain_tensor<unsigned>;
using numbers_view = gk::tensor_view<unsigned, 3>;
using floats = gk::device_tensor<float, 2>;

constexpr auto last = along(-1).keep();
constexpr auto longest_row = static_cast<std::ptrdiff_t>(gk::detail::max_fused_row_length);

/// One reduction is inside another, and is used twice. Unsigned numbers make every order exact.
template <class Axes>
std::size_t mix(const numbers_view& a, const numbers_view& b, const numbers_view& c,
                const numbers_view& out, const Axes& axes) {
  const auto top = gk::max(a, axes);
  return gk::kernel_count(
      [&] { gk::copy((b - top) * gk::reduce(c * top, 0U, std::plus<>{}, axes) + a, out); });
}

numbers on_host(const numbers_view& view) { return {test::extents_of(view), view.to_host()}; }

/// Runs mix() along `axis`, checks it against loops, and gives its number of kernels.
std::size_t check_mix(const numbers_view& a, const numbers_view& b, const numbers_view& c,
                      const numbers_view& out, int axis = 2) {
  const numbers x = on_host(a), y = on_host(b), z = on_host(c);
  CAPTURE(x.extents, y.extents, z.extents, axis);
  const unsigned folded = 1U << axis;
  const numbers top =
      x.folded(folded, 0U, [](unsigned most, unsigned v) { return std::max(most, v); });
  const numbers sums = numbers::of(z.extents, [&](const indices& i) {
                         return z[i] * top[i];
                       }).folded(folded, 0U, std::plus<>{});
  const std::size_t kernels = mix(a, b, c, out, along(axis).keep());
  CHECK_TENSOR(out, numbers::of(test::extents_of(out), [&](const indices& i) {
                 return (y[i] - top[i]) * sums[i] + x[i];
               }));
  return kernels;
}

gk::device_tensor<unsigned, 3> drawn(const indices& extents, std::uint64_t seed) {
  test::random_source random(seed);
  return numbers::drawn(extents, random).on_device<3>();
}

void check_row_length(std::ptrdiff_t rows, std::ptrdiff_t cols) {
  auto a = drawn({1, rows, cols}, 1), b = drawn({1, rows, cols}, 2), c = drawn({1, rows, cols}, 3);
  auto out = gk::similar(a);
  CHECK((check_mix(a, b, c, out) == 1) == (cols <= longest_row));
  CHECK((check_mix(a, a, a, a) == 1) == (cols <= longest_row));
}

TEST_CASE("a statement with reductions along short rows is one kernel", "[sanitize]") {
  for (const std::ptrdiff_t cols : {1, 2, 3, 4, 5, 8, 10, 23, 24})
    check_row_length(3'100 / cols, cols);
  for (const std::ptrdiff_t cols : {79, 80, 81, 160, 161, 164, 320, 321})
    check_row_length(131, cols);
  for (const std::ptrdiff_t cols : {1, 640, 641, 1'280, 1'281, 2'560, 2'561, 5'121})
    check_row_length(5, cols);
}

TEST_CASE("long rows fuse up to the limit, and then go through temporaries") {
  for (const std::ptrdiff_t cols : {5'120, 10'240, 10'241, 20'480, 20'481, 40'960, 40'961})
    check_row_length(2, cols);
  check_row_length(2, longest_row);
  check_row_length(2, longest_row + 1);
}

TEST_CASE("fused rows may have any strides, be broadcast, and overlap the output", "[sanitize]") {
  for (const std::ptrdiff_t n : {6, 200}) {
    auto a = drawn({3, 7, n}, 1), wide = drawn({3, 9, 2 * n + 1}, 2), turned = drawn({n, 3, 7}, 3);
    auto one_row = drawn({1, 1, n}, 4), one_col = drawn({3, 7, 1}, 5), out = drawn({3, 7, n}, 6);
    const numbers_view views[] = {a,
                                  gk::reverse(a, along(2)),
                                  gk::reverse(a, along(0)),
                                  gk::permute(turned, {1, 2, 0}),
                                  slice(wide, all, range(1, 8), range(1, n + 1)),
                                  slice(wide, all, range(2, 9), range(0, n)),
                                  slice(wide, all, range(0, 7), range(1, {}, 2)),
                                  slice(gk::reshape(wide, {3, -1, 1}), all, range(0, 7), all)};
    for (std::size_t i = 0; i + 1 < std::size(views); ++i) {
      for (const numbers_view& other : views) CHECK(check_mix(views[i], other, a, out) == 1);
      for (std::size_t j = 0; j + 1 < std::size(views); ++j)
        CHECK(check_mix(views[i], one_row, views[j], views[j]) == 1);
    }
    CHECK(check_mix(a, one_col, a, out) == 1);
  }
}

TEST_CASE("reductions that do not share the statement's rows go through temporaries",
          "[sanitize]") {
  auto a = drawn({4, 4, 4}, 1), b = drawn({4, 4, 4}, 2), one_layer = drawn({1, 4, 4}, 3),
       out = gk::similar(a);
  CHECK(check_mix(a, b, a, out, 0) > 1);
  CHECK(check_mix(a, b, a, out, 1) > 1);
  CHECK(check_mix(one_layer, b, one_layer, out) > 1);
  auto none = drawn({3, 0, 4}, 4);
  CHECK(check_mix(none, none, none, none) == 0);

  // Without keep(), NumPy's rule pairs each row's result with a column.
  const auto square = test::counted<2>({2, 2});
  CHECK_ELEMENTS(square + gk::max(square, along(-1)), {1, 4, 3, 6});
}

TEST_CASE("rows that overlap each other and the output are read before it is written") {
  gk::device_vector<unsigned> cells = test::counting<unsigned>(16);
  const numbers_view runs(cells.data(), {4, 2, 3}, {1, 3, 1});
  const numbers_view out = gk::reshape(cells.subspan(0, 4), {4, 1, 1});
  const auto totals = gk::reduce(runs, 0U, std::plus<>{}, along(1, 2).keep());
  gk::copy(totals + 1U, out);
  CHECK_ELEMENTS(out, {16, 22, 28, 34});
}

TEST_CASE("fused rows of host data pass through a smaller device") {
  test::random_source random(1);
  const numbers host = numbers::drawn({1, 1'500, 300}, random);
  auto a = host.on_device<3>(), expected = gk::similar(a);
  check_mix(a, a, a, expected);
  std::vector<unsigned> in = host.values, out(in.size());
  const test::memory_budget budget(test::mebibyte);
  const numbers_view rows = gk::as_tensor(in, a.shape());
  CHECK(mix(rows, rows, rows, gk::as_tensor(out, a.shape()), last) > 2);
  CHECK_ELEMENTS(expected, out);
}

void check_near(const std::vector<float>& found, const std::vector<float>& expected) {
  REQUIRE(found.size() == expected.size());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const bool same = found[i] == expected[i] || (std::isnan(found[i]) && std::isnan(expected[i]));
    if (!same && !(std::abs(found[i] - expected[i]) <= 2e-5F * std::abs(expected[i]) + 1e-6F))
      ++wrong;
  }
  CHECK(wrong == 0);
}

/// `statement` is one kernel, and allocates nothing.
template <class Statement>
void check_fused(const Statement& statement) {
  const std::size_t allocations = gk::memory_stats().allocations;
  CHECK(gk::kernel_count(statement) == 1);
  CHECK(gk::memory_stats().allocations == allocations);
}

/// Random rows, of which the first three hold a NaN, an infinity, and minus infinity.
floats with_special_values(std::size_t cols, std::uint64_t seed) {
  floats x = gk::random::uniform({9, cols}, seed);
  x.set({0, cols / 2}, std::numeric_limits<float>::quiet_NaN());
  x.set({1, cols - 1}, std::numeric_limits<float>::infinity());
  x.set({2, 0}, -std::numeric_limits<float>::infinity());
  return x;
}

/// `step(row)` of each row of `x`, which it may change.
template <class Step>
std::vector<float> row_by_row(const floats& x, const Step& step) {
  std::vector<float> values = x.to_host();
  for (std::size_t i = 0; i < values.size(); i += x.extent(1))
    step(std::span(values).subspan(i, x.extent(1)));
  return values;
}

TEST_CASE("softmax is one kernel, and equals its steps, with NaN and infinities", "[sanitize]") {
  for (const std::size_t cols : {2U, 10U, 1'000U, 2'001U}) {
    const floats x = with_special_values(cols, 1);
    floats y = gk::similar(x);
    const auto e = gk::exp(x - gk::max(x, last));
    check_fused([&] { y = e / gk::sum(e, last); });
    const floats tops = gk::max(x, last), kept = gk::exp(x - tops), totals = gk::sum(kept, last);
    check_near(y.to_host(), (kept / totals).to_host());
    check_near(y.to_host(), row_by_row(x, [](std::span<float> row) {
                 const float top = *std::ranges::max_element(row);
                 double sum = 0;
                 for (float& value : row) sum += value = std::exp(value - top);
                 for (float& value : row) value /= static_cast<float>(sum);
               }));
  }
}

TEST_CASE("a fused variance survives a large mean, and an outlier in the first column") {
  for (const float first : {1e6F, -1e15F}) {
    floats x = 1e6F + 8 * gk::random::uniform({2, 50'000}, 1);
    x.set({0, 0}, first);
    const gk::device_tensor<float, 2> steps = gk::variance(x, last);
    floats fused = gk::similar(steps);
    check_fused([&] { fused = 1.0F * gk::variance(x, last); });
    check_near(fused.to_host(), steps.to_host());
  }
}

TEST_CASE("a residual add and a layer norm are one kernel with two outputs", "[sanitize]") {
  for (const std::size_t cols : {7U, 1'000U}) {
    floats x = with_special_values(cols, 1);
    const floats residual = gk::random::uniform({9, cols}, 2);
    const gk::device_vector<float> gain = gk::random::uniform(cols, 3);
    const floats sum = x + residual;
    floats y = gk::similar(x);
    const auto h = x + residual;
    const auto scale = gk::rsqrt(gk::variance(h, last, gk::variance_of::population) + 1e-5F);
    check_fused([&] { gk::zip(x, y) = gk::zip(h, (h - gk::mean(h, last)) * scale * gain); });
    check_near(x.to_host(), sum.to_host());
    check_near(y.to_host(), row_by_row(sum, [gains = gain.to_host()](std::span<float> row) {
                 const auto count = static_cast<double>(row.size());
                 double mean = 0, variance = 0;
                 for (const float value : row) mean += value / count;
                 for (const float value : row) variance += (value - mean) * (value - mean) / count;
                 for (std::size_t k = 0; k < row.size(); ++k)
                   row[k] =
                       static_cast<float>((row[k] - mean) / std::sqrt(variance + 1e-5) * gains[k]);
               }));
  }
}

TEST_CASE("cosine similarity and a log-softmax loss are one kernel each", "[sanitize]") {
  for (const auto& [rows, cols] :
       {std::pair<std::size_t, std::size_t>{1, 3}, {2'000, 5}, {70, 130}, {3, 2'000}}) {
    const floats a = gk::random::uniform({rows, cols}, 1), b = gk::random::uniform({rows, cols}, 2);
    const gk::device_vector<int> labels = gk::iota<int>(rows) % static_cast<int>(cols);
    const std::vector<float> x = a.to_host(), y = b.to_host();
    std::vector<float> cosines;
    double weighted = 0, labelled = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      double xx = 0, xy = 0, yy = 0, exps = 0, weights = 0;
      for (std::size_t i = row * cols; i < (row + 1) * cols; ++i) {
        xx += x[i] * x[i], xy += x[i] * y[i], yy += y[i] * y[i], exps += std::exp(x[i]),
            weights += y[i];
      }
      cosines.push_back(static_cast<float>(xy / std::sqrt(xx * yy)));
      weighted += weights * std::log(exps) - xy;
      labelled += std::log(exps) - x[row * cols + row % cols];
    }
    gk::device_vector<float> found(rows);
    check_fused(
        [&] { found = gk::dot(a, b, along(1)) / (gk::norm(a, along(1)) * gk::norm(b, along(1))); });
    check_near(found.to_host(), cosines);

    float losses[2] = {};
    check_fused([&] { losses[0] = gk::sum(b * (gk::logsumexp(a, last) - a)); });
    check_fused([&] {
      losses[1] =
          gk::sum(gk::logsumexp(a, along(1)) - gk::gather(a, gk::iota(rows) * cols + labels));
    });
    check_near({losses[0], losses[1]},
               {static_cast<float>(weighted), static_cast<float>(labelled)});
  }
}

TEST_CASE("rows fuse over several last axes, with narrow elements, and in a graph", "[sanitize]") {
  using bytes = test::plain_tensor<std::uint8_t>;
  test::random_source random(1);
  for (const std::ptrdiff_t cols : {5, 16, 171}) {
    const bytes host = bytes::drawn({37, 3, cols}, random);
    const auto x = host.on_device<3>();
    const auto sums = host.folded(6, std::uint64_t{0}, std::plus<>{});
    gk::device_tensor<std::uint64_t, 3> out(x.shape());
    const auto totals = slice(gk::sum(x, along(1, 2)), all, gk::new_axis, gk::new_axis);
    const gk::graph twice = gk::graph::record([&] { out = out + x * totals; });
    check_fused([&] { twice.run(); });
    twice.run();
    CHECK_TENSOR(out, decltype(sums)::of(host.extents,
                                         [&](const indices& i) { return 2 * sums[i] * host[i]; }));
  }
}

TEST_CASE("fused rows pass 2^32 elements", "[large]") {
  constexpr std::size_t rows = 4'300'000, cols = 1'001;
  gk::device_tensor<std::uint8_t, 2> x({rows, cols}, 1);
  x.set({rows - 1, 7}, 3);
  const auto top = gk::max(x, last);
  check_fused([&] { gk::copy(top - x, x); });
  CHECK(gk::sum(x) == 2 * (cols - 1));
  CHECK(x.get({rows - 1, cols - 1}) == 2);
}

}  // namespace
