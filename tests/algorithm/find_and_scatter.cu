#include "support/checks.hpp"
#include "support/conditions.hpp"
#include "support/data.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace {

using ints = gk::device_vector<int>;
using gk::argument_error;

constexpr double infinity = std::numeric_limits<double>::infinity();

struct is_at_least {
  std::uint64_t bound;
  GPUKIT_FN bool operator()(std::uint64_t x) const { return x >= bound; }
};

/// Checks against a search of the documented edges, with the data aligned and not.
template <class T>
void check_histogram(const std::vector<T>& values, std::size_t bins, double low, double high) {
  std::vector<double> edges;
  for (std::size_t k = 1; k < bins; ++k)
    edges.push_back(low + static_cast<double>(k) * (high - low) / static_cast<double>(bins));
  const gk::device_vector<T> all(values);
  for (const std::size_t offset : {0U, 1U}) {
    CAPTURE(values.size(), offset, bins, low, high);
    std::vector<std::uint64_t> expected(bins);
    for (std::size_t i = offset; i < values.size(); ++i) {
      const double x = values[i];
      const auto bin = std::ranges::upper_bound(edges, x) - edges.begin();
      if (x >= low && x < high) ++expected[static_cast<std::size_t>(bin)];
    }
    CHECK_ELEMENTS(gk::histogram(all.subspan(offset, all.size() - offset), bins, low, high),
                   expected);
  }
}

}  // namespace

TEST_CASE("find gives the first match, or nothing", "[sanitize]") {
  for (const std::size_t offset : {0U, 1U}) {
    ints all(70001 + offset);
    const auto x = all.subspan(offset, 70001);
    CHECK_FALSE(gk::find(x, 7).has_value());
    CHECK_FALSE(gk::find(x.subspan(0, 0), 0).has_value());
    for (const std::size_t at : {70000U, 40001U, 4096U, 4095U, 2U, 1U, 0U}) {
      x.set(at, 7);
      CHECK(gk::find(x, 7).value_or(SIZE_MAX) == at);
    }
  }
  const gk::device_matrix<int> m(2, 3, {1, 2, 3, 4, 5, 5});
  CHECK(gk::find(m, 5).value_or(gk::position{}) == gk::position{1, 1});
}

TEST_CASE("find_if stops early") {
  // Reading all of these would take hours.
  const auto numbers = gk::iota<std::uint64_t>(std::size_t{1} << 56);
  CHECK(gk::find_if(numbers, is_at_least{1001}).value_or(0) == 1001);
}

TEST_CASE("histograms of bytes agree with a loop", "[sanitize]") {
  test::random_source random(61);
  for (const std::size_t size : {1U, 77U, 40001U}) {
    const std::vector<std::uint8_t> bytes = random.values<std::uint8_t>(size);
    check_histogram(bytes, 256, 0, 256);
    check_histogram(bytes, 7, 10.5, 200);
    check_histogram(random.values<std::int8_t>(size), 5, -6, 4);
  }
}

TEST_CASE("histograms of floats agree with a loop, at the edges too", "[sanitize]") {
  test::random_source random(62);
  const float huge = std::numeric_limits<float>::infinity();
  std::vector<float> x{0, -0.0F, huge, -huge, std::numeric_limits<float>::quiet_NaN()};
  for (int k = -11; k <= 11; ++k) {
    const float edge = static_cast<float>(k) / 10;
    x.insert(x.end(), {std::nextafter(edge, -huge), edge, std::nextafter(edge, huge)});
  }
  while (x.size() < 20001) x.push_back(static_cast<float>(random.between(0, 2200)) / 1000 - 1.1F);
  for (const std::size_t bins : {1U, 20U, 1000U, 8192U, 8193U, 20000U})
    check_histogram(x, bins, -1, 1);
}

TEST_CASE("a histogram counts elements that all hit one bin") {
  check_histogram(std::vector<std::uint8_t>(300001, 255), 256, 0, 256);
  check_histogram(std::vector<float>(300001, 0.5F), 10, 0, 1);
  check_histogram(std::vector<float>(300001, 0.5F), 10000, 0, 1);
}

TEST_CASE("a histogram needs bins and a finite range") {
  const gk::device_vector<float> x(3);
  CHECK_REFUSED(argument_error, gk::histogram(x, 0, 0, 1), "0 bins");
  CHECK_REFUSED(argument_error, gk::histogram(x, 4, 1, 1), "low below high");
  CHECK_REFUSED(argument_error, gk::histogram(x, 4, 2, 1), "low below high");
  CHECK_REFUSED(argument_error, gk::histogram(x, 4, 0, infinity), "finite");
}

TEST_CASE("scatter_add agrees with a loop", "[sanitize]") {
  test::random_source random(63);
  for (const std::size_t slots : {1U, 5U, 1000U, 20000U}) {
    for (const std::size_t size : {0U, 77U, 20001U}) {
      CAPTURE(slots, size);
      const std::vector<int> values = random.values<int>(size);
      std::vector<int> indices, expected = random.values<int>(2 * slots);
      gk::device_matrix<int> out(slots, 2, expected);
      for (const int value : values) {
        const std::size_t slot = random.between(0, slots - 1);
        indices.push_back(static_cast<int>(slot));
        expected[2 * slot + 1] += value;
      }
      gk::scatter_add(ints(values), ints(indices), out.col(1));
      CHECK_ELEMENTS(out, expected);
    }
  }
}

TEST_CASE("scatter_add takes a scalar, and inputs that are its output") {
  gk::device_vector<float> counts(2);
  gk::scatter_add(0.5F, ints(100001, 1), counts);
  CHECK_ELEMENTS(counts, {0.0F, 50000.5F});
  ints x{1, 2, 0};
  gk::scatter_add(x, x, x);
  CHECK_ELEMENTS(x, {1, 3, 2});
}

TEST_CASE("scatter_add skips and reports an index that is out of range", "[sanitize]") {
  const ints values{1, 2, 4};
  ints indices{0, 0, 1}, all(4), none;
  const auto out = all.subspan(1, 2);
  gk::graph recorded = gk::graph::record([&] { gk::scatter_add(values, indices, out); });
  for (const int bad : {2, -1}) {
    indices.set(1, bad);
    const std::string index = "index " + std::to_string(bad);
    CHECK_REFUSED(gk::kernel_fault, gk::scatter_add(values, indices, out), "scatter_add", index);
    CHECK_REFUSED(gk::kernel_fault, recorded.run(), "scatter_add", index);
  }
  indices.set(1, 0);
  recorded.run();
  CHECK_ELEMENTS(all, {0, 7, 20, 0});
  CHECK_REFUSED(gk::kernel_fault, gk::scatter_add(values, indices, none), "below 0");
  CHECK_REFUSED(argument_error, gk::scatter_add(all, indices, out), "4 elements", "3 elements");
}

TEST_CASE("scatter_add adds both parts of complex values") {
  using number = gk::complex<float>;
  const gk::device_vector<number> values{number(1, 2), number(3, 4), number(5, -7)};
  gk::device_vector<number> out(2, number(10, 20));
  gk::scatter_add(values, ints{1, 0, 1}, out);
  CHECK_ELEMENTS(out, {number(13, 24), number(16, 15)});
}

TEST_CASE("find takes a host range in chunks, and gives the first match") {
  std::vector<int> host(1'000'003);
  host[1000] = host[900'000] = 7;
  host.back() = 8;
  const test::memory_budget only_chunks(test::mebibyte);
  CHECK(gk::find(host, 7).value_or(0) == 1000);
  CHECK(gk::find(host, 8).value_or(0) == host.size() - 1);
  CHECK_FALSE(gk::find(host, 9).has_value());
}

TEST_CASE("a value on an edge is in the bin that starts there") {
  for (const std::size_t span : {1000U, 255U, 49U}) {
    for (std::size_t bins = 1; bins <= 100; ++bins) {
      CAPTURE(span, bins);
      std::vector<std::uint64_t> expected(bins);
      for (std::size_t i = 0; i < span; ++i) ++expected[i * bins / span];
      const auto high = static_cast<double>(span) - 7;
      CHECK_ELEMENTS(gk::histogram(gk::iota<int>(span, -7), bins, -7, high), expected);
    }
  }
  CHECK_ELEMENTS(gk::histogram(std::vector{1.6e308, 0.5e308}, 4, 0, 1.7e308), {0, 1, 0, 1});
}

TEST_CASE("scatter_add rounds each sum as += does, not each value") {
  for (const std::size_t count : {1U, 2U, 9U, 3001U}) {
    for (const float amount : {-0.5F, 0.5F, -1.5F, 2.25F, -2.0F}) {
      for (const int start : {3, -3, 0, 2000}) {
        CAPTURE(count, amount, start);
        ints cell{start};
        gk::scatter_add(amount, gk::zeros<int>(count), cell);
        int expected = start;
        for (std::size_t i = 0; i < count; ++i) {
          expected = static_cast<int>(static_cast<float>(expected) + amount);
        }
        CHECK(cell.get(0) == expected);
      }
    }
  }
  gk::device_vector<std::uint8_t> bytes{3, 3};
  gk::scatter_add(std::vector{-0.5F, 1.5F}, ints{0, 1}, bytes);
  CHECK_ELEMENTS(bytes, {2, 4});
  gk::device_vector<gk::half> halves{-60000};
  gk::scatter_add(1e5F, gk::zeros<int>(1), halves);
  CHECK(halves.get(0) == gk::half(40000));
}
