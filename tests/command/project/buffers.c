#include <cuda_runtime.h>

int* make_buffer(int value) {
  void* new = 0; /* This is C. */
  cudaMalloc(&new, sizeof value);
  cudaMemcpy(new, &value, sizeof value, cudaMemcpyHostToDevice);
  return new;
}
