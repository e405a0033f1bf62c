// The CPU back end on one core, beside the plain loops that it stands in for.

#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "support/host.hpp"
#include "support/sampling.hpp"
#include "support/tiled_matmul.hpp"

namespace {

namespace gk = gpukit;

// Small whole numbers, so that every order of adding them gives the same result.
template <class T>
std::vector<T> random_digits(std::size_t size, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_int_distribution digit(-9, 9);
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(digit(engine));
  return values;
}

// The size is hidden from the compiler: knowing it, GCC vectorises the loop into one three times
// slower.
[[gnu::noinline]] void triple_loop(const int* a, const int* b, int* c, std::size_t size) {
  const volatile std::size_t hidden = size;
  const std::size_t n = hidden;
  for (std::size_t row = 0; row < n; ++row) {
    for (std::size_t col = 0; col < n; ++col) {
      int sum = 0;
      for (std::size_t k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
      c[row * n + col] = sum;
    }
  }
}

[[gnu::noinline]] void product_loop(const float* a, const float* b, float* c, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) c[i] = a[i] * b[i];
}

[[gnu::noinline]] float sum_loop(const std::vector<float>& values) {
  float total = 0;
  for (const float value : values) total += value;
  return total;
}

// Both sides write `out`: the virtual device's memory is the host's.
template <class T>
auto checked_against(gk::device_vector<T>& out, const std::vector<T>& expected,
                     const std::string& work) {
  return [&out, &expected, work](auto call) {
    std::fill_n(out.data(), out.size(), T{12345});
    const double seconds = bench::wall_seconds(call);
    bench::require(std::equal(expected.begin(), expected.end(), out.data()), work);
    return seconds;
  };
}

void tiled_kernel_row(bench::report& rows, const std::string& work) {
  constexpr std::size_t n = 1000;
  const gk::device_vector<int> a(random_digits<int>(n * n, 1));
  const gk::device_vector<int> b(random_digits<int>(n * n, 2));
  gk::device_vector<int> c(n * n);
  std::vector<int> expected(n * n);
  triple_loop(a.data(), b.data(), expected.data(), n);
  const auto peer = [&] { triple_loop(a.data(), b.data(), c.data(), n); };
  const auto ours = [&] {
    gk::launch(bench::tiled_matmul<int>, gk::launch_config::cover_2d(n, n), a, b, c, n);
  };
  rows.add(work, "the triple loop",
           bench::in_turn(3, checked_against(c, expected, work), peer, ours), {0.2, 0.33});
}

void transform_row(bench::report& rows, const std::string& work) {
  constexpr std::size_t n = 10'000'000;
  const gk::device_vector<float> a(random_digits<float>(n, 3));
  const gk::device_vector<float> b(random_digits<float>(n, 4));
  gk::device_vector<float> c(n);
  std::vector<float> expected(n);
  product_loop(a.data(), b.data(), expected.data(), n);
  const auto peer = [&] { product_loop(a.data(), b.data(), c.data(), n); };
  const auto ours = [&] { gk::transform(a, b, c, [](float x, float y) { return x * y; }); };
  rows.add(work, "a plain loop", bench::in_turn(21, checked_against(c, expected, work), peer, ours),
           {0.33, 1.0});
}

void sum_row(bench::report& rows, const std::string& work) {
  const std::vector<float> values = random_digits<float>(10'000'000, 5);
  const gk::device_vector<float> on_device(values);
  long exact = 0;
  for (const float value : values) exact += std::lround(value);
  const auto sample = [&](auto call) {
    float total = 0;
    const double seconds = bench::wall_seconds([&] { total = call(); });
    bench::require(std::lround(total) == exact, work);
    return seconds;
  };
  const auto peer = [&] { return sum_loop(values); };
  const auto ours = [&] { return gk::sum(on_device); };
  rows.add(work, "a plain loop", bench::in_turn(21, sample, peer, ours), {0.33, 1.0});
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, bench::processor_name, [](bench::report& rows) {
    const bench::one_core batch_job;
    if (const char* work = "16 x 16 tiled kernel, n = 1000"; rows.wants(work)) {
      tiled_kernel_row(rows, work);
    }
    if (const char* work = "transform, 1e7 floats"; rows.wants(work)) transform_row(rows, work);
    if (const char* work = "sum, 1e7 floats"; rows.wants(work)) sum_row(rows, work);
  });
}
