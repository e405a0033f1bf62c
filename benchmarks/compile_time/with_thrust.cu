// One transform and one sum. with_gpukit.cu is the same program.

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include <cstdio>

int main() {
  const thrust::device_vector<float> x(1000, 2.0F);
  thrust::device_vector<float> y(1000);
  thrust::transform(x.begin(), x.end(), y.begin(),
                    [] __host__ __device__(float v) { return v * v; });
  std::printf("%g\n", thrust::reduce(y.begin(), y.end()));
}
