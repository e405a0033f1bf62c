// A statement with two reductions in it: its fused kernel, and those for when it cannot fuse.

#include <gpukit/gpukit.hpp>

#include <cstdio>

int main() {
  const gpukit::device_tensor<float, 2> x({100, 10}, 2.0F);
  const auto last = gpukit::along(-1).keep();
  const auto e = gpukit::exp(x - gpukit::max(x, last));
  const gpukit::device_tensor<float, 2> y = e / gpukit::sum(e, last);
  std::printf("%g\n", y.get({0, 0}));
}
