// The toolkit's header names need only their folder on the include path, and C++20.

#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <curand_kernel.h>
#include <math_constants.h>
#include <nvToolsExt.h>
#include <nvToolsExtCudaRt.h>
#include <cuda/barrier>

#include <gpukit/core/half.hpp>

#include <array>

namespace {

__global__ void count_draws(__half* total) {
  namespace cg = cooperative_groups;
  curandState state;
  curand_init(1, cg::this_grid().thread_rank(), 0, &state);
  const int drawn = curand_uniform(&state) > 0 ? 1 : 0;
  const int in_warp =
      cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), drawn, cg::plus<int>());
  __shared__ cuda::barrier<cuda::thread_scope_block> gate;
  if (threadIdx.x == 0) init(&gate, blockDim.x);
  cg::this_grid().sync();
  gate.arrive_and_wait();
  if (threadIdx.x == 0) atomicAdd(total, __int2half_rn(in_warp));
}

}  // namespace

int main() {
  __half* total = nullptr;
  cudaMallocManaged(&total, sizeof *total);
  *total = gpukit::half(1);
  std::array<void*, 1> arguments{static_cast<void*>(&total)};
  cudaLaunchCooperativeKernel(count_draws, 20, 32, arguments.data());
  return cudaDeviceSynchronize() == cudaSuccess && __half2float(*total) == 641 ? 0 : 1;
}
