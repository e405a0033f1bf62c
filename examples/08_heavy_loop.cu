// A GPU pays off when there is much work for each byte copied. Here it is 1,000 steps an element.
#include <gpukit/gpukit.hpp>

#include <chrono>
#include <cmath>

#include "example.hpp"

namespace gk = gpukit;

constexpr int full_size = 10'000'000;

GPUKIT_FN float iterate(float x, float y) {
  float v = x + y;
  for (int step = 0; step < 1000; ++step) v = v * 1.00001f + std::sqrt(v) + std::sin(v);
  return v;
}

void exercise(int n) {
  std::vector<float> x(n), y(n), z(n);
  for (int i = 0; i < n; ++i) {
    x[i] = 1 + static_cast<float>(i) * 1e-6f;
    y[i] = 2 + static_cast<float>(i) * 1e-6f;
  }

  // time() gives the wall time, here with the copies included.
  const gk::timing device = gk::time(
      [&] { gk::transform(x, y, z, [] GPUKIT_FN(float a, float b) { return iterate(a, b); }); });

  // The whole loop would take minutes on one core, so run it on a sample.
  const int stride = std::max(1, n / 2000);
  std::vector<float> expected;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < n; i += stride) expected.push_back(iterate(x[i], y[i]));
  const std::chrono::duration<double> sample = std::chrono::steady_clock::now() - start;

  // The device's sin and fused multiply-add round differently from the host's.
  constexpr double tolerance = 1e-5 * 250'000;
  std::vector<float> actual;
  for (int i = 0; i < n; i += stride) actual.push_back(z[i]);
  example::check_each("a sample", actual, [&](auto i) { return expected[i]; }, tolerance);
  example::check("first", z.front(), 250'997.9, tolerance);
  if (n == full_size) example::check("last", z.back(), 254'530.6, tolerance);

  std::cout << "  transform: " << device.seconds << " s\n"
            << "  plain loop: " << sample.count() * n / static_cast<double>(expected.size())
            << " s, extrapolated from " << expected.size() << " elements\n";
}

int main(int argc, char** argv) {
  return example::run(
      argc, argv, exercise,
      {.title = "Port a heavy loop", .size = full_size, .cpu_size = 50'000, .max_size = full_size});
}
