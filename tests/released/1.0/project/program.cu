// A small program for each way of building. It prints its back end.
#include <gpukit/gpukit.hpp>

#include <iostream>

namespace {

__global__ void mark(gpukit::device_span<int> x) {
  __syncthreads();
  x[threadIdx.x] = 1;
}

}  // namespace

int main() {
  std::cout << gpukit::backend_name << '\n';
  if (!gpukit::available()) return 0;
  gpukit::device_vector<int> x(2);
  gpukit::launch(mark, {.blocks = 1, .threads = 2}, x);
  if (x.get(1) != 1) return 1;
#ifdef GPUKIT_CHECK_BOUNDS
  try {
    gpukit::launch(mark, {.blocks = 1, .threads = 3}, x);
  } catch (const gpukit::kernel_fault&) {
    std::cout << "bounds checked\n";
  }
#endif
}
