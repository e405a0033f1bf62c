// The program in the README. A test keeps the two the same.
#include <gpukit/gpukit.hpp>
#include <iostream>
namespace gk = gpukit;

__global__ void add(int n, const float* x, const float* y, float* z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}

int main() {
  const int n = 1'000'000;
  std::vector<float> x(n, 1), y(n, 2), z(n);
  // Copies x and y to the GPU, runs the kernel, waits, and copies z back.
  gk::launch(add, gk::launch_config::cover(n), n, x, y, gk::out(z));

  gk::device_vector<float> a(x), b(y);
  float total = gk::sum(a * b + 1);  // one kernel, no temporary

  std::cout << gk::backend_name << " back end on " << gk::current_device().name
            << ": z[0] = " << z[0] << ", total = " << total << '\n';
  return z == std::vector<float>(n, 3) && total == 3 * n ? 0 : 1;
}
