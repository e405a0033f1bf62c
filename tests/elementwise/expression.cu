#include "support/checks.hpp"
#include "support/data.hpp"

#include <climits>
#include <complex>
#include <type_traits>
#include <utility>

namespace {

using ints = gk::device_vector<int>;
using floats = gk::device_vector<float>;
using gk::argument_error;

constexpr std::size_t packed_size = gk::detail::least_elements_to_share_threads;

template <class Expression, class T>
constexpr bool has_elements = std::is_same_v<typename Expression::value_type, T>;

struct metres {
  double value;
};

struct area {
  double value;
};

GPUKIT_FN area operator*(metres a, metres b) { return {a.value * b.value}; }

/// Counts the visits to each index, and to anything that is not an index in the last cell.
struct count_visit {
  gk::device_span<int> visits;

  __device__ int operator()(int index) const {
    const bool real = index >= 0 && static_cast<std::size_t>(index) < visits.size() - 1;
    return gk::atomic_add(&visits[real ? index : visits.size() - 1], 1);
  }
};

auto from_temporaries() { return ints{1, 2, 3} * std::vector{10, 20, 30} + gk::iota<int>(3); }

}  // namespace

TEST_CASE("arithmetic operators agree with a loop", "[sanitize]") {
  test::random_source random(13);
  for (const std::size_t size : {std::size_t{0}, std::size_t{77}, packed_size + 77}) {
    const std::vector<int> a = random.values<int>(size);
    const std::vector<std::int8_t> b = random.values<std::int8_t>(size);
    std::vector<int> expected(size);
    for (std::size_t i = 0; i < size; ++i) {
      expected[i] = (100 - a[i] * b[i]) / (b[i] + 9) + -a[i] % 3 - static_cast<int>(i);
    }
    const ints x(a);
    const gk::device_vector<std::int8_t> y(b);
    CHECK_ELEMENTS((100 - x * y) / (y + 9) + -x % 3 - gk::iota<int>(size), expected);
  }
}

TEST_CASE("element types follow C++, but a scalar does not widen a floating array") {
  const floats f{1, 2};
  const ints i{1, 2};
  const gk::device_vector<std::uint8_t> b{200, 100};
  const gk::device_vector<gk::complex<float>> z(2);
  STATIC_CHECK(has_elements<decltype(0.5 * f), float>);
  STATIC_CHECK(has_elements<decltype(z * 0.5), gk::complex<float>>);
  STATIC_CHECK(has_elements<decltype(f + i), float>);
  STATIC_CHECK(has_elements<decltype(f + gk::device_vector<double>()), double>);
  STATIC_CHECK(has_elements<decltype(b + b), int>);
  CHECK_ELEMENTS(i * 0.5, {0.5, 1});
  CHECK_ELEMENTS(b + b, {400, 200});

  const gk::device_vector<metres> sides{{2}, {3}};
  CHECK_ELEMENTS(sides * metres{4}, {area{8}, area{12}});
  CHECK_ELEMENTS(gk::device_vector<double>(i + i), {2, 4});
}

TEST_CASE("compound assignment works in place, on containers and views") {
  gk::device_matrix<int> m{{1, 2}, {3, 4}};
  const std::size_t allocations = gk::memory_stats().allocations;
  m += m;
  m *= 5;
  m.row(0) -= m.row(1);
  m.col(1) /= 4;
  m %= 7;
  CHECK(gk::memory_stats().allocations == allocations);
  CHECK_ELEMENTS(m, {-6, -5, 2, 3});
}

TEST_CASE("assignment reuses the storage, with no temporary, or resizes") {
  floats x(100, 1);
  const floats p(100, 2);
  const float* const storage = x.data();
  const std::size_t allocations = gk::memory_stats().allocations;
  x = x + 3 * p;
  CHECK(x.data() == storage);
  CHECK(gk::memory_stats().allocations == allocations);
  CHECK_ELEMENTS(x, std::vector<float>(100, 7));

  x = x.subspan(1, 2) + 3 * p.subspan(0, 2);
  CHECK_ELEMENTS(x, {13, 13});
}

TEST_CASE("an expression keeps its shape") {
  const gk::device_matrix<int> m(2, 3, test::counting(6));
  const auto turned = gk::transpose(m) + gk::iota<int>(6);
  CHECK((turned.rows() == 3 && turned.cols() == 2 && turned.size() == 6));
  const gk::device_matrix<int> result = turned;
  CHECK(result.rows() == 3);
  CHECK_ELEMENTS(result, {0, 4, 3, 7, 6, 10});
}

TEST_CASE("an output may alias its operands") {
  constexpr std::size_t side = 700;
  gk::device_matrix<int> x(side, side, test::counting(side * side));
  std::vector<int> expected(side * side);
  for (std::size_t i = 0; i < side * side; ++i) {
    expected[i] = static_cast<int>(i + i % side * side + i / side);
  }
  x = x + gk::transpose(x);
  CHECK_ELEMENTS(x, expected);

  ints v(test::counting(side * side));
  for (std::size_t i = 1; i < side * side; ++i) expected[i] = static_cast<int>(2 * i - 1);
  v.subspan(1, v.size() - 1) += v.subspan(0, v.size() - 1);
  CHECK_ELEMENTS(v, expected);
}

TEST_CASE("an expression owns its temporaries", "[sanitize]") {
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  {
    const auto doubled = from_temporaries() * 2;
    const ints successor(3, -1);
    CHECK_ELEMENTS(doubled, {20, 82, 184});
    CHECK_ELEMENTS(doubled, {20, 82, 184});
  }
  CHECK(gk::memory_stats().live_bytes == live_bytes);
}

TEST_CASE("an expression reads a named array when it is consumed") {
  ints a{1, 2};
  std::vector<int> b{10, 20};
  const auto total = a + b;
  a = {3, 4, 5};
  ints out(2, 7);
  CHECK_REFUSED(argument_error, gk::copy(total, out), "3 elements", "2 elements");
  CHECK_ELEMENTS(out, {7, 7});
  b.push_back(30);
  CHECK_ELEMENTS(total, {13, 24, 35});
}

TEST_CASE("operators refuse shapes that differ, and consume nothing") {
  ints two{1, 2};
  const ints three{1, 2, 3};
  const gk::device_matrix<int> wide(2, 3), tall(3, 2);
  CHECK_REFUSED_WITHOUT_LINE(argument_error, two + three, "2 elements", "3 elements");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, std::move(two) + three, "2 elements");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, two += three, "2 elements", "3 elements");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, wide * tall, "2 x 3", "3 x 2");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::elementwise(std::plus<>{}, std::move(two), three),
                             "2 elements");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, gk::gather(ints(), std::move(two)), "an empty array");
  CHECK_ELEMENTS(two, {1, 2});
}

TEST_CASE("elementwise takes any number of arrays and scalars") {
  const ints a{1, 2};
  const auto weigh = [] GPUKIT_FN(int x, float y, double scale, std::size_t i) {
    return (x + double{y}) * scale + static_cast<double>(i);
  };
  CHECK_ELEMENTS(gk::elementwise(weigh, a, std::vector{0.5F, 1.5F}, 0.5, gk::iota(2)),
                 {0.75, 2.75});
}

TEST_CASE("a callable runs once for each real element, and never for padding", "[sanitize]") {
  for (const std::size_t size : {std::size_t{1}, std::size_t{8193}, packed_size + 1}) {
    CAPTURE(size);
    const ints indices(test::counting(size));
    ints visits(size + 1);
    const auto visit = gk::elementwise(count_visit{visits}, indices);
    CHECK_ELEMENTS(visit, std::vector<int>(size, 0));
    CHECK(gk::sum(visit) == static_cast<std::int64_t>(size));
    std::vector<int> expected(size, 2);
    expected.push_back(0);
    CHECK_ELEMENTS(visits, expected);
  }
}

TEST_CASE("iota counts in any type, and refuses to overflow a signed one") {
  CHECK_ELEMENTS(gk::iota<int>(3, -1), {-1, 0, 1});
  CHECK_ELEMENTS(gk::iota<int>(2, INT_MAX - 1), {INT_MAX - 1, INT_MAX});
  CHECK_ELEMENTS(gk::iota<std::uint8_t>(3, 254), {254, 255, 0});
  CHECK_ELEMENTS(gk::iota(2, 0.5), {0.5, 1.5});
  CHECK(gk::iota<std::int8_t>(256, -128).size() == 256);
  CHECK(gk::iota(1LL << 60).size() == std::size_t{1} << 60);
  CHECK_REFUSED(argument_error, gk::iota<int>(3, INT_MAX - 1), "3 numbers", "2147483647");
  CHECK_REFUSED(argument_error, gk::iota<int>(1LL << 32), "4294967296", "2147483647");
  CHECK_REFUSED(argument_error, gk::iota(-1), "-1", "negative");
}
