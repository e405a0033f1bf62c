#include <cuda_runtime.h>

#include <cstdio>

extern "C" int* make_buffer(int value);
void scale(int* cell);

// Only a .cu file has CUDA's own.
inline int max(int a, int b) { return a > b ? a : b; }

int main() {
  int* const cell = make_buffer(max(7, 2));
  scale(cell);
  int found = 0;
  cudaMemcpy(&found, cell, sizeof found, cudaMemcpyDeviceToHost);
  std::printf("%d\n", found);
}
