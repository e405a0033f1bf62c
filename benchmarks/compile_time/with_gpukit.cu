// One transform and one sum. with_thrust.cu is the same program.

#include <gpukit/gpukit.hpp>

#include <cstdio>

int main() {
  const gpukit::device_vector<float> x(1000, 2.0F);
  gpukit::device_vector<float> y(1000);
  gpukit::transform(x, y, [] GPUKIT_FN(float v) { return v * v; });
  std::printf("%g\n", gpukit::sum(y));
}
