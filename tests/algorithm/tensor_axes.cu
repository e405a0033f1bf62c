#include "support/conditions.hpp"
#include "support/tensors.hpp"

#include <cmath>
#include <functional>
#include <limits>

namespace {

using gk::along;
using gk::argument_error;
using test::counted;
using test::indices;
using ints = test::plain_tensor<int>;
using longs = test::plain_tensor<std::int64_t>;

/// The index of the first greatest along the axes in `axes`.
test::plain_tensor<std::size_t> first_greatest(const ints& host, unsigned axes) {
  struct best {
    int value;
    std::size_t index, seen;
  };
  const auto bests = host.folded(axes, best{INT32_MIN, 0, 0}, [](const best& so_far, int x) {
    return x > so_far.value ? best{x, so_far.seen, so_far.seen + 1}
                            : best{so_far.value, so_far.index, so_far.seen + 1};
  });
  return test::plain_tensor<std::size_t>::of(bests.extents,
                                             [&](const indices& i) { return bests[i].index; });
}

/// Values that tie often, but not so often that the first greatest is always early.
ints spread_out(const indices& extents) {
  test::random_source random(1);
  return ints::of(extents,
                  [&](const indices& /*i*/) { return static_cast<int>(random.between(0, 500)); });
}

void check_along(const ints& host, const gk::tensor_view<const int, 5>& t, int first, int second) {
  CAPTURE(host.extents, first, second);
  const unsigned axes = 1U << first | 1U << second;
  CHECK_TENSOR(gk::sum(t, along(first, second).keep()),
               host.folded(axes, std::int64_t{0}, std::plus<>{}));
  CHECK_TENSOR(gk::argmax(t, along(second, first).keep()), first_greatest(host, axes));
}

/// Composes the maps x -> a x + b, which does not commute.
struct affine {
  std::uint32_t a, b;
};
struct then {
  GPUKIT_FN affine operator()(const affine& f, const affine& g) const {
    return {f.a * g.a, f.b * g.a + g.b};
  }
};

TEST_CASE("reductions along any two axes equal loops, in tiles of every shape", "[sanitize]") {
  for (const indices& extents :
       {indices{3, 4, 5, 2, 3}, indices{1, 1, 1, 1'301, 3}, indices{1, 1, 2, 3, 1'301},
        indices{41, 1, 33, 1, 17}, indices{2, 64, 2, 1, 32}}) {
    const ints host = spread_out(extents);
    const auto t = host.on_device<5>();
    for (int first = 0; first < 5; ++first) {
      for (int second = first + 1; second < 5; ++second) check_along(host, t, first, second);
    }
  }
}

TEST_CASE("reductions with few results are shared between blocks") {
  for (const indices& extents :
       {indices{1, 301, 3, 301, 1}, indices{1, 9'001, 3, 11, 1}, indices{2, 1, 2, 40'001, 3}}) {
    const ints host = spread_out(extents);
    check_along(host, host.on_device<5>(), 1, 3);
  }
}

TEST_CASE("many odd rows are folded several at a time, for a product too", "[sanitize]") {
  for (const auto& [rows, cols] : {std::pair{1'050'001, 3}, std::pair{33'001, 129}}) {
    const auto size = static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols);
    const std::vector<int> values = test::random_source(1).values<int>(size);
    const gk::device_matrix<int> m = gk::as_matrix(values, rows, cols) % 1000;
    const gk::device_vector<int> weights = gk::iota<int>(cols);
    std::vector<int> products(static_cast<std::size_t>(rows));
    std::vector<std::size_t> places(products.size());
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t row = i / weights.size(), col = i % weights.size();
      products[row] += values[i] % 1000 * static_cast<int>(col);
      if (values[i] % 1000 > values[i - col + places[row]] % 1000) places[row] = col;
    }
    CHECK_ELEMENTS(gk::matmul(m, weights), products);
    CHECK_ELEMENTS(gk::argmax(m, along(1)), places);
  }
}

TEST_CASE("reductions follow the memory of a permuted view") {
  const ints host = spread_out({3, 4, 5, 6, 7});
  const gk::device_tensor<int, 5> turned = gk::permute(host.on_device<5>(), {4, 2, 0, 3, 1});
  for (const int other : {0, 1, 3, 4})
    check_along(host, gk::permute(turned, {2, 4, 1, 3, 0}), other, 2);
}

TEST_CASE("reductions along axes take host data ten times the memory limit", "[sanitize]") {
  for (const indices& extents : {indices{1, 100, 100, 30, 1}, indices{1, 2, 3, 50'001, 1}}) {
    const ints host = spread_out(extents);
    const test::memory_budget budget(host.values.size() * sizeof(int) / 10);
    check_along(host, gk::as_tensor(host.values, host.shape<5>()), 1, 3);
    check_along(host, gk::as_tensor(host.values, host.shape<5>()), 2, 3);
  }
  const ints host = spread_out({300, 1'000});
  const test::memory_budget budget(host.values.size() * sizeof(int) / 10);
  const auto m = gk::as_matrix(host.values, 300, 1'000);
  CHECK_ELEMENTS(gk::sum(m, gk::per_row), host.folded(2, std::int64_t{0}, std::plus<>{}).values);
  CHECK_ELEMENTS(gk::argmax(gk::transpose(m), gk::per_row), first_greatest(host, 1).values);
}

TEST_CASE("every reduction takes along, and gives a lazy tensor") {
  gk::device_matrix<float> m{{3, 4, 0}, {1, 1, 4}};
  const auto last = along(-1);
  CHECK_ELEMENTS(m - gk::mean(m, along(0)), {1, 1.5f, -2, -1, -1.5f, 2});
  CHECK_ELEMENTS(gk::reduce(m, 10.f, std::plus<>{}, last), {17, 16});
  CHECK_ELEMENTS(gk::min(m, last) + gk::max(m, last), {4, 5});
  CHECK_ELEMENTS(gk::argmin(m, last), {2, 0});
  CHECK_ELEMENTS(gk::dot(gk::as_tensor(m), std::vector{1.f, 0.f, 2.f}, last), {3, 9});
  CHECK(gk::norm(m, last).to_host()[0] == 5);
  CHECK(gk::variance(m, last, gk::variance_of::population).to_host()[1] == 2);
  CHECK_ELEMENTS(gk::count_if(m > 0, last), {2, 3});
  CHECK(gk::all_of(m, last).to_host() == std::vector{false, true});
  CHECK(gk::any_of(m > 3, along(0)).to_host() == std::vector{false, true, true});
  CHECK(gk::equal(m, gk::abs(m - 1) + 1, last).to_host() == std::vector{false, true});
  CHECK_ELEMENTS(gk::product(m, along(0)), {3, 4, 0});

  const auto of_temporary = gk::sum(gk::eval(m + 1), along(0));
  const auto later = gk::sum(m, last);
  m.set(0, 0, 13);
  CHECK_ELEMENTS(of_temporary, {6, 7, 6});
  CHECK_ELEMENTS(later, {17, 6});
  CHECK_ELEMENTS(gk::device_vector<float>{1, 2} * gk::max(m, along(0, 1)), {13, 26});
  gk::copy(gk::sum(m, along(0)), m.row(1));
  CHECK_ELEMENTS(m, {13, 4, 0, 14, 5, 4});
}

TEST_CASE("reductions along axes cope with empty extents, and refuse bad axes") {
  auto t = counted<3>({2, 0, 3});
  CHECK_TENSOR(gk::sum(t, along(1)), longs{{2, 3}, {0, 0, 0, 0, 0, 0}});
  CHECK_TENSOR(gk::max(t, along(0)), ints{{0, 3}, {}});
  CHECK_REFUSED(argument_error, gk::max(t, along(1)), "max needs at least 1 element");
  t = counted<3>({2, 1, 3});
  CHECK_REFUSED(argument_error, gk::sum(t, along(0, -3)), "axis 0", "twice");
  CHECK_REFUSED(argument_error, gk::inclusive_scan(t, t, along(3)), "axis 3");
  CHECK_REFUSED(argument_error, gk::mean(std::move(t), along(-4)), "axis -4", "from -3 to 2");
  CHECK_ELEMENTS(t, test::counting(6));
}

TEST_CASE("product wraps, and logsumexp does not overflow") {
  CHECK(gk::product(std::vector{65'536, -65'536, 3}) == -3 * (std::int64_t{1} << 32));
  CHECK(gk::product(gk::full(64, 2)) == 0);
  CHECK(gk::product(gk::device_vector<float>()) == 1);
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const gk::device_matrix<float> m{{1000, 1000},
                                   {-infinity, -infinity},
                                   {infinity, infinity},
                                   {-infinity, 2},
                                   {1, std::nanf("")}};
  const std::vector<float> found = gk::logsumexp(m, gk::per_row).to_host();
  CHECK(std::abs(found[0] - 1000.6931f) < 1e-3f);
  CHECK((found[1] == -infinity && found[2] == infinity && found[3] == 2 && std::isnan(found[4])));
  CHECK(gk::logsumexp(gk::device_vector<float>()) == -infinity);
}

TEST_CASE("whole algorithms take tensors, and give a tensor's places as arrays", "[sanitize]") {
  using place = std::array<std::size_t, 3>;
  auto t = counted<3>({2, 3, 4});
  const auto turned = gk::permute(t, {2, 0, 1});
  CHECK(gk::argmax(t) == place{1, 2, 3});
  CHECK(t.get(gk::argmin(-t)) == 23);
  CHECK(gk::find(turned, 6) == place{2, 0, 1});
  CHECK_FALSE(gk::find_if(turned < 0).has_value());
  CHECK_ELEMENTS(gk::histogram(turned, 2, 0, 20), {10, 10});
  gk::scatter_add(100, std::vector{1}, turned);
  CHECK(t.get({0, 1, 0}) == 104);

  const auto a = counted<2>({2, 2});
  auto c = counted<2>({2, 4});
  const auto flipped = gk::reverse(a, along(1));
  CHECK_TENSOR(gk::matmul(flipped, a) + std::vector{10, 20}, ints{{2, 2}, {10, 21, 14, 29}});
  gk::matmul(a, flipped, gk::slice(c, gk::all, gk::range({}, {}, -2)), {.beta = 1});
  CHECK_ELEMENTS(c, {0, 3, 2, 6, 4, 11, 6, 18});
}

TEST_CASE("scans along any axis keep their operands in order", "[sanitize]") {
  using maps = test::plain_tensor<affine>;
  for (const indices& extents :
       {indices{3, 4, 5}, indices{2, 37, 33}, indices{300, 3, 1}, indices{1, 7'001, 3},
        indices{2, 1, 7'001}, indices{2, 9'000, 31}, indices{3, 481, 70}, indices{4, 0, 2}}) {
    test::random_source random(1);
    const maps host = maps::of(extents, [&](const indices& /*i*/) {
      return affine{random.value<std::uint32_t>() | 1, random.value<std::uint32_t>()};
    });
    for (std::size_t axis = 0; axis < 3; ++axis) {
      CAPTURE(extents, axis);
      maps inclusive = host, exclusive = host;
      constexpr affine first{3, 5};
      test::each_index(extents, [&](indices i) {
        const std::size_t own = host.place(i);
        const bool starts = i[axis]-- == 0;
        if (!starts) inclusive.values[own] = then{}(inclusive[i], host.values[own]);
        exclusive.values[own] = starts ? first : then{}(exclusive[i], host[i]);
      });
      auto t = host.on_device<3>();
      auto out = gk::similar(t);
      gk::exclusive_scan(t, out, first, then{}, along(axis));
      CHECK_TENSOR(out, exclusive);
      gk::inclusive_scan(t, t, then{}, along(axis));
      CHECK_TENSOR(t, inclusive);
    }
  }
}

TEST_CASE("a scan along an axis takes views, and host data in chunks") {
  auto t = counted<2>({2, 3});
  const auto backwards = gk::reverse(t, along(1));
  gk::inclusive_scan(backwards, backwards, along(-1));
  CHECK_ELEMENTS(t, {3, 3, 2, 12, 9, 5});
  std::vector<int> host(300'000, 1);
  const test::memory_budget budget(host.size() * sizeof(int) / 10);
  const auto cube = gk::as_tensor(host, {1'000, 100, 3});
  gk::inclusive_scan(cube, cube, along(1));
  CHECK(host == ints::of({1'000, 100, 3}, [](const indices& i) {
                  return static_cast<int>(i[1] + 1);
                }).values);
}

}  // namespace
