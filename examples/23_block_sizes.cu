// Which block size is fastest, and is the GPU faster at all? With one multiplication an element,
// the answer depends on where the data lives.
#include <gpukit/gpukit.hpp>

#include <span>

#include "example.hpp"

namespace gk = gpukit;

__global__ void multiply(int n, const float* x, const float* y, float* z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] * y[i];
}

void exercise(int n) {
  const auto x = example::random_values<float>(n, 1, 100);
  const auto y = example::random_values<float>(n, 1, 100);
  std::vector<float> z(n), expected(n);

  // tune() times the kernel alone, and leaves z as one launch would.
  const gk::tuning sizes = gk::tune(multiply, n, {128, 256, 512}, n, x, y, gk::out(z));
  std::cout << sizes << "\nThe fastest has " << sizes.best.threads.x << " threads a block.\n";
  example::check_each("z", z, [&](auto i) { return x[i] * y[i]; });

  // Each side returns its result. A span does so without a copy, which would be timed too.
  const auto loop = [&] {
    for (int i = 0; i < n; ++i) expected[i] = x[i] * y[i];
    return std::span(expected);
  };
  const gk::comparison from_host = gk::compare(loop, [&] {
    gk::launch(multiply, sizes.best, n, x, y, gk::out(z));
    return std::span(z);
  });
  std::cout << "\nWith the data on the host:\n" << from_host << '\n';

  gk::device_vector<float> a(x), b(y), c(n);
  const gk::comparison on_device = gk::compare(loop, [&] {
    gk::launch(multiply, sizes.best, n, a, b, c);
    return c.view();
  });
  std::cout << "\nWith the data on the device:\n" << on_device << '\n';
  if (!from_host || !on_device) throw std::runtime_error("the kernel and the loop disagree");

  std::cout << "\nAs an expression: " << gk::benchmark([&] { c = a * b; }) << '\n';
}

int main(int argc, char** argv) {
  return example::run(
      argc, argv, exercise,
      {.title = "Choose a block size, and race the CPU", .size = 10'000'000, .cpu_size = 200'000});
}
