#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <gpukit/fft.hpp>

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <memory>
#include <numbers>
#include <random>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/checks.hpp"
#include "support/conditions.hpp"
#include "support/ordering.hpp"

namespace {

using exact = std::vector<std::complex<double>>;
using number = gk::complex<float>;
using signal_vector = gk::device_vector<number>;
using signal_matrix = gk::device_matrix<number>;

template <class T>
std::vector<T> noise(std::size_t size, unsigned seed = 1) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<gk::detail::real_part<T>> draw(-1, 1);
  std::vector<T> values(size);
  for (T& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      value = draw(engine);
    } else {
      value = {draw(engine), draw(engine)};
    }
  }
  return values;
}

template <class T>
exact widened(const std::vector<T>& values) {
  exact wide;
  for (const T& value : values) {
    if constexpr (std::is_arithmetic_v<T>) {
      wide.emplace_back(value);
    } else {
      wide.emplace_back(value.real(), value.imag());
    }
  }
  return wide;
}

std::complex<double> root_of_unity(std::size_t power, std::size_t n) {
  return std::polar(
      1.0, -2 * std::numbers::pi * static_cast<double>(power % n) / static_cast<double>(n));
}

/// The first `bins` of each row's transform, by the definition.
exact direct(const exact& x, std::size_t n, std::size_t bins) {
  exact roots(n);
  for (std::size_t k = 0; k < n; ++k) roots[k] = root_of_unity(k, n);
  exact spectrum(x.size() / n * bins);
  for (std::size_t i = 0; i < spectrum.size(); ++i) {
    for (std::size_t j = 0; j < n; ++j)
      spectrum[i] += x[i / bins * n + j] * roots[i % bins * j % n];
  }
  return spectrum;
}

exact direct(const exact& x, std::size_t n) { return direct(x, n, n); }

exact transposed(const exact& x, std::size_t cols) {
  exact result(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) result[i % cols * (x.size() / cols) + i / cols] = x[i];
  return result;
}

exact direct2(const exact& x, std::size_t rows, std::size_t cols) {
  return transposed(direct(transposed(direct(x, cols), cols), rows), rows);
}

/// The relative error, in epsilons of `T`'s precision. It is NaN if any element is.
template <class T>
double epsilons_off(const std::vector<T>& values, const exact& expected) {
  if (values.size() != expected.size()) return std::numeric_limits<double>::infinity();
  const exact actual = widened(values);
  double wrong = 0;
  double whole = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    wrong += std::norm(actual[i] - expected[i]);
    whole += std::norm(expected[i]);
  }
  using part = gk::detail::real_part<gk::detail::device_element<T>>;
  return std::sqrt(wrong / whole) / std::numeric_limits<part>::epsilon();
}

template <class Array>
double epsilons_off(const Array& values, const exact& expected) {
  return epsilons_off(values.to_host(), expected);
}

constexpr double tolerance = 100;

}  // namespace

TEMPLATE_TEST_CASE("fft and ifft match the definition at any length", "[fft]", float, double) {
  for (const std::size_t n : {1U, 2U, 3U, 8U, 31U, 37U, 60U, 262U, 1009U, 1024U}) {
    CAPTURE(n);
    const auto values = noise<gk::complex<TestType>>(n);
    const gk::device_vector<gk::complex<TestType>> x(values);
    const auto spectrum = gk::fft(x);
    const auto before = spectrum.to_host();
    CHECK(epsilons_off(spectrum, direct(widened(values), n)) < tolerance);
    CHECK(epsilons_off(gk::ifft(spectrum), widened(values)) < tolerance);
    CHECK_ELEMENTS(x, values);
    CHECK_ELEMENTS(spectrum, before);
  }
}

TEMPLATE_TEST_CASE("rfft and irfft work by row and keep their inputs", "[fft]", float, double) {
  for (const std::size_t n : {1U, 2U, 3U, 16U, 74U, 257U}) {
    CAPTURE(n);
    const auto values = noise<TestType>(3 * n);
    const gk::device_matrix<TestType> x(3, n, values);
    const auto spectrum = gk::rfft(x);
    const auto before = spectrum.to_host();
    CHECK(spectrum.cols() == n / 2 + 1);
    CHECK(epsilons_off(spectrum, direct(widened(values), n, n / 2 + 1)) < tolerance);
    CHECK(epsilons_off(gk::irfft(spectrum, n), widened(values)) < tolerance);
    if (n % 2 == 0) CHECK(epsilons_off(gk::irfft(spectrum), widened(values)) < tolerance);
    CHECK_ELEMENTS(x, values);
    CHECK_ELEMENTS(spectrum, before);
  }
}

TEST_CASE("a large prime length is fast and accurate", "[fft]") {
  constexpr std::size_t n = 100'003;
  const auto values = noise<gk::complex<double>>(n);
  const exact x = widened(values);
  const auto spectrum = gk::fft(gk::device_vector<gk::complex<double>>(values));
  for (const std::size_t k : {0U, 1U, 54'321U, 100'002U}) {
    std::complex<double> sum;
    for (std::size_t j = 0; j < n; ++j) sum += x[j] * root_of_unity(j * k, n);
    CHECK(gk::abs(spectrum.get(k) - gk::complex<double>(sum)) < 1e-9);
  }
  CHECK(epsilons_off(gk::ifft(spectrum), x) < tolerance);
}

TEST_CASE("irfft ignores the imaginary parts that a real signal cannot have", "[fft][sanitize]") {
  for (const std::size_t n : {1U, 2U, 7U, 8U, 74U, 1024U}) {
    CAPTURE(n);
    const std::size_t bins = n / 2 + 1;
    const auto values = noise<float>(2 * n);
    auto spectrum = gk::rfft(gk::device_matrix<float>(2, n, values)).to_host();
    for (const std::size_t first : {std::size_t{0}, bins}) {
      spectrum[first] += number(0, 5);
      if (n % 2 == 0) spectrum[first + bins - 1] += number(0, NAN);
    }
    CHECK(epsilons_off(gk::irfft(signal_matrix(2, bins, spectrum), n), widened(values)) <
          tolerance);
  }
}

static_assert(std::is_same_v<gk::fft_plan<float>::spectrum_type, gk::complex<float>>);

TEST_CASE("a matrix is transformed by row, or by fft2 along both axes", "[fft][sanitize]") {
  using sizes = std::pair<std::size_t, std::size_t>;
  for (const auto& dims : std::vector<sizes>{{1, 1}, {1, 6}, {6, 1}, {4, 8}, {37, 5}, {6, 41}}) {
    const std::size_t rows = dims.first;
    const std::size_t cols = dims.second;
    CAPTURE(rows, cols);
    const auto values = noise<number>(rows * cols);
    const exact wide = widened(values);
    signal_matrix x(rows, cols, values);
    CHECK(epsilons_off(gk::fft(x), direct(wide, cols)) < tolerance);
    CHECK(epsilons_off(gk::ifft(gk::fft(x)), wide) < tolerance);
    CHECK(epsilons_off(gk::fft2(x), direct2(wide, rows, cols)) < tolerance);
    CHECK(epsilons_off(gk::ifft2(gk::fft2(x)), wide) < tolerance);
    gk::fft2(x, x);
    CHECK(epsilons_off(x, direct2(wide, rows, cols)) < tolerance);
    gk::ifft2(x, x);
    CHECK(epsilons_off(x, wide) < tolerance);
  }
}

TEST_CASE("a tensor is transformed along its last axis, whatever its strides", "[fft][sanitize]") {
  const gk::device_tensor<number, 3> x({2, 3, 8}, noise<number>(48));
  const gk::device_tensor<number, 3> spectrum = gk::fft(x);
  CHECK(spectrum.shape() == x.shape());
  CHECK(epsilons_off(spectrum, direct(widened(x.to_host()), 8)) < tolerance);

  const auto turned = gk::permute(x, {2, 0, 1});
  gk::device_tensor<number, 3> out(x.shape());
  gk::fft(turned, gk::permute(out, {2, 0, 1}));
  CHECK(epsilons_off(gk::permute(out, {2, 0, 1}), direct(widened(turned.to_host()), 3)) <
        tolerance);

  const gk::device_tensor<float, 3> real({2, 3, 8}, noise<float>(48));
  const auto half = gk::rfft(real);
  CHECK(half.shape() == std::array<std::size_t, 3>{2, 3, 5});
  CHECK(epsilons_off(gk::irfft(half), widened(real.to_host())) < tolerance);
}

TEST_CASE("fft takes real numbers, integers, expressions and host ranges", "[fft]") {
  const auto values = noise<float>(12);
  const exact expected = direct(widened(values), 12);
  const gk::device_vector<float> x(values);
  CHECK(epsilons_off(gk::fft(x), expected) < tolerance);
  CHECK(epsilons_off(gk::fft(-(-x)), expected) < tolerance);

  const auto from_integers = gk::fft(std::vector{1, 2, 3, 4});
  STATIC_CHECK(std::is_same_v<decltype(from_integers)::value_type, gk::complex<double>>);
  CHECK(epsilons_off(from_integers, {{10, 0}, {-2, 2}, {-2, 0}, {-2, -2}}) < tolerance);

  std::vector<std::complex<float>> host(values.begin(), values.end());
  gk::fft(host, host);
  CHECK(epsilons_off(host, expected) < tolerance);

  gk::pinned_buffer<number> pinned(12);
  gk::fft(x, pinned);
  CHECK(epsilons_off(std::vector<number>(pinned.begin(), pinned.end()), expected) < tolerance);
}

TEST_CASE("transforms take any strides, alignment and overlap", "[fft][sanitize]") {
  const auto values = noise<number>(36);
  const exact wide = widened(values);

  SECTION("columns, in place") {
    signal_matrix x(4, 9, values);
    gk::fft(gk::transpose(x), gk::transpose(x));
    CHECK(epsilons_off(x, transposed(direct(transposed(wide, 9), 4), 4)) < tolerance);
  }
  SECTION("from rows to columns of the same memory") {
    signal_matrix x(6, 6, values);
    gk::fft(x.view(), gk::transpose(x));
    CHECK(epsilons_off(x, transposed(direct(wide, 6), 6)) < tolerance);
  }
  SECTION("a block, whose surroundings stay") {
    signal_matrix x(6, 6, values);
    const exact before = widened(x.block(1, 1, 3, 4).to_host());
    gk::fft(x.block(1, 1, 3, 4), x.block(2, 2, 3, 4));
    CHECK(epsilons_off(x.block(2, 2, 3, 4), direct(before, 4)) < tolerance);
    CHECK(x.get(3, 1) == values[19]);
  }
  SECTION("shifted") {
    signal_vector x(values);
    gk::fft(x.subspan(0, 32), x.subspan(3, 32));
    CHECK(epsilons_off(x.subspan(3, 32), direct({wide.begin(), wide.begin() + 32}, 32)) <
          tolerance);
    gk::ifft(x.subspan(3, 32), x.subspan(1, 32));
    CHECK(epsilons_off(x.subspan(1, 32), {wide.begin(), wide.begin() + 32}) < tolerance);
  }
  SECTION("real numbers at an odd offset") {
    gk::device_vector<float> x(noise<float>(20));
    const exact before = widened(x.subspan(1, 16).to_host());
    signal_vector spectrum(9);
    gk::rfft(x.subspan(1, 16), spectrum);
    CHECK(epsilons_off(spectrum, direct(before, 16, 9)) < tolerance);
    gk::irfft(spectrum, x.subspan(3, 16));
    CHECK(epsilons_off(x.subspan(3, 16), before) < tolerance);
  }
}

TEST_CASE("empty input gives empty output", "[fft]") {
  CHECK(gk::fft(signal_vector()).empty());
  CHECK(gk::irfft(signal_vector()).empty());
  CHECK(gk::rfft(gk::device_matrix<float>(0, 8)).cols() == 5);
  CHECK(gk::rfft(gk::device_matrix<float>(3, 0)).cols() == 0);
  CHECK(gk::irfft(signal_matrix(0, 5)).cols() == 8);
  CHECK(gk::ifft2(signal_matrix(3, 0)).rows() == 3);
  CHECK(gk::fft_plan<number>(0).forward(signal_vector()).empty());
}

TEST_CASE("wrong shapes and sizes are refused", "[fft]") {
  signal_vector five(5);
  signal_vector one(1);
  signal_matrix wide(2, 8);
  signal_matrix tall(8, 2);
  gk::device_matrix<float> real(2, 8);
  const gk::fft_plan<number> plan(16);
  using refusal = gk::argument_error;
  CHECK_REFUSED(refusal, gk::fft(five, one), "5 elements", "1 elements");
  CHECK_REFUSED(refusal, gk::fft2(wide, tall), "2 x 8", "8 x 2");
  CHECK_REFUSED(refusal, gk::rfft(real, wide), "2 x 5", "2 x 8");
  CHECK_REFUSED(refusal, gk::irfft(wide, real), "length 8", "5 frequency bins", "has 8");
  CHECK_REFUSED(refusal, gk::irfft(five, 10), "length 10", "6 frequency bins", "has 5");
  CHECK_REFUSED(refusal, gk::irfft(five, -8), "-8 is negative");
  CHECK_REFUSED(refusal, gk::irfft(one), "irfft(spectrum, 1)");
  CHECK_REFUSED(refusal, plan.forward(five), "1 x 16", "5 elements");
  CHECK_REFUSED(refusal, plan.inverse(wide, wide), "1 x 16", "2 x 8");
  CHECK_REFUSED(refusal, gk::fft_plan<float>(-1), "-1 is negative");
  CHECK_REFUSED(refusal, gk::fft_plan<float>(1LL << 40, 1LL << 40), "overflows");
#if !GPUKIT_CUDA
  CHECK_REFUSED(refusal, gk::fft_plan<float>(1LL << 40), "limit of 268435456");
#endif
}

TEST_CASE("running out of memory leaves the output as it was", "[fft]") {
  const signal_vector spectrum(noise<number>(65'537));
  gk::device_vector<float> out(131'072, 7.0F);
  {
    const test::memory_budget budget(65'536);
    CHECK_REFUSED(gk::out_of_memory, gk::irfft(spectrum, out), "limit");
  }
  CHECK_ELEMENTS(out, std::vector<float>(out.size(), 7.0F));
}

TEST_CASE("a plan is reused and moved", "[fft][sanitize]") {
  gk::fft_plan<float> first(3, 9);
  const gk::fft_plan<float> plan = std::move(first);
  CHECK(first.length() == 0);  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  CHECK((plan.rows() == 3 && plan.length() == 9 && plan.bins() == 5));
  const auto square = gk::fft_plan<number>::two_dimensional(3, 9);
  for (const unsigned seed : {1U, 2U}) {
    const auto values = noise<float>(27, seed);
    const gk::device_matrix<float> x(3, 9, values);
    CHECK(epsilons_off(plan.forward(x), direct(widened(values), 9, 5)) < tolerance);
    CHECK(epsilons_off(plan.inverse(plan.forward(x)), widened(values)) < tolerance);
    CHECK(epsilons_off(square.forward(x), direct2(widened(values), 3, 9)) < tolerance);
    CHECK(epsilons_off(square.inverse(square.forward(x)), widened(values)) < tolerance);
  }
}

TEST_CASE("the cache keeps the most recently used plans and no more", "[fft]") {
  const auto engine_for = [](std::size_t n) -> std::weak_ptr<gk::detail::fft_engine> {
    return gk::detail::cached_fft(gk::detail::fft_problem_for<number, number>({n, 4}), {}).engine;
  };
  const auto used = engine_for(100);
  const auto unused = engine_for(101);
  for (std::size_t i = 0; i + 1 < gk::detail::fft_cache::capacity; ++i) {
    CHECK_FALSE(unused.expired());
    CHECK(engine_for(100).lock() == used.lock());
    engine_for(102 + i);
  }
  CHECK_FALSE(used.expired());
  CHECK(unused.expired());
}

TEST_CASE("a transform follows the current stream and does not wait", "[fft]") {
  const gk::fft_plan<number> plan(64);
  signal_vector x(64);
  signal_vector spectrum(64);
  const gk::stream side;
  const gk::stream_scope scope(side);
  for (const float level : {1.0F, 2.0F}) {
    test::late_fill(x, level);
    plan.forward(x, spectrum);
    CHECK(gk::abs(spectrum.get(0) - 64 * level) < 1e-3F);
  }
  const test::held_stream held;
  plan.forward(x, spectrum);
  CHECK(held.nothing_waited());
}

TEST_CASE("threads share a plan and the cache", "[fft]") {
  constexpr std::size_t n = 262;
  const gk::fft_plan<number> plan(n);
  std::vector<int> right(4);
  std::vector<std::thread> threads;
  threads.reserve(right.size());
  for (unsigned t = 0; t < right.size(); ++t) {
    threads.emplace_back([&, t] {
      const gk::stream own;
      const gk::stream_scope scope(own);
      const auto values = noise<number>(n, t);
      const exact expected = direct(widened(values), n);
      const signal_vector x(values);
      for (std::size_t round = 0; round < 6; ++round) {
        if (epsilons_off(plan.forward(x), expected) < tolerance) ++right[t];
        if (epsilons_off(gk::fft(x), expected) < tolerance) ++right[t];
        const auto rows = noise<number>((1 + 6 * t + round) * 8, t);  // Evicts others' plans.
        const signal_matrix batch(rows.size() / 8, 8, rows);
        if (epsilons_off(gk::fft(batch), direct(widened(rows), 8)) < tolerance) ++right[t];
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == std::vector<int>(4, 18));
}

TEST_CASE("a graph replays a plan, and outlives it", "[fft]") {
  constexpr std::size_t n = 262;
  gk::device_vector<float> x(n);
  gk::device_vector<float> again(n);
  signal_vector spectrum(n / 2 + 1);
  gk::fft_plan<float> plan(n);
  gk::fft_plan<float> unused(8);
  const gk::graph both_ways = gk::graph::record([&] {
    plan.forward(x, spectrum);
    plan.inverse(spectrum, again);
    unused = {};
  });
  plan = {};
  for (const unsigned seed : {1U, 2U}) {
    const auto values = noise<float>(n, seed);
    gk::copy(values, x);
    both_ways.run();
    CHECK(epsilons_off(spectrum, direct(widened(values), n, n / 2 + 1)) < tolerance);
    CHECK(epsilons_off(again, widened(values)) < tolerance);
  }
  const auto record = [](auto body) { return gk::graph::record(body); };
  CHECK_REFUSED(gk::argument_error, record([&] { gk::rfft(x, spectrum); }), "make an fft_plan");
}

#if !GPUKIT_CUDA
TEST_CASE("a plan belongs to its device", "[fft]") {
  gk::emulation::set_device_count(2);
  {
    gk::fft_plan<number> plan(4);
    const gk::device_scope other(1);
    signal_vector x{1, 0, 0, 0};
    CHECK_REFUSED(gk::argument_error, plan.forward(x, x), "device 0", "device 1");
    CHECK(epsilons_off(gk::fft(x), exact(4, 1)) < tolerance);
    plan = gk::fft_plan<number>(4);
    CHECK(epsilons_off(plan.forward(x), exact(4, 1)) < tolerance);
  }
  gk::emulation::set_device_count(1);
}
#endif
