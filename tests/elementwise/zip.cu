#include "support/conditions.hpp"
#include "support/tensors.hpp"

#include <sstream>

namespace {

using gk::argument_error;
using gk::tuple;
using gk::zip;
using ints = gk::device_vector<int>;

static_assert(std::is_trivially_copyable_v<tuple<float, char>> && sizeof(tuple<int, int>) == 8);
static_assert(tuple{1, 2.5} + tuple{2, 1.0} == tuple{3, 3.5} && gk::get<1>(tuple{1, 'b'}) == 'b');

struct sum_and_product {
  GPUKIT_FN tuple<int, long> operator()(int a, int b, int c) const {
    return {a + b + c, a * b * c};
  }
};

struct difference_within {
  GPUKIT_FN int operator()(const tuple<int, int>& pair) const {
    const auto [a, b] = pair;
    return a - b;
  }
};

TEST_CASE("a zip writes several outputs from one kernel, which reads every input first",
          "[sanitize]") {
  for (const std::size_t size : {0U, 1U, 1'000U, 300'001U}) {
    test::random_source random(size);
    std::vector<int> x = random.values<int>(size), y = random.values<int>(size);
    ints a = x, b = y;
    gk::device_vector<double> c(size);
    std::vector<double> z(size);
    const std::size_t allocations = gk::memory_stats().allocations;
    CHECK(gk::kernel_count([&] { gk::copy(zip(a + b, a - b, a * b), zip(a, b, c)); }) ==
          (size != 0 ? 1 : 0));
    CHECK(gk::memory_stats().allocations == allocations);
    for (std::size_t i = 0; i < size; ++i) {
      z[i] = x[i] * y[i];
      y[i] = std::exchange(x[i], x[i] + y[i]) - y[i];
    }
    CHECK_ELEMENTS(c, z);
    zip(a, b) = zip(b, a);
    CHECK_ELEMENTS(b, x);
    CHECK_ELEMENTS(a, y);
  }
}

TEST_CASE("a zip's outputs may be strided, on the host, or overlap an input anywhere",
          "[sanitize]") {
  gk::device_matrix<int> m(3, 2, {1, 2, 3, 4, 5, 6});
  zip(m.col(0), m.col(1)) = zip(m.col(1), gk::reverse(m.col(0)));
  CHECK_ELEMENTS(m, {2, 5, 4, 3, 6, 1});

  int sums[3][2] = {};
  gk::device_tensor<long, 2> products({3, 2});
  const gk::device_tensor<int, 1> row({2}, std::vector{1, 10});
  gk::transform(zip(m, row), m, zip(sums, products), sum_and_product{});
  CHECK_ELEMENTS(gk::as_tensor(sums), {5, 20, 9, 16, 13, 12});
  CHECK_ELEMENTS(products, {4, 250, 16, 90, 36, 10});
  gk::fill(zip(sums, products), {7, 8});
  CHECK((sums[2][1] == 7 && products.get({2, 1}) == 8));
}

TEST_CASE("a callable gets a tuple's values, unless it takes the tuple") {
  const ints a = {5, 7}, b = {1, 2};
  const gk::device_vector<tuple<int, int>> pairs = zip(a, b);
  CHECK_ELEMENTS(gk::elementwise(difference_within{}, pairs), {4, 5});
  CHECK_ELEMENTS(gk::elementwise(std::plus<>{}, zip(a, b)), {6, 9});
  ints out(2);
  gk::transform(pairs, out, [] __device__(tuple<int, int> both) { return gk::get<1>(both); });
  CHECK_ELEMENTS(out, {1, 2});
  gk::transform(pairs, out, [] __device__(int x, int y) { return x * y; });
  CHECK_ELEMENTS(out, {5, 14});
  std::ostringstream printed;
  printed << pairs;
  CHECK(printed.str() == "[(5, 1), (7, 2)]");
}

TEST_CASE("outputs of a zip that share memory or differ in shape are refused") {
  ints a = {1, 2, 3, 4};
  const auto front = a.subspan(0, 3), back = a.subspan(1, 3);
  CHECK_REFUSED(argument_error, gk::fill(zip(front, back), {0, 0}), "outputs 0 and 1",
                "share memory");
  gk::device_tensor<int, 2> tall({2, 4}), flat({1, 4});
  CHECK_REFUSED(argument_error, gk::fill(zip(tall, flat), {0, 0}), "one shape", "2 x 4", "1 x 4");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, zip(a, front), "4 elements", "3 elements");
  CHECK_ELEMENTS(a, {1, 2, 3, 4});
}

TEST_CASE("a reduction of a zip reduces each array, in one pass", "[sanitize]") {
  test::random_source random(1);
  const ints a = random.values<int>(40'000);
  const gk::device_vector<float> b = random.values<float>(a.size());
  tuple<std::int64_t, float> sums{};
  CHECK(gk::kernel_count([&] { sums = gk::sum(zip(a, b)); }) == 1);
  CHECK(sums == tuple{gk::sum(a), gk::sum(b)});
  CHECK(gk::argmax(zip(a, b)) == tuple{gk::argmax(a), gk::argmax(b)});

  const gk::device_matrix<int> m(2, 3, {1, 9, 4, 7, 2, 8});
  CHECK(gk::min(zip(m, -m), gk::per_row).to_host() == std::vector{tuple{1, -9}, tuple{2, -8}});
  ints ups(6), downs(6);
  gk::inclusive_scan(zip(m, -m), zip(ups, downs));
  CHECK_ELEMENTS(ups, {1, 10, 14, 21, 23, 31});
  CHECK_ELEMENTS(downs, {-1, -10, -14, -21, -23, -31});
}

}  // namespace
