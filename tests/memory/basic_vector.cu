// What device_vector and managed_buffer share.
#include "support/checks.hpp"
#include "support/data.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>
#include <span>
#include <sstream>
#include <utility>

#define BOTH_VECTORS gk::device_vector<int>, gk::managed_buffer<int>

TEMPLATE_TEST_CASE("a vector is built as a std::vector is", "", BOTH_VECTORS) {
  using vector = TestType;
  CHECK(vector().empty());
  CHECK(vector(0).data() == nullptr);
  CHECK_ELEMENTS(vector(0), {});
  CHECK_ELEMENTS(vector(3), {0, 0, 0});
  CHECK_ELEMENTS(vector{3}, {3});
  CHECK_ELEMENTS(vector(3, 7), {7, 7, 7});
  CHECK_ELEMENTS(vector{3, 7}, {3, 7});
  CHECK(vector(5, gk::no_init).size() == 5);

  const int plain[] = {1, 2, 3};
  CHECK_ELEMENTS(vector(plain), {1, 2, 3});
  CHECK_ELEMENTS(vector(std::array{1, 2, 3}), {1, 2, 3});
  CHECK_ELEMENTS(vector(std::span(plain).last(2)), {2, 3});
  CHECK_ELEMENTS(vector(gk::device_vector{1, 2, 3}), {1, 2, 3});
  CHECK_ELEMENTS(vector(gk::device_vector(2, 7)), {7, 7});
  CHECK_ELEMENTS(vector(gk::managed_buffer(2, 7)), {7, 7});
  CHECK_ELEMENTS(vector(gk::managed_buffer{1, 2}), {1, 2});
  CHECK_ELEMENTS(vector(gk::iota<int>(3, 5)), {5, 6, 7});
}

TEMPLATE_TEST_CASE("a vector's copies are deep and its moves are free", "", BOTH_VECTORS) {
  using vector = TestType;
  STATIC_CHECK(std::is_nothrow_move_constructible_v<vector>);
  STATIC_CHECK(std::is_nothrow_move_assignable_v<vector>);
  vector a{1, 2, 3};
  vector b = a;
  b.set(0, 9);
  CHECK(a.get(0) == 1);

  const int* const storage = a.data();
  const std::size_t allocations = gk::memory_stats().allocations;
  vector c = std::move(a);
  CHECK(a.empty());  // NOLINT(bugprone-use-after-move, clang-analyzer-cplusplus.Move): promised
  c.swap(b);
  CHECK(b.data() == storage);
  b = c;
  CHECK(b.data() == storage);
  CHECK_ELEMENTS(b, {9, 2, 3});
  CHECK(gk::memory_stats().allocations == allocations);

  b = std::as_const(b);
  b = b.subspan(1, 2);
  CHECK_ELEMENTS(b, {2, 3});
  b = {4, 5, 6, 7};
  CHECK_ELEMENTS(b, {4, 5, 6, 7});
  b = std::vector{8};
  CHECK_ELEMENTS(b, {8});
  b = {};
  CHECK(b.empty());
  c.clear();
  CHECK(c.empty());
}

TEMPLATE_TEST_CASE("resize keeps the first elements", "", BOTH_VECTORS) {
  TestType v{1, 2, 3};
  v.resize(5);
  CHECK_ELEMENTS(v, {1, 2, 3, 0, 0});
  v.resize(2);
  v.resize(4, 8);
  CHECK_ELEMENTS(v, {1, 2, 8, 8});
  v.resize(100, gk::no_init);
  CHECK(v.size() == 100);
  CHECK(v.get(3) == 8);
  v.resize(0);
  CHECK(v.empty());
}

TEMPLATE_TEST_CASE("a vector refuses bad sizes and indices, and stays as it was", "",
                   BOTH_VECTORS) {
  using vector = TestType;
  using gk::argument_error;
  CHECK_REFUSED(argument_error, vector(-1), "-1", "negative");
  CHECK_REFUSED(argument_error, vector(-2, 7), "-2", "negative");
  CHECK_REFUSED(argument_error, vector(SIZE_MAX, gk::no_init), "18446744073709551615",
                "9223372036854775807", "-1");
  CHECK_REFUSED(argument_error, vector(1LL << 62), "4611686018427387904 x 4", "overflows");
  CHECK_REFUSED(gk::out_of_memory, vector(1LL << 50), "4503599627370496 bytes", "free of");

  vector v{1, 2, 3};
  CHECK_REFUSED(argument_error, v.get(3), "index 3", "below 3");
  CHECK_REFUSED(argument_error, v.set(-1, 0), "index -1");
  CHECK_REFUSED(argument_error, v.set(1LL << 32, 0), "4294967296", "below 3");
  CHECK_REFUSED(argument_error, v.subspan(2, 2), "2 elements from offset 2", "are 3");
  CHECK_REFUSED(argument_error, v.subspan(INT64_MAX, INT64_MAX), "are 3");
  CHECK_REFUSED(argument_error, v.subspan(1, -1), "count -1");
  CHECK_REFUSED(argument_error, v.resize(-1), "-1");
  CHECK_REFUSED(gk::out_of_memory, v.resize(1LL << 50), "4503599627370496 bytes");
  CHECK_REFUSED(argument_error, vector().get(0), "below 0");
  CHECK_ELEMENTS(v, {1, 2, 3});
}

TEMPLATE_TEST_CASE("a vector of any element size is filled with a value", "", std::uint8_t,
                   std::uint16_t, test::bytes3, float, double, test::bytes12, test::bytes72) {
  test::random_source random(3);
  for (const std::size_t size : {1U, 5U, 8192U, 100'003U}) {
    const auto value = random.value<TestType>();
    const std::vector<TestType> expected(size, value);
    CHECK_ELEMENTS(gk::device_vector<TestType>(size, value), expected);
    CHECK_ELEMENTS(gk::managed_buffer<TestType>(size, value), expected);
  }
}

TEST_CASE("elements may be bool, or lack a default constructor") {
  CHECK(gk::device_vector<bool>{true, false, true}.to_host() == std::vector{true, false, true});
  gk::device_vector<test::label> labels(2, test::label(5));
  labels.resize(3);
  CHECK(labels.get(1).id == 5);
  CHECK(labels.to_host()[2].id == 0);
}

TEST_CASE("only a managed_buffer is a host range") {
  STATIC_CHECK(!std::ranges::range<gk::device_vector<int>>);
  STATIC_CHECK(std::ranges::contiguous_range<gk::managed_buffer<int>>);

  gk::managed_buffer<int> values(1000);
  std::iota(values.begin(), values.end(), 0);
  values += 1;  // No synchronise follows: the call has finished.
  CHECK(values[999] == 1000);
  CHECK(values.view()[5] == 6);
  gk::fill(values.subspan(0, 500), 0);
  CHECK(std::ranges::count(std::as_const(values), 0) == 500);
}

TEST_CASE("a managed_buffer that may oversubscribe has the same constructors") {
  using buffer = gk::managed_buffer<int>;
  CHECK_ELEMENTS(buffer(2, gk::allow_oversubscription), {0, 0});
  CHECK_ELEMENTS(buffer(2, 7, gk::allow_oversubscription), {7, 7});
  CHECK_ELEMENTS(buffer(std::vector{1, 2}, gk::allow_oversubscription), {1, 2});
  CHECK(buffer(2, gk::no_init, gk::allow_oversubscription).size() == 2);
}

namespace {

template <class Array>
std::string printed(const Array& array) {
  std::ostringstream stream;
  stream << array;
  return stream.str();
}

}  // namespace

TEST_CASE("arrays print in a short form") {
  CHECK(printed(gk::device_vector<int>()) == "[]");
  CHECK(printed(gk::device_vector{1.5, 2.0}) == "[1.5, 2]");
  CHECK(printed(gk::managed_buffer<std::uint8_t>{65}) == "[65]");
  CHECK(printed(gk::iota<int>(10)) == "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]");
  CHECK(printed(gk::iota<int>(100)) == "[0, 1, 2, ..., 97, 98, 99] (100 elements)");
  CHECK(printed(gk::device_vector<test::bytes3>(2)) == "[?, ?]");
  gk::device_vector<char> bytes(4, 'x');
  CHECK(printed(gk::device_vector<char*>{bytes.data()}) ==
        "[" + printed(static_cast<void*>(bytes.data())) + "]");
  const gk::device_matrix<int> m{{1, 2}, {3, 4}};
  CHECK(printed(m) == "[[1, 2], [3, 4]]");
  CHECK(printed(gk::transpose(m)) == "[[1, 3], [2, 4]]");
  CHECK(printed(m.col(1)) == "[2, 4]");
  CHECK(printed(gk::device_matrix<int>(1, 11)) == "[[0, 0, 0, ..., 0, 0, 0]] (1 x 11)");
}

TEST_CASE("a vector can be a member's default") {
  struct holder {
    gk::device_vector<char> bytes = gk::device_vector<char>(5, gk::no_init);
  };
  CHECK(holder{}.bytes.size() == 5);
}

// nvcc 13.0 aborts if the second `pair_of_vectors` is left out; docs/limits.md gives this cure.
TEST_CASE("a member's default can build a struct of vectors") {
  struct pair_of_vectors {
    gk::device_vector<float> x, v;
  };
  struct simulation {
    pair_of_vectors s = pair_of_vectors{gk::device_vector<float>(4), gk::device_vector<float>(5)};
  };
  CHECK(simulation().s.v.size() == 5);
}
