// A kernel is a __global__ function. launch() runs it on many threads, and waits for them.
#include <gpukit/gpukit.hpp>

#include <cstdio>

#include "example.hpp"

namespace gk = gpukit;

__global__ void hello() { printf("  Hello from thread %u of %u\n", threadIdx.x, blockDim.x); }

__global__ void add(int a, int b, int* sum) { *sum = a + b; }

void exercise(int threads) {
  gk::launch(hello, {.blocks = 1, .threads = threads});
  std::puts("  Hello from the host, after launch() has returned");

  // A kernel returns nothing. out() lends it a host variable to write to.
  int sum = 0;
  gk::launch(add, {.blocks = 1, .threads = 1}, 2, 7, gk::out(sum));
  example::check("2 + 7", sum, 9);
}

int main(int argc, char** argv) {
  return example::run(
      argc, argv, exercise,
      {.title = "A first kernel", .size_is = "threads", .size = 4, .max_size = 1024});
}
