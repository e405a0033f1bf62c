// top_k and quantiles on arrays that are large enough to be sampled; masks, scatters and
// permutations. tests/numpy holds the small cases and the axes to NumPy.
#include <gpukit/sort.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/data.hpp"

namespace {

namespace sorting = gk::detail::sorting;
constexpr std::size_t sampled_size = GPUKIT_CUDA != 0 ? 1'200'002 : sorting::least_sampled_size + 6;

// The last two mislead the sample: one makes the bracket miss, and one makes it overflow.
std::vector<std::vector<float>> hard_arrays() {
  std::vector<std::vector<float>> arrays(6, std::vector<float>(sampled_size));
  test::random_source random(6);
  for (std::size_t i = 0; i < sampled_size; ++i) {
    arrays[0][i] = static_cast<float>(random.between(0, 1 << 20)) - 500'000;
    arrays[1][i] = static_cast<float>(i);
    arrays[3][i] = static_cast<float>(random.between(0, 1));
  }
  const std::size_t count = sorting::sample_size_for(sampled_size);
  for (std::size_t number = 0; number < count; ++number) {
    const std::size_t i = sorting::sampled_index(number, count, sampled_size);
    arrays[4][i] = -1 - static_cast<float>(number);
    arrays[5][i] = static_cast<float>(number) - static_cast<float>(count) / 2;
  }
  return arrays;
}

}  // namespace

TEST_CASE("top_k and median agree with a sort, whatever the data", "[sanitize]") {
  for (const std::vector<float>& values : hard_arrays()) {
    CAPTURE(values[1], values[2]);
    const gk::device_vector<float> x(values);
    const std::vector<std::size_t> order = gk::argsort(x, std::greater<>{}).to_host();
    for (const int k : {1, 100, 1025}) {  // The last is too many for first_few_kernel.
      const auto [best, places] = gk::top_k(x, k);
      CHECK_ELEMENTS(places, {order.begin(), order.begin() + k});
      CHECK_ELEMENTS(best, gk::eval(gk::gather(x, places)).to_host());
    }
    const float middle =
        (values[order[sampled_size / 2 - 1]] + values[order[sampled_size / 2]]) / 2;
    CHECK(gk::median(x) == middle);
    CHECK_ELEMENTS(x, values);
  }
}

TEMPLATE_TEST_CASE("top_k takes the first of many ties, whatever the length of a pack", "",
                   std::uint8_t, double) {
  std::vector<TestType> values(sampled_size);
  for (std::size_t i = 0; i < sampled_size; ++i) values[i] = i % 3 == 0 ? 2 : 1;
  const gk::device_vector<TestType> x(values);
  std::vector<std::size_t> expected(500);
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = 3 * i;
  CHECK_ELEMENTS(gk::top_k(x, expected.size()).indices, expected);
  CHECK_ELEMENTS(gk::top_k(x.subspan(3, sampled_size - 3), expected.size()).indices, expected);
}

TEST_CASE("a selection sorts only a small part of ordinary data") {
  const gk::device_vector<float> x = gk::random::normal(16 * sorting::least_sampled_size, 7);
  const std::size_t before = gk::memory_stats().allocated_bytes;
  CHECK(std::abs(gk::median(x)) < 0.01);
  CHECK(gk::memory_stats().allocated_bytes - before < x.size() * sizeof(float));
}

TEST_CASE("quantiles reach both ends of a sampled array, and see one NaN anywhere") {
  gk::device_vector<float> x = gk::reverse(gk::iota<float>(sampled_size));
  const auto rest = x.subspan(1, sampled_size - 1);
  constexpr auto last = static_cast<float>(sampled_size - 2);
  CHECK_ELEMENTS(gk::quantile(rest, {0, 0.25, 1}), {0, last / 4, last});
  x.set(12'345, -std::numeric_limits<float>::quiet_NaN());
  CHECK(std::isnan(gk::quantile(x, 0.1)));
  CHECK_ELEMENTS(gk::top_k(x, 2).indices, {0, 1});
  CHECK(gk::top_k(x, x.size()).indices.get(x.size() - 1) == 12'345);
}

TEST_CASE("a quantile is finite between the largest numbers, and NaN of none") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  using floats = gk::device_vector<float>;
  CHECK(gk::median(floats{1, infinity}) == infinity);
  CHECK(gk::median(floats{-infinity, 1, 2}) == 1);
  CHECK_ELEMENTS(gk::quantile(floats{1, 2}, {0.5}), {1.5F});
  floats steps(11, infinity);
  gk::fill(steps.subspan(0, 4), 0.0F);
  CHECK_ELEMENTS(gk::quantile(steps, 0.3, gk::along(0)), {0});
  CHECK(!std::signbit(gk::median(floats{-0.0F})));
  CHECK(std::isnan(gk::median(floats{})));
  CHECK(sorting::quantile_place::of(0.5, 2).between(-1.5e308, 1.5e308) == 0);
}

TEST_CASE("a k past the size and a q outside 0 to 1 are refused") {
  using gk::argument_error;
  const gk::device_vector<float> x{1, 2, 3};
  CHECK(gk::top_k(x, 0).values.empty());
  CHECK_REFUSED(argument_error, gk::top_k(x, 4), "k is 4, but the array has only 3");
  CHECK_REFUSED(argument_error, gk::top_k(x, -1), "-1");
  CHECK_REFUSED(argument_error, gk::top_k(x, 4, gk::along(0)), "the axis has only 3");
  CHECK_REFUSED(argument_error, gk::quantile(x, 95), "q is 95", "percentile");
  CHECK_REFUSED(argument_error, gk::quantile(x, {0.5, -0.1}), "q is -0.1");
  CHECK_REFUSED(argument_error, gk::quantile(x, std::nan("")), "from 0 to 1");
}

TEST_CASE("a mask gives indices and elements, and scatter puts them back", "[sanitize]") {
  const auto values = test::random_source(8).values<float>(5003);
  std::vector<std::size_t> places;
  std::vector<float> positive, clipped(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] <= 0) continue;
    places.push_back(i);
    positive.push_back(clipped[i] = values[i]);
  }
  gk::device_vector<float> x(values), out(values.size());
  CHECK_ELEMENTS(gk::nonzero(x > 0), places);
  CHECK_ELEMENTS(gk::copy_if(x, x > 0), positive);
  CHECK(gk::copy_if(x, x > 100).empty());
  gk::scatter(positive, places, out);
  CHECK_ELEMENTS(out, clipped);
  CHECK_REFUSED(gk::argument_error, gk::copy_if(positive, x > 0), "sizes must match");
  places[1] = out.size();
  CHECK_REFUSED(gk::kernel_fault, gk::scatter(positive, places, out), "scatter met index 5003");

  gk::scatter(x, gk::reverse(gk::iota<int>(x.size())), x);
  CHECK_ELEMENTS(x, {values.rbegin(), values.rend()});
}

TEST_CASE("a permutation has each index once, in the order of the seed's random integers") {
  const std::vector<std::size_t> shuffled = gk::random::permutation(1000, 9).to_host();
  const auto draws = gk::eval(gk::random::integers<std::uint64_t>(1000, 9)).to_host();
  std::vector<std::size_t> expected = test::counting<std::size_t>(1000);
  std::ranges::sort(expected, {}, [&](std::size_t i) { return draws[i]; });
  CHECK_ELEMENTS(shuffled, expected);
  CHECK(gk::random::permutation(0, 9).empty());
}
