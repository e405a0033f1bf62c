// Two dimensions: a grid of 16 x 16 blocks, and views that know their shape.
#include <gpukit/gpukit.hpp>

#include "example.hpp"

namespace gk = gpukit;

__global__ void add(gk::matrix_view<const float> a, gk::matrix_view<const float> b,
                    gk::matrix_view<float> c) {
  // x runs along a row, so that neighbouring threads touch neighbouring memory.
  const std::size_t col = blockIdx.x * blockDim.x + threadIdx.x;
  const std::size_t row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < c.rows() && col < c.cols()) c(row, col) = a(row, col) + b(row, col);
}

void exercise(int n) {
  const auto grid = gk::launch_config::cover_2d(n, n);

  const gk::device_matrix<float> ones(n, n, 1.0f), twos(n, n, 2.0f);
  gk::device_matrix<float> c(n, n);
  gk::launch(add, grid, ones, twos, c);
  example::check_each("1 + 2 = 3", c.to_host(), [](auto) { return 3; });

  const auto x = example::random_values<float>(n * n, -1000, 1000);
  const auto y = example::random_values<float>(n * n, -1000, 1000);
  const auto loop = [&](auto i) { return x[i] + y[i]; };
  const gk::device_matrix<float> a(n, n, x), b(n, n, y);

  gk::launch(add, grid, a, b, c);
  example::check_each("by a kernel", c.to_host(), loop);

  const gk::device_matrix<float> sum = a + b;
  example::check_each("by an expression", sum.to_host(), loop);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Add two matrices",
                       .size_is = "rows and columns",
                       .size = 1024,
                       .max_size = 10'000});
}
