// Porting the loop "c[i] = a[i] * b[i]", first with a kernel and then without one.
#include <gpukit/gpukit.hpp>

#include "example.hpp"

namespace gk = gpukit;

__global__ void multiply(int n, const float* a, const float* b, float* c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] * b[i];
}

// Existing code often has only pointers, from "new float[n]". in() and out() add the size.
void multiply_on_device(int n, const float* a, const float* b, float* c) {
  gk::launch(multiply, gk::launch_config::cover(n), n, gk::in(a, n), gk::in(b, n), gk::out(c, n));
}

// A million elements need 3,907 blocks of 256 threads. This swaps the two numbers.
void swap_blocks_and_threads() {
  try {
    gk::launch(multiply, {.blocks = 256, .threads = 3907}, 0, nullptr, nullptr, nullptr);
  } catch (const gk::launch_error& error) {
    std::cout << "  ok  a mistake is refused: " << error.what() << '\n';
    return;
  }
  throw std::runtime_error("3,907 threads a block were accepted");
}

void exercise(int n) {
  std::vector<float> a(n, 2), b(n, 4), c(n);
  multiply_on_device(n, a.data(), b.data(), c.data());
  example::check_each("2 * 4 = 8", c, [](auto) { return 8; });

  // Constant inputs would hide a wrong index.
  a = example::random_values<float>(n, -1000, 1000);
  b = example::random_values<float>(n, -1000, 1000);
  const auto loop = [&](auto i) { return a[i] * b[i]; };
  multiply_on_device(n, a.data(), b.data(), c.data());
  example::check_each("by a kernel", c, loop);

  // A device_vector stays on the device between steps, and its arithmetic needs no kernel.
  const gk::device_vector<float> x(a), y(b);
  const gk::device_vector<float> product = x * y;
  example::check_each("by an expression", product.to_host(), loop);

  swap_blocks_and_threads();
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise, {.title = "Multiply two vectors"});
}
