// The 16 x 16 shared-memory product that CUDA courses teach, for square matrices.
#pragma once

#include <gpukit/gpukit.hpp>

namespace bench {

template <class T>
__global__ void tiled_matmul(const T* a, const T* b, T* c, unsigned n) {
  __shared__ T a_tile[16][16];
  __shared__ T b_tile[16][16];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned row = blockIdx.y * 16 + y;
  const unsigned col = blockIdx.x * 16 + x;
  T sum = 0;
  for (unsigned first = 0; first < n; first += 16) {
    a_tile[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
    b_tile[y][x] = col < n && first + y < n ? b[(first + y) * n + col] : 0;
    __syncthreads();
    for (unsigned k = 0; k < 16; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

}  // namespace bench
