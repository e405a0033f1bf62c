// The threads of a block can share fast memory, and wait for each other. Here each output is the
// sum of seven neighbouring inputs, and a block reads each input from device memory only once.
#include <gpukit/gpukit.hpp>

#include "example.hpp"

namespace gk = gpukit;

constexpr int threads = 256;
constexpr int window = 7;

// `input` has n + window - 1 elements.
__global__ void moving_sum(int n, const int* input, int* output) {
  constexpr int tile_size = threads + window - 1;
  __shared__ int tile[tile_size];

  const int first = blockIdx.x * threads;
  const int t = threadIdx.x;
  for (int k = t; k < tile_size && first + k < n + window - 1; k += threads) {
    tile[k] = input[first + k];
  }

  __syncthreads();  // without it, a thread could read an element that another has yet to write

  if (first + t < n) {
    int sum = 0;
    for (int k = 0; k < window; ++k) sum += tile[t + k];
    output[first + t] = sum;
  }
}

void exercise(int n) {
  const auto input = example::random_values<int>(n + window - 1, -1000, 1000);
  std::vector<int> output(n);

  gk::launch(moving_sum, gk::launch_config::cover(n, threads), n, input, gk::out(output));

  example::check_each("moving sum", output, [&](auto i) {
    int sum = 0;
    for (int k = 0; k < window; ++k) sum += input[i + k];
    return sum;
  });
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise, {.title = "Cooperate through shared memory"});
}
