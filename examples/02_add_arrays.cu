// The threads of a launch come in blocks. Each thread works out from its place which element is
// its own.
#include <gpukit/gpukit.hpp>

#include "example.hpp"

namespace gk = gpukit;

__global__ void add_by_blocks(const int* a, const int* b, int* c) {
  c[blockIdx.x] = a[blockIdx.x] + b[blockIdx.x];
}

// A GPU runs threads 32 at a time, so this form is far faster than blocks of one thread.
__global__ void add_by_threads(int n, const int* a, const int* b, int* c) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];  // the last block may reach past the end
}

void exercise(int n) {
  const auto a = example::random_values<int>(n, -1000, 1000);
  const auto b = example::random_values<int>(n, -1000, 1000);
  const auto loop = [&](auto i) { return a[i] + b[i]; };
  std::vector<int> c(n);

  // launch() copies a and b to the device, and c back from it.
  gk::launch(add_by_blocks, {.blocks = n, .threads = 1}, a, b, gk::out(c));
  example::check_each("one block an element", c, loop);

  // cover(n) is enough blocks of 256 threads to give each element a thread.
  gk::launch(add_by_threads, gk::launch_config::cover(n), n, a, b, gk::out(c));
  example::check_each("one thread an element", c, loop);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise, {.title = "Add two arrays"});
}
