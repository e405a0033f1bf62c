// Prints a line "NAME (sm_NN)" for each GPU, or fails with the reason why there is none.
#include <cuda_runtime_api.h>

#include <cstdio>

int main() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    std::puts("there is no NVIDIA driver");
    return 1;
  }
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  for (int index = 0; status == cudaSuccess && index < count; ++index) {
    cudaDeviceProp gpu{};
    status = cudaGetDeviceProperties(&gpu, index);
    if (status == cudaSuccess) std::printf("%s (sm_%d%d)\n", gpu.name, gpu.major, gpu.minor);
  }
  if (status == cudaSuccess && count > 0) return 0;
  std::puts(cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status));
  return 1;
}
