#include "support/tensors.hpp"

#include <limits>
#include <optional>

namespace {

namespace boundary = gk::boundary;
using test::indices;
using numbers = test::plain_tensor<unsigned>;

constexpr unsigned filler = 77;
constexpr boundary::rule rules[] = {boundary::wrap, boundary::nearest, boundary::reflect,
                                    boundary::mirror};

/// `i`, which is outside `n` indices, after one step back from the edge that it has passed.
std::ptrdiff_t stepped_back(std::ptrdiff_t i, std::ptrdiff_t n, boundary::rule rule) {
  if (rule == boundary::wrap) return i < 0 ? i + n : i - n;
  if (rule == boundary::nearest || n == 1) return i < 0 ? 0 : n - 1;
  if (rule == boundary::reflect) return i < 0 ? -1 - i : 2 * n - 1 - i;
  return i < 0 ? -i : 2 * n - 2 - i;
}

/// The element at any `index`. No `rule` means `filler`.
unsigned beyond(const numbers& x, indices index, std::optional<boundary::rule> rule) {
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    while (index[axis] < 0 || index[axis] >= x.extents[axis]) {
      if (!rule) return filler;
      index[axis] = stepped_back(index[axis], x.extents[axis], *rule);
    }
  }
  return x[index];
}

/// The sum of `weights[j] * x[i + sign * (j - extent / 2)]`.
numbers filtered(const numbers& x, const numbers& weights, std::optional<boundary::rule> rule,
                 int sign = 1) {
  return numbers::of(x.extents, [&](const indices& i) {
    unsigned sum = 0;
    test::each_index(weights.extents, [&](indices j) {
      const unsigned weight = weights[j];
      for (std::size_t axis = 0; axis < j.size(); ++axis)
        j[axis] = i[axis] + sign * (j[axis] - weights.extents[axis] / 2);
      sum += weight * beyond(x, j, rule);
    });
    return sum;
  });
}

/// Weights a window's elements 1, 2, 3 and so on, row after row.
template <int Rank, int Radius>
struct numbered_sum {
  static constexpr int side = 2 * Radius + 1;

  GPUKIT_FN unsigned operator()(const gk::window<unsigned, Rank, Radius>& w) const {
    unsigned sum = 0;
    for (int cell = 0; cell < side * (Rank > 1 ? side : 1) * (Rank > 2 ? side : 1); ++cell) {
      const int i = cell / side / side - Radius, j = cell / side % side - Radius,
                k = cell % side - Radius;
      const auto weight = static_cast<unsigned>(cell + 1);
      if constexpr (Rank == 1) sum += weight * w(k);
      if constexpr (Rank == 2) sum += weight * w(j, k);
      if constexpr (Rank == 3) sum += weight * w(i, j, k);
    }
    return sum;
  }

  static numbers weights() {
    unsigned next = 0;
    return numbers::of(indices(Rank, side), [&](const indices& /*i*/) { return ++next; });
  }
};

template <int Rank, int Radius, bool WithConstant = false>
void check_stencil(std::initializer_list<indices> shapes) {
  const numbered_sum<Rank, Radius> f;
  test::random_source random(1);
  for (const indices& extents : shapes) {
    CAPTURE(extents);
    const numbers host = numbers::drawn(extents, random);
    const auto x = host.on_device<Rank>();
    auto y = gk::similar(x);
    for (const boundary::rule rule : rules) {
      CHECK(gk::kernel_count([&] { y = gk::stencil(x, f, rule); }) == (x.size() != 0 ? 1 : 0));
      CHECK_TENSOR(y, filtered(host, f.weights(), rule));
    }
    y = x;
    if constexpr (WithConstant) {
      y = gk::stencil(y, f, boundary::constant(filler));
      CHECK_TENSOR(y, filtered(host, f.weights(), {}));
    } else {
      y = gk::stencil(y, f, boundary::wrap);
      CHECK_TENSOR(y, filtered(host, f.weights(), boundary::wrap));
    }
  }
}

TEST_CASE("stencils equal loops at every boundary, in place, and wider than the array",
          "[sanitize]") {
  check_stencil<1, 3>({{0}, {1}, {2}, {5}, {1'001}});
  check_stencil<2, 2, true>({{1, 1}, {2, 3}, {1, 128}, {11, 132}, {19, 131}, {3, 1'100}});
  check_stencil<3, 1>({{1, 1, 1},
                       {2, 0, 2},
                       {3, 2, 5},
                       {9, 11, 12},
                       {17, 1, 129},
                       {2, 130, 1},
                       {4, 9, 516},
                       {6, 5, 131},
                       {3, 10, 67}});
}

TEST_CASE("a stencil covers layers that are cut into strips") {
  const numbered_sum<3, 1> f;
  const auto weights = f.weights().on_device<3>();
  test::random_source random(1);
  for (const indices& extents : {indices{4, 401, 1'000}, {4, 4'001, 100}, {6, 2, 200'001}}) {
    const auto x = numbers::drawn(extents, random).on_device<3>();
    auto y = gk::similar(x), expected = gk::similar(x);
    y = gk::stencil(x, f, boundary::wrap);
    expected = gk::correlate(x, weights, boundary::wrap);
    CHECK((y.to_host() == expected.to_host()));
  }
}

TEST_CASE("a stencil of many elements is read in packs") { check_stencil<1, 3>({{300'000}}); }

struct five_point {
  GPUKIT_FN int operator()(const gk::window<int, 2>& w) const {
    return w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1);
  }
};

struct flux {
  GPUKIT_FN int operator()(const gk::window<gk::tuple<int, int>, 1>& w) const {
    return gk::get<0>(w(1)) * gk::get<1>(w(1)) - gk::get<0>(w(-1)) * gk::get<1>(w(-1));
  }
};

TEST_CASE("a stencil reads expressions and zips, and feeds any consumer in one kernel",
          "[sanitize]") {
  const auto u = test::counted<2>({6, 128});
  const auto around = gk::stencil(u, five_point{}, boundary::nearest);
  const gk::device_tensor<int, 2> stored = around;
  auto out = gk::similar(u);
  CHECK(gk::kernel_count([&] { out = around - 4 * u; }) == 1);
  CHECK(gk::equal(out, stored - 4 * u));
  int most = 0;
  CHECK(gk::kernel_count([&] { most = gk::max(gk::abs(around - 4 * u)); }) == 1);
  CHECK(most == 129);
  const gk::device_tensor<int, 2> folded = gk::reshape(around, {3, 256});
  CHECK_ELEMENTS(folded, stored.to_host());
  CHECK_ELEMENTS(gk::slice(around, 0, gk::range(0, 2)), {129, 132});

  const gk::device_vector<int> density = {1, 2, 3};
  const std::vector<int> speed = {10, 20, 30};
  CHECK_ELEMENTS(
      gk::stencil(gk::zip(density + 1, speed), flux{}, boundary::constant(gk::tuple{0, 0})),
      {60, 100, -60});
}

template <int Rank>
void check_filters(const indices& extents, const indices& weight_extents) {
  CAPTURE(extents, weight_extents);
  test::random_source random(1);
  const numbers host = numbers::drawn(extents, random),
                weights = numbers::drawn(weight_extents, random);
  auto x = host.on_device<Rank>(), y = gk::similar(x);
  const auto w = weights.on_device<Rank>();
  for (const boundary::rule rule : rules) {
    CHECK_TENSOR(y = gk::correlate(x, w, rule), filtered(host, weights, rule));
    CHECK_TENSOR(y = gk::convolve(x, w, rule), filtered(host, weights, rule, -1));
  }
  CHECK_TENSOR(x = gk::convolve(x, w, boundary::constant(filler)), filtered(host, weights, {}, -1));
}

TEST_CASE("convolve and correlate equal loops, for weights of any extents", "[sanitize]") {
  check_filters<3>({4, 5, 6}, {3, 2, 4});
  check_filters<3>({2, 1, 3}, {5, 4, 9});
  check_filters<3>({0, 2, 3}, {1, 1, 1});
}

TEST_CASE("a filter slides along long rows") { check_filters<3>({1, 4, 65'536}, {1, 1, 2}); }

TEST_CASE("a filter skips a weight of zero, and refuses to have none") {
  const gk::device_vector<float> x = {1, std::numeric_limits<float>::infinity(), 3};
  const std::vector<float> ends = {0.5F, 0, 0.25F}, none;
  CHECK(gk::correlate(x, ends, boundary::wrap).to_host()[1] == 1.25F);
  CHECK_REFUSED(gk::argument_error, gk::convolve(x, none, boundary::wrap), "at least 1 weight");
}

struct rise {
  GPUKIT_FN std::size_t operator()(const gk::window<std::size_t, 1>& w) const {
    return w(1) - w(-1);
  }
};

TEST_CASE("a stencil passes 2^32 elements", "[large]") {
  constexpr std::size_t size = (std::size_t{1} << 32) + 6;
  CHECK(gk::sum(gk::stencil(gk::iota(size), rise{}, boundary::nearest)) == 2 * (size - 1));
}

}  // namespace
