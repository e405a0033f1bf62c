#include "support/checks.hpp"
#include "support/data.hpp"

#include <catch2/catch_template_test_macros.hpp>

#if GPUKIT_CUDA
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

#include <cmath>
#include <limits>
#include <type_traits>

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

template <class T>
T with_bits(unsigned bits) {
  return T::from_bits(static_cast<std::uint16_t>(bits));
}

template <class T>
std::vector<T> every_value() {
  std::vector<T> all;
  all.reserve(0x10000);
  for (unsigned bits = 0; bits < 0x10000; ++bits) all.push_back(with_bits<T>(bits));
  return all;
}

/// The format's definition, read as if the greatest exponent were an ordinary one.
template <class T>
double magnitude(unsigned bits) {
  constexpr int fraction = std::is_same_v<T, gk::half> ? 10 : 7;
  constexpr int bias = std::is_same_v<T, gk::half> ? 15 : 127;
  const int exponent = static_cast<int>(bits >> fraction);
  const unsigned digits = bits % (1U << fraction) + (exponent == 0 ? 0 : 1U << fraction);
  return std::ldexp(digits, (exponent == 0 ? 1 : exponent) - bias - fraction);
}

template <class T>
constexpr unsigned infinite_bits = std::is_same_v<T, gk::half> ? 0x7c00 : 0x7f80;

/// A NaN's payload is not promised.
template <class T>
std::vector<float> comparable(const std::vector<T>& values) {
  std::vector<float> all(values.begin(), values.end());
  for (float& each : all) {
    if (std::isnan(each)) each = std::numeric_limits<float>::quiet_NaN();
  }
  return all;
}

}  // namespace

TEMPLATE_TEST_CASE("every 16-bit float widens exactly and comes back", "", gk::half, gk::bfloat16) {
  for (const TestType value : every_value<TestType>()) {
    const unsigned size = value.bits() & 0x7fffU;
    const float wide = value;
    const double exact = size == infinite_bits<TestType> ? infinity : magnitude<TestType>(size);
    const bool right = size > infinite_bits<TestType>
                           ? std::isnan(wide) && std::isnan(static_cast<float>(TestType(wide)))
                           : std::fabs(wide) == exact &&
                                 std::signbit(wide) == (size != value.bits()) &&
                                 TestType(wide).bits() == value.bits();
    if (!right) FAIL("the bits " << value.bits() << " widen to " << wide);
  }
  SUCCEED();
}

TEMPLATE_TEST_CASE("16-bit floats round to nearest, and ties to even", "", gk::half, gk::bfloat16) {
  std::vector<float> inputs{infinity, std::numeric_limits<float>::max(), 0x1p-149F};
  std::vector<TestType> expected(2, with_bits<TestType>(infinite_bits<TestType>));
  expected.push_back(with_bits<TestType>(0));
  // Every gap, from the one below the least subnormal to the one that overflows.
  for (unsigned bits = 0; bits < infinite_bits<TestType>; ++bits) {
    const double middle = (magnitude<TestType>(bits) + magnitude<TestType>(bits + 1)) / 2;
    const auto tie = static_cast<float>(middle);
    inputs.insert(inputs.end(), {std::nextafter(tie, 0.0F), -tie, std::nextafter(tie, infinity)});
    expected.insert(expected.end(),
                    {with_bits<TestType>(bits), -with_bits<TestType>(bits + bits % 2),
                     with_bits<TestType>(bits + 1)});
    if (TestType(std::nextafter(middle, 0.0)).bits() != bits ||
        TestType(std::nextafter(middle, 1e300)).bits() != bits + 1) {
      FAIL("a double next to " << middle << " is rounded twice");
    }
  }
  CHECK_ELEMENTS(std::vector<TestType>(inputs.begin(), inputs.end()), expected);
  CHECK_ELEMENTS(gk::cast<TestType>(gk::device_vector<float>(inputs)), expected);
}

TEMPLATE_TEST_CASE("16-bit floats agree on the device and the host", "", gk::half, gk::bfloat16) {
  const std::vector<TestType> a = every_value<TestType>();
  std::vector<TestType> b, expected;
  test::random_source random(41);
  for (const TestType x : a) {
    const TestType y = a[random.between(0, 0xffff)];
    b.push_back(y);
    expected.push_back(x * y + x / 3 - y);
  }
  const gk::device_vector<TestType> x(a), y(b);
  CHECK_ELEMENTS(comparable(gk::cast<float>(x).to_host()), comparable(a));
  CHECK_ELEMENTS(comparable((x * y + x / 3 - y).to_host()), comparable(expected));
}

TEST_CASE("16-bit floats have their formats' limits and promote as documented") {
  using limits = std::numeric_limits<gk::half>;
  STATIC_CHECK(std::is_same_v<decltype(gk::half{} * 2), gk::half>);
  STATIC_CHECK(std::is_same_v<decltype(gk::half{} * 2.0F), float>);
  STATIC_CHECK(std::is_same_v<decltype(gk::half{} + gk::bfloat16{}), float>);
  CHECK(static_cast<float>(limits::max()) == 65504.0F);
  CHECK(static_cast<float>(limits::min()) == 0x1p-14F);
  CHECK(static_cast<float>(limits::denorm_min()) == 0x1p-24F);
  CHECK(static_cast<float>(limits::epsilon()) == 0x1p-10F);
  CHECK(static_cast<float>(std::numeric_limits<gk::bfloat16>::max()) == 0x1.fep127F);
}

TEMPLATE_TEST_CASE("16-bit floats compare as numbers, also beside CUDA's own types", "", gk::half,
                   gk::bfloat16) {
  const TestType low = -2, high = 1, zero = 0;
  const TestType nan = std::numeric_limits<TestType>::quiet_NaN();
  CHECK((low < high && low <= high && high > low && high >= low && low != high));
  CHECK((zero == -zero && zero <= -zero && high == 1 && high < 1.5F));
  CHECK((high != nan && !(high == nan) && !(high < nan) && !(high >= nan)));
}

TEST_CASE("halves are summed as float", "[sanitize]") {
  CHECK(gk::sum(gk::device_vector<gk::half>(5001, gk::half(100))) == 500100.0F);
}
