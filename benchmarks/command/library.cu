// Times one work on the CPU back end, and writes the seconds of each turn to a file. It uses only
// what version 1.0 has.

#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <string_view>
#include <vector>

#include "../support/sampling.hpp"

namespace {

namespace gk = gpukit;

__global__ void add(const float* x, const float* y, float* z, std::size_t n) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}

[[gnu::noinline]] void add_on_host(const float* x, const float* y, float* z, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) z[i] = x[i] + y[i];
}

__global__ void tree_sum(const float* x, float* sums) {
  __shared__ float cells[256];
  cells[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  for (unsigned step = 128; step > 0; step /= 2) {
    if (threadIdx.x < step) cells[threadIdx.x] += cells[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = cells[0];
}

// For a build with a check, which would object to the host using device memory.
bool add_under_check(std::ostream& report) {
  constexpr std::size_t n = 1 << 17;
  const gk::device_vector<float> x = gk::full(n, 1.0F), y = gk::full(n, 2.0F);
  gk::device_vector<float> z(n);
  report << bench::wall_seconds([&] { gk::launch(add, {n / 256, 256}, x, y, z, n); }) << '\n';
  return z.to_host() == std::vector<float>(n, 3);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view work = argv[1];
  std::ofstream report(argv[2]);
  if (work == "checked") return add_under_check(report) ? 0 : 1;
  const std::size_t n = work == "tree" ? 1 << 20 : 1 << 24;
  const gk::device_vector<float> x = gk::full(n, 1.0F), y = gk::full(n, 2.0F);
  gk::device_vector<float> z(work == "tree" ? n / 256 : n);
  const float expected = work == "tree" ? 256 : 3;
  for (int turn = 0; turn < (work == "tree" ? 3 : 42); ++turn) {
    std::fill_n(z.data(), z.size(), -1.0F);
    report << bench::wall_seconds([&] {
      if (work == "tree") {
        gk::launch(tree_sum, {n / 256, 256}, x, z);
      } else if (turn % 2 == 0) {
        add_on_host(x.data(), y.data(), z.data(), n);
      } else if (work == "launch") {
        gk::launch(add, {n / 256, 256}, x, y, z, n);
      } else {
        z = x + y;
      }
    }) << '\n';
    if (!std::all_of(z.data(), z.data() + z.size(), [=](float each) { return each == expected; }))
      return 1;
  }
}
