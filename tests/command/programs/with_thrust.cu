// Thrust beside kernels and runtime calls.

#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#include "expect.h"

__global__ void count_down(int* out) { out[threadIdx.x] = (int)(blockDim.x - threadIdx.x); }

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
  FINISH();
  return failures();
}
