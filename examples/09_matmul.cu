// Managed memory is one array that both host and device can use. This multiplies matrices held in
// it three ways, each faster than the last on a GPU.
#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <span>

#include "example.hpp"

namespace gk = gpukit;

constexpr int max_n = 1000;
constexpr int tile = 16;

__global__ void naive(int n, const int* a, const int* b, int* c) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || col >= n) return;
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

// A block loads a tile of each matrix into shared memory, where each element is used 16 times.
__global__ void tiled(int n, const int* a, const int* b, int* c) {
  __shared__ int a_tile[tile][tile];
  __shared__ int b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int col = blockIdx.x * tile + x;
  const int row = blockIdx.y * tile + y;

  int sum = 0;
  for (int first = 0; first < n; first += tile) {
    // Threads outside the result still load, and still reach the barriers.
    a_tile[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
    b_tile[y][x] = col < n && first + y < n ? b[(first + y) * n + col] : 0;
    __syncthreads();
    for (int k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

std::vector<int> plain_loop(int n, std::span<const int> a, std::span<const int> b) {
  std::vector<int> c(a.size());
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < n; ++k) {
      for (int col = 0; col < n; ++col) c[row * n + col] += a[row * n + k] * b[k * n + col];
    }
  }
  return c;
}

// `a`, `b` and `c` are managed, so the host uses them directly and no call copies them.
template <class Array>
void multiply_three_ways(int n, gk::launch_config grid, Array& a, Array& b, Array& c) {
  std::ranges::copy(example::random_values<int>(n * n, -100, 100), a.begin());
  std::ranges::copy(example::random_values<int>(n * n, -100, 100), b.begin());
  const std::vector<int> expected = plain_loop(n, a, b);

  const auto measure = [&](const std::string& name, auto multiply) {
    std::ranges::fill(c, -1);
    multiply();       // the first run loads the kernel, and moves the pages to the device
    gk::timer timer;  // device events
    multiply();
    const std::string time = std::to_string(timer.milliseconds());
    example::check_each(name + " in " + time + " ms", c, [&](auto i) { return expected[i]; });
  };
  measure("naive ", [&] { gk::launch(naive, grid, n, a, b, c); });
  measure("tiled ", [&] { gk::launch(tiled, grid, n, a, b, c); });
  measure("matmul", [&] {
    gk::matmul(gk::as_matrix(a, n, n), gk::as_matrix(b, n, n), gk::as_matrix(c, n, n));
  });
}

__managed__ int fixed_a[max_n * max_n];
__managed__ int fixed_b[max_n * max_n];
__managed__ int fixed_c[max_n * max_n];
// These three, and three managed_buffers.
static_assert(6 * sizeof(int) * max_n * max_n < example::managed_limit);

void exercise(int n) {
  const auto size = static_cast<std::size_t>(n) * n;

  std::cout << "  In __managed__ arrays, with a dim3 grid:\n";
  const unsigned tiles = (n + tile - 1) / tile;
  const dim3 blocks(tiles, tiles), threads(tile, tile);
  std::span<int> x(fixed_a, size), y(fixed_b, size), z(fixed_c, size);
  multiply_three_ways(n, {.blocks = blocks, .threads = threads}, x, y, z);

  std::cout << "  In managed_buffer, whose size is chosen at run time:\n";
  gk::managed_buffer<int> a(size), b(size), c(size);
  multiply_three_ways(n, gk::launch_config::cover_2d(n, n, {tile, tile}), a, b, c);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Multiply matrices in managed memory",
                       .size_is = "rows and columns",
                       .size = max_n,
                       .cpu_size = 300,
                       .max_size = max_n});
}
