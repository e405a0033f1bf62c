// The reductions that return their result: reduce, sum, min and max.
#include "support/checks.hpp"
#include "support/windows.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <functional>
#include <limits>
#include <span>

namespace {

struct add_in_own_type {
  template <class T>
  GPUKIT_FN T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

/// Reduces `size` random elements from each of `offsets` on.
template <class T>
void check_reduce(test::random_source& random, std::size_t size,
                  std::initializer_list<std::size_t> offsets) {
  const std::vector<T> values = random.values<T>(size + std::max(offsets));
  const gk::device_vector<T> device(values);
  for (const std::size_t offset : offsets) {
    CAPTURE(size, offset);
    const T init = random.value<T>();
    T expected = init;
    for (std::size_t i = 0; i < size; ++i)
      expected = add_in_own_type{}(expected, values[offset + i]);
    CHECK(gk::reduce(device.subspan(offset, size), init, add_in_own_type{}) == expected);
  }
}

/// Adds labels, and counts any operand that is not a sum of real ones, which are all 1.
struct add_real_labels {
  int* strays;
  int most;

  __device__ test::label operator()(test::label a, test::label b) const {
    if (a.id < 1 || b.id < 1 || a.id > most || b.id > most) gk::atomic_add(strays, 1);
    return test::label(a.id + b.id);
  }
};

/// Fractions of mixed sign and magnitude, whose sum depends on the order of the additions.
template <class Real>
std::vector<Real> rough_values(std::size_t size) {
  test::random_source random(14);
  std::vector<Real> values(size);
  for (Real& value : values) {
    const auto whole = static_cast<Real>(static_cast<std::int64_t>(random.bits()) >> 11);
    value = std::ldexp(whole, -52 - static_cast<int>(random.between(0, 8)));
  }
  return values;
}

template <class Real, class Bits>
void check_sum_bits(std::size_t size, Bits expected) {
  CAPTURE(size);
  const std::vector<Real> values = rough_values<Real>(size);
  gk::device_vector<Real> room(size + 3);
  for (const std::size_t offset : {0U, 1U, 3U}) {
    gk::copy(values, room.subspan(offset, size));
    CHECK(std::bit_cast<Bits>(gk::sum(room.subspan(offset, size))) == expected);
  }
  gk::device_matrix<Real> pairs(size, 2);
  gk::copy(values, pairs.col(1));
  CHECK(std::bit_cast<Bits>(gk::sum(pairs.col(1))) == expected);

  long double exact = 0;
  for (const Real value : values) exact += value;
  const long double bound =
      std::numeric_limits<Real>::epsilon() * 8 * std::sqrt(static_cast<long double>(size));
  CHECK(std::abs(std::bit_cast<Real>(expected) - exact) < bound);
}

using bytes1024 = test::parts<std::uint64_t, 128>;

}  // namespace

#define EACH_ELEMENT_SIZE                                                                 \
  std::uint8_t, std::uint16_t, test::bytes3, float, double, test::bytes12, test::bytes16, \
      test::bytes72

TEMPLATE_TEST_CASE("reduce agrees with a loop at ragged sizes", "[sanitize]", EACH_ELEMENT_SIZE) {
  test::random_source random(15);
  for (const std::size_t size : {0U, 1U, 2U, 33U, 1000U, 8193U, 70'001U}) {
    check_reduce<TestType>(random, size, {0, 1});
  }
}

TEMPLATE_TEST_CASE("reduce agrees with a loop around each power of two", "", EACH_ELEMENT_SIZE) {
  test::random_source random(16);
  for (std::size_t power = 4; power * sizeof(TestType) <= 4U << 20; power *= 2) {
    for (const std::size_t size : {power - 1, power, power + 1, random.between(power, 2 * power)}) {
      check_reduce<TestType>(random, size, {0, random.between(1, 15)});
    }
  }
}

TEMPLATE_TEST_CASE("reduce agrees with a loop when a block has many tiles", "", std::uint8_t,
                   test::bytes12, test::bytes72) {
  test::random_source random(17);
  check_reduce<TestType>(random, (std::size_t{80} << 20) / sizeof(TestType) + 7, {0, 1});
}

TEST_CASE("reduce takes the largest accumulator", "[sanitize]") {
  test::random_source random(18);
  for (const std::size_t size : {1U, 33U, 4501U}) check_reduce<bytes1024>(random, size, {0});
}

TEST_CASE("reductions take any strides, on the device or the host", "[sanitize]") {
  test::random_source random(19);
  for (int trial = 0; trial < 20; ++trial) {
    const test::window part =
        test::random_window(random, random.between(1, 150), 4 + 4 * (trial % 9U));
    CAPTURE(part.rows, part.cols, part.offset, part.pitch, part.transposed);
    std::vector<unsigned> host = random.values<unsigned>(part.room());
    gk::device_vector<unsigned> device(host);
    std::vector<unsigned> inside(part.size());
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < part.size(); ++i) total += inside[i] = host[part.at(i)];
    CHECK(gk::sum(part.of(device)) == total);
    CHECK(gk::sum(part.of(host)) == total);
    CHECK(gk::min(part.of(device)) == std::ranges::min(inside));
    CHECK(gk::max(part.of(device)) == std::ranges::max(inside));
  }
}

TEST_CASE("the operator sees only real elements, and needs no identity", "[sanitize]") {
  gk::device_vector<int> strays(1);
  for (const int size : {1, 2, 513, 2049, 8193, 100'001}) {
    const gk::device_vector<test::label> ones(size, test::label(1));
    CHECK(gk::reduce(ones, test::label(1), add_real_labels{strays.data(), size}).id == size + 1);
  }
  CHECK(strays.get(0) == 0);
}

TEST_CASE("accumulators are wide enough") {
  CHECK(gk::sum(gk::device_vector<std::uint8_t>(260, 1)) == 260);
  CHECK(gk::sum(gk::device_vector<bool>(300, true)) == 300);
  CHECK(gk::sum(std::vector{INT_MIN, INT_MIN}) == 2LL * INT_MIN);
  CHECK(gk::sum(gk::device_vector<float>(1 << 25, 1)) == 33'554'432);
  CHECK(gk::reduce(std::vector<std::int64_t>{1LL << 40, 1}, 0, std::plus<>{}) == (1LL << 40) + 1);
  CHECK(gk::reduce(std::vector{0.5F, 0.25F}, 0, std::plus<>{}) == 0.75F);
  CHECK(gk::reduce(std::vector{0x1p24F, 1.0F}, 0.0, std::plus<>{}) == 0x1p24 + 1);
}

TEST_CASE("reduce takes lambdas, the standard's operators and expressions") {
  const gk::managed_buffer<int> v{1, 2, 3, 4};
  CHECK(gk::reduce(v, 2, std::multiplies<>{}) == 48);
  CHECK(gk::reduce(v, 8, std::bit_or<int>{}) == 15);
  CHECK(gk::reduce(v, -1, [] GPUKIT_FN(int a, int b) { return std::max(a, b); }) == 4);
  const std::size_t allocations = gk::memory_stats().allocations;
  CHECK(gk::sum(v * v + 1) == 34);
  CHECK(gk::memory_stats().allocations == allocations);
}

TEST_CASE("an empty sum is zero, and an empty min or max is refused") {
  const gk::device_vector<float> none;
  CHECK(gk::sum(none) == 0);
  CHECK(gk::sum(gk::device_matrix<float>(0, 1)) == 0);
  CHECK_REFUSED(gk::argument_error, gk::min(none), "min", "at least 1", "empty");
  CHECK_REFUSED(gk::argument_error, gk::max(none), "max", "at least 1", "empty");
}

TEMPLATE_TEST_CASE("min and max have no identity, keep NaN and order the zeros", "", float,
                   double) {
  using reals = gk::device_vector<TestType>;
  constexpr TestType infinity = std::numeric_limits<TestType>::infinity();
  CHECK(gk::min(reals(10, infinity)) == infinity);
  CHECK(gk::max(reals(10, -infinity)) == -infinity);
  CHECK(gk::max(reals{-1}) == -1);
  for (const int at : {0, 1, 8191, 20'000, 30'002}) {
    CAPTURE(at);
    reals v(30'003);
    v.set(at, -TestType{0});
    CHECK(std::signbit(gk::min(v)));
    CHECK(!std::signbit(gk::max(v)));
    v = -v;
    CHECK(std::signbit(gk::min(v)));
    CHECK(!std::signbit(gk::max(v)));
    v.set(at, std::numeric_limits<TestType>::quiet_NaN());
    CHECK(std::isnan(gk::min(v)));
    CHECK(std::isnan(gk::max(v)));
  }
}

// Only a change to the reduction's tuning may change these, and it does so on both back ends.
TEST_CASE("a sum has the same bits on every back end, alignment and stride") {
  check_sum_bits<float>(1000, 0x409a1d9cU);
  check_sum_bits<float>(1'000'003, 0x41cec890U);
  check_sum_bits<float>(10'000'019, 0xc455a8ecU);
  check_sum_bits<double>(1'000'003, std::uint64_t{0x4039d90fe06d7fb8});
  check_sum_bits<double>(17'000'023, std::uint64_t{0xc09674a5165b1a1a});  // Over 512 blocks.
}

TEST_CASE("counts pass 2^31 and 2^32", "[large]") {
  CHECK(gk::max(gk::iota<int>(INT_MAX)) == INT_MAX - 1);
  constexpr std::size_t last = std::size_t{1} << 32;
  CHECK(gk::max(gk::iota(last + 1)) == last);
  CHECK(gk::sum(gk::iota(last + 1)) == last / 2 * (last + 1));
}
