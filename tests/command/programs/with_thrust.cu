// Thrust and libcu++ beside kernels and runtime calls.

#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <cuda/atomic>

#include "expect.h"

__global__ void count_down(int* out) { out[threadIdx.x] = (int)(blockDim.x - threadIdx.x); }

// The first warp spins until the second has run, in each of three ways.
__global__ void hand_over(int* flags) {
  typedef cuda::atomic_ref<int, cuda::thread_scope_device> flag;
  if (threadIdx.x % 32 != 0) return;
  const flag own(flags[blockIdx.x]);
  if (threadIdx.x != 0) return own.store(1);
  for (int seen = 0; seen == 0;) {
    int wanted = 1;
    if (blockIdx.x == 0) seen = own.load();
    if (blockIdx.x == 1) seen = own.exchange(0);
    if (blockIdx.x == 2) seen = own.compare_exchange_strong(wanted, 0);
  }
  own.store(2);
}

struct square {
  __host__ __device__ float operator()(float x) const { return x * x; }
};

int main() {
  thrust::device_vector<int> keys(100);
  int* const raw = thrust::raw_pointer_cast(keys.data());
  count_down<<<1, 100>>>(raw);
  thrust::sort(thrust::cuda::par.on(0), raw, raw + 100);
  const thrust::device_ptr<int> other = thrust::device_malloc<int>(1);
  OK(cudaMemcpy(other.get(), raw + 9, sizeof(int), cudaMemcpyDeviceToDevice));
  EXPECT(other[0] + keys[99], 110);
  thrust::device_free(other);

  // Added one by one, these are off by 9% and 1%.
  thrust::device_vector<float> tenths(10000000, 0.1F);
  EXPECT_NEAR(thrust::reduce(tenths.begin(), tenths.end()), 1e6, 1e-5);
  EXPECT_NEAR(thrust::transform_reduce(thrust::device, tenths.begin(), tenths.end(), square(), 0.0F,
                                       thrust::plus<float>()),
              1e5, 1e-5);
  thrust::inclusive_scan(tenths.begin(), tenths.end(), tenths.begin());
  EXPECT_NEAR(tenths.back(), 1e6, 1e-4);

  int* const flags = cells<int>(3);
  hand_over<<<3, 64>>>(flags);
  FINISH();
  EXPECT(flags[0] + flags[1] + flags[2], 6);
  return failures();
}
