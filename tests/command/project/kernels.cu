extern __device__ int offset;
__device__ int times_factor(int x);

__global__ void scale_kernel(int* cell) { *cell = times_factor(*cell) + offset; }

void scale(int* cell) { scale_kernel<<<1, 1>>>(cell); }
