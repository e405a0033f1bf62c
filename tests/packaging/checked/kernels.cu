#include <gpukit/toolkit/cuda_runtime.h>

namespace {

__global__ void set(int* cell) { *cell = 1; }

}  // namespace

int* start_setting() {
  int* cell = nullptr;
  cudaMallocManaged(&cell, sizeof *cell);
  void* arguments[] = {static_cast<void*>(&cell)};
  cudaLaunchKernel(set, 1, 1, arguments);
  return cell;
}
