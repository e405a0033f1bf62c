#include "support/checks.hpp"
#include "support/windows.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <functional>
#include <span>

namespace {

/// From this size on, a thread moves several elements, as whole words if they are aligned.
constexpr std::size_t packed_size = gk::detail::least_elements_to_share_threads;

struct multiply_and_add {
  template <class T>
  GPUKIT_FN T operator()(const T& a, const T& b) const {
    return static_cast<T>(a * a + b);
  }
};

template <>
GPUKIT_FN std::uint16_t multiply_and_add::operator()(const std::uint16_t& a,
                                                     const std::uint16_t& b) const {
  return static_cast<std::uint16_t>(unsigned{a} * a + b);  // As `int`, the square would overflow.
}

struct offsets {
  std::size_t a, b, out;
};

template <class T>
void check_transform(test::random_source& random, std::size_t size, offsets at) {
  CAPTURE(size, at.a, at.b, at.out);
  const std::vector<T> a = random.values<T>(at.a + size);
  const std::vector<T> b = random.values<T>(at.b + size);
  std::vector<T> expected = random.values<T>(at.out + size + 20);
  const gk::device_vector<T> device_a(a), device_b(b);
  gk::device_vector<T> out(expected);
  for (std::size_t i = 0; i < size; ++i) {
    expected[at.out + i] = multiply_and_add{}(a[at.a + i], b[at.b + i]);
  }
  gk::transform(device_a.subspan(at.a, size), device_b.subspan(at.b, size),
                out.subspan(at.out, size), multiply_and_add{});
  CHECK_ELEMENTS(out, expected);
}

/// The three windows lie in one array, so they overlap wherever their offsets make them.
void check_windows(test::random_source& random, const test::window& a, const test::window& b,
                   const test::window& out) {
  CAPTURE(out.rows, out.cols, a.offset, a.pitch, a.transposed, b.offset, b.pitch, b.transposed,
          out.offset, out.pitch, out.transposed);
  const auto before = random.values<unsigned>(std::max({a.room(), b.room(), out.room()}));
  std::vector<unsigned> expected = before;
  for (std::size_t i = 0; i < out.size(); ++i) {
    expected[out.at(i)] = multiply_and_add{}(before[a.at(i)], before[b.at(i)]);
  }
  gk::device_vector<unsigned> device(before);
  gk::transform(a.of(device), b.of(device), out.of(device), multiply_and_add{});
  CHECK_ELEMENTS(device, expected);
}

struct brightness {
  GPUKIT_FN double operator()(test::bytes3 pixel) const {
    return pixel.part[0] + pixel.part[1] + pixel.part[2];
  }
};

struct next_label {
  GPUKIT_FN test::label operator()(test::label x) const { return test::label(x.id + 1); }
};

}  // namespace

TEMPLATE_TEST_CASE("transform agrees with a loop at any size and offset", "[sanitize]",
                   std::uint8_t, std::uint16_t, test::bytes3, float, double, test::bytes12,
                   test::bytes16, test::bytes40) {
  test::random_source random(7);
  for (const std::size_t size : {0U, 1U, 255U, 257U}) check_transform<TestType>(random, size, {});
  check_transform<TestType>(random, 8, {1, 2, 0});
  for (int trial = 0; trial < 5; ++trial) {
    const offsets at{random.between(0, 17), random.between(0, 17), random.between(0, 17)};
    check_transform<TestType>(random, random.between(1, 3000), at);
  }
  check_transform<TestType>(random, packed_size + 4099, {16, 0, 32});
  check_transform<TestType>(random, packed_size + 1023, {1, 2, 3});
}

TEMPLATE_TEST_CASE("one misaligned operand is enough to rule out packs", "", std::uint8_t,
                   test::bytes3, float, test::bytes12) {
  test::random_source random(8);
  for (const std::size_t size : {packed_size - 1, packed_size, packed_size + 1}) {
    check_transform<TestType>(random, size, {});
  }
  for (const offsets at : std::vector<offsets>{{1, 0, 0}, {0, 2, 0}, {0, 0, 3}, {1, 1, 1}}) {
    check_transform<TestType>(random, packed_size + random.between(0, 9000), at);
  }
}

TEST_CASE("transform reads its inputs first, whatever their strides and overlap", "[sanitize]") {
  test::random_source random(9);
  for (int trial = 0; trial < 60; ++trial) {
    const std::size_t rows = random.between(0, trial < 30 ? 3 : 40);
    const std::size_t cols = random.between(0, 40);
    const test::window a = test::random_window(random, rows, cols);
    const test::window b = test::random_window(random, rows, cols);
    check_windows(random, a, b, trial % 3 == 0 ? a : test::random_window(random, rows, cols));
  }
}

TEST_CASE("large blocks use packs only where their rows allow", "[sanitize]") {
  test::random_source random(10);
  const auto check = [&](std::size_t cols, std::size_t offset, std::size_t pitch) {
    const test::window block{packed_size / cols + 3, cols, offset, pitch, false};
    check_windows(random, block, block, block);
  };
  check(4, 0, 5);
  check(3, 0, 4);
  check(516, 4, 520);
  check(516, 1, 520);
  check(1, 0, 2);
  const test::window square{600, 600, 0, 600, false};
  check_windows(random, square, {600, 600, 0, 600, true}, square);
}

TEST_CASE("transform changes the element size", "[sanitize]") {
  const auto pixels = test::random_source(11).values<test::bytes3>(packed_size + 77);
  std::vector<double> expected(pixels.size());
  std::ranges::transform(pixels, expected.begin(), brightness{});
  gk::device_vector<double> out(pixels.size());
  gk::transform(pixels, out, brightness{});
  CHECK_ELEMENTS(out, expected);

  gk::device_vector<test::label> labels(packed_size + 1, test::label(1));
  gk::transform(labels, labels, next_label{});
  CHECK_ELEMENTS(labels, std::vector(packed_size + 1, test::label(2)));
}

TEST_CASE("transform takes host ranges, managed memory, expressions and lambdas") {
  std::vector<int> host{1, 2, 3, 4};
  gk::managed_buffer<int> managed(4);
  const int floor = 3;
  gk::transform(host, managed, [floor] GPUKIT_FN(int x) { return std::max(x, floor); });
  CHECK(managed[0] == 3);
  gk::transform(managed, gk::iota<int>(4), host, std::multiplies<>{});
  CHECK_ELEMENTS(host, {0, 3, 6, 12});
  gk::transform(std::span(host).first(3), std::span(host).last(3), std::negate<int>{});
  CHECK_ELEMENTS(host, {0, 0, -3, -6});
}

TEST_CASE("a __device__ lambda's result is not truncated to int") {
  gk::device_vector<double> v(1);
  gk::transform(v, v, [] __device__(double) { return 1.5; });
  CHECK(v.get(0) == 1.5);
}

TEST_CASE("an unqualified transform is gpukit's, even when every argument is std's") {
  using namespace gpukit;
  std::vector<int> host{1, 2};
  transform(host, host, host, std::multiplies<>{});
  CHECK_ELEMENTS(host, {1, 4});
}

TEST_CASE("transform_async is ordered with the calls after it") {
  gk::device_vector<float> v(1000, 1);
  for (int i = 0; i < 3; ++i) gk::transform_async(v, v, v, multiply_and_add{});
  gk::transform_async(v, v, std::negate<>{});
  CHECK_ELEMENTS(v, std::vector<float>(1000, -42));
}

TEST_CASE("transform refuses sizes that differ, and writes nothing") {
  const multiply_and_add f;
  gk::device_vector<float> three(3, 7), four(4, 7);
  std::vector<float> host(3, 7);
  CHECK_REFUSED(gk::argument_error, gk::transform(three, four, three, f), "3 elements",
                "4 elements");
  CHECK_REFUSED(gk::argument_error, gk::transform(four, four, host, f), "3 elements", "4 elements");
  CHECK_REFUSED(gk::argument_error, gk::transform_async(three, host, three, f), "host range");
  CHECK_REFUSED(gk::argument_error, gk::transform_async(three, three, host, f), "host range");
  CHECK_ELEMENTS(three, {7, 7, 7});
  CHECK_ELEMENTS(host, {7, 7, 7});
}

TEMPLATE_TEST_CASE("fill writes its elements and no others", "[sanitize]", std::uint8_t,
                   test::bytes3, double) {
  test::random_source random(12);
  for (const test::window part :
       std::vector<test::window>{{0, 1, 0, 1, false},
                                 {5, 7, 1, 9, false},
                                 {5, 7, 1, 9, true},
                                 {1, packed_size + 9, 0, packed_size + 9, false},
                                 {1, packed_size + 9, 1, packed_size + 9, false}}) {
    std::vector<TestType> host = random.values<TestType>(part.room());
    std::vector<TestType> expected = host;
    gk::device_vector<TestType> device(host);
    const auto value = random.value<TestType>();
    for (std::size_t i = 0; i < part.size(); ++i) expected[part.at(i)] = value;
    gk::fill(part.of(device), value);
    gk::fill(part.of(host), value);
    CHECK_ELEMENTS(device, expected);
    CHECK_ELEMENTS(host, expected);
  }
}

TEST_CASE("byte offsets pass 4 GiB", "[large]") {
  constexpr std::size_t size = (std::size_t{1} << 30) + 1;
  gk::device_vector<float> v(size, 1);
  v.set(size - 1, 2);
  gk::transform(v, v, v, multiply_and_add{});
  const auto shifted = v.subspan(1, size - 1);
  gk::transform(shifted, shifted, shifted, multiply_and_add{});
  CHECK_ELEMENTS(v.subspan(0, 2), {2, 6});
  CHECK_ELEMENTS(v.subspan(size - 2, 2), {6, 42});
  CHECK(gk::max(v) == 42);
}

TEST_CASE("indices pass 2^32", "[large]") {
  constexpr std::size_t size = (std::size_t{1} << 32) + 5;
  gk::device_vector<std::uint8_t> v(size, gk::no_init);
  gk::fill(v, 3);
  CHECK(gk::sum(v) == 3 * size);
  const auto block = gk::as_matrix(v.subspan(0, size - 1), 4, (size - 1) / 4);
  gk::fill(gk::transpose(block), 1);
  CHECK(gk::sum(v) == size + 2);
}
