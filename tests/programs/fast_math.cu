// CMake builds this with -ffast-math, which must not regroup the scaling that prevents overflow.
#include <gpukit/gpukit.hpp>

#include <cmath>
#include <cstdio>

namespace gk = gpukit;
using doubles = gk::device_vector<double>;

namespace {

int failures = 0;

void expect(const char* what, double found, double wanted) {
  // Under this flag a NaN can pass any comparison, so this looks at the bits.
  const auto bits = [](double x) { return __builtin_bit_cast(long long, x); };
  if (bits(found) > bits(wanted) - 16 && bits(found) < bits(wanted) + 16) return;
  std::printf("%s is %g, not %g\n", what, found, wanted);
  ++failures;
}

}  // namespace

int main() {
  expect("a large norm", gk::norm(doubles{3e140, 4e140}), 5e140);
  expect("a huge norm", gk::norm(doubles{3e300, 4e300}), 5e300);
  expect("a tiny norm", gk::norm(doubles{3e-200, 4e-200}), 5e-200);
  expect("a huge mean", gk::mean(doubles{1.5e308, 1.5e308}), 1.5e308);
  expect("a huge variance", gk::variance(doubles{1e154, -1e154, 0, 0, 0}), 5e307);
  expect("a huge linspace", gk::linspace(-1.6e308, 1.6e308, 5).to_host()[3], 0.8e308);
  return failures;
}
