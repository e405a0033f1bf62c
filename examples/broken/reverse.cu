#include <cuda_runtime.h>

__global__ void reverse(int* x) {
  __shared__ int copy[64];
  copy[threadIdx.x] = x[threadIdx.x];
  x[threadIdx.x] = copy[63 - threadIdx.x];
}

int main() {
  int* x = nullptr;
  cudaMalloc(&x, 64 * sizeof(int));
  cudaMemset(x, 0, 64 * sizeof(int));
  reverse<<<1, 64>>>(x);
  cudaFree(x);
}
