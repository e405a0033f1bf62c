#include "support/checks.hpp"
#include "support/windows.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <array>

namespace {

template <class T>
std::vector<T> contents(const std::vector<T>& array) {
  return array;
}

template <class Array>
std::vector<typename Array::value_type> contents(const Array& array) {
  return array.to_host();
}

/// Copies between random windows of two arrays, and then within the first.
template <class From, class To>
void check_copies(test::random_source& random) {
  using element = typename From::value_type;
  for (int trial = 0; trial < 40; ++trial) {
    const std::size_t rows = random.between(0, 7);
    const std::size_t cols = random.between(0, 7);
    const test::window source = test::random_window(random, rows, cols);
    const test::window target = test::random_window(random, rows, cols);
    CAPTURE(trial, rows, cols, source.pitch, source.transposed, target.pitch, target.transposed);
    const auto original = random.values<element>(std::max(source.room(), target.room()));
    std::vector<element> expected = random.values<element>(target.room());
    std::vector<element> shifted = original;
    From from(original);
    To to(expected);
    for (std::size_t i = 0; i < source.size(); ++i) {
      expected[target.at(i)] = shifted[target.at(i)] = original[source.at(i)];
    }
    gk::copy(source.of(from), target.of(to));
    CHECK_ELEMENTS(contents(to), expected);
    gk::copy(source.of(from), target.of(from));
    CHECK_ELEMENTS(contents(from), shifted);
  }
}

__global__ void keep_busy(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) __nanosleep(100);
}

}  // namespace

TEMPLATE_TEST_CASE("copy works between any layouts and kinds of memory, overlapping or not",
                   "[sanitize]", test::bytes3, int) {
  using host = std::vector<TestType>;
  using device = gk::device_vector<TestType>;
  using managed = gk::managed_buffer<TestType>;
  test::random_source random(4);
  check_copies<host, host>(random);
  check_copies<host, device>(random);
  check_copies<device, host>(random);
  check_copies<device, device>(random);
  check_copies<managed, device>(random);
  check_copies<device, managed>(random);
}

TEST_CASE("copy takes containers, columns, C arrays and expressions") {
  gk::device_matrix<int> m(2, 3);
  gk::copy(std::array{1, 2, 3, 4, 5, 6}, m);
  gk::copy(m.col(0), m.col(2));
  gk::copy(gk::iota<int>(2, 8), m.col(1));
  int nested[2][3] = {};
  gk::copy(m, nested);
  CHECK_ELEMENTS(std::vector(nested[1], nested[1] + 3), {4, 9, 4});

  gk::managed_buffer<int> flat(4);
  gk::copy(m.block(0, 1, 2, 2), flat);
  CHECK(flat[2] == 9);
  CHECK_NOTHROW(gk::copy(std::vector<int>(), gk::device_vector<int>()));
}

TEST_CASE("a long overlapping copy reads everything first") {
  constexpr std::size_t size = 1'000'000;
  gk::device_vector<int> v(test::counting(size));
  std::vector<int> expected = test::counting(size - 1);
  expected.insert(expected.begin(), 0);
  gk::copy(v.subspan(0, size - 1), v.subspan(1, size - 1));
  CHECK_ELEMENTS(v, expected);
}

TEST_CASE("copy refuses sizes that differ, and writes nothing") {
  gk::device_matrix<int> m(2, 3, 7);
  const gk::device_matrix<int> tall(3, 2);
  std::vector<int> host(5, 1);
  CHECK_REFUSED(gk::argument_error, gk::copy(host, m), "5 elements", "2 x 3");
  CHECK_REFUSED(gk::argument_error, gk::copy(m, host), "5 elements", "2 x 3");
  CHECK_REFUSED(gk::argument_error, gk::copy(tall, m), "3 x 2", "2 x 3");
  CHECK_REFUSED(gk::argument_error, gk::copy(tall.col(0), m.col(0)), "3 elements", "2 elements");
  CHECK_REFUSED(gk::argument_error, gk::copy(gk::iota<int>(4), m), "4 elements", "2 x 3");
  CHECK_ELEMENTS(m, std::vector<int>(6, 7));
  CHECK_ELEMENTS(host, std::vector<int>(5, 1));
}

TEST_CASE("a host source may be overwritten straight after a copy behind other work") {
  for (const std::size_t size : {4U, 1U << 20}) {
    gk::device_vector<int> device(size);
    std::vector<int> host(size, 1);
    gk::managed_buffer<int> managed(size, 2);

    gk::launch_async(keep_busy, {.threads = 1}, 20'000'000);
    gk::copy(host, device);
    std::ranges::fill(host, -1);
    CHECK_ELEMENTS(device, std::vector<int>(size, 1));

    gk::launch_async(keep_busy, {.threads = 1}, 20'000'000);
    gk::copy(managed, device);
    std::ranges::fill(managed, -1);
    CHECK_ELEMENTS(device, std::vector<int>(size, 2));
  }
}

TEST_CASE("a column's elements may be over 2^31 bytes apart", "[large]") {
  gk::device_matrix<float> m(2, (1 << 29) + 1);
  gk::copy(std::vector<float>{1, 2}, m.col(1 << 29));
  CHECK_ELEMENTS(m.col(1 << 29), {1, 2});
  CHECK(m.get(1, 1 << 29) == 2);
}
