// It reads a kernel's result without waiting for it.

#include <gpukit/toolkit/cuda_runtime.h>

int* start_setting();

int main() {
  int* const cell = start_setting();
  const int result = *cell;
  cudaFree(cell);
  return result == 1 ? 0 : 1;
}
