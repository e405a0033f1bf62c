// __CUDA_ARCH__, shared memory, and what nvcc lets host code get away with.

#include "expect.h"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
#else
__device__ double atomicAdd(double* cell, double value) { return *cell += value; }
#endif

#if __CUDA_ARCH__ >= 600
__device__ int generation() { return 6; }
#else
__device__ int generation() { return 5; }
#endif

#ifdef __CUDA_ARCH__
#define SIDE 1
#else
#define SIDE 2
#endif

struct both {
  int base;
  __host__ __device__ explicit both(int given) : base{given} {
#ifdef __CUDA_ARCH__
    base += 100;
#endif
  }
  __host__ __device__ int side() const { return base + SIDE; }
};

__noinline__ __device__ int twice(int x) { return 2 * x; }

__global__ void sides(int* out) {
#if __CUDA_ARCH__ >= 600
  out[0] = generation();
#endif
#pragma unroll
  for (int i = 1; i < 2; ++i) out[i] = both(10).side();
  out[2] = twice(SIDE);
}

extern __shared__ float everywhere[];
__device__ float first_shared() { return everywhere[0]; }

template <class T>
__global__ void reverse(T* data) {
  extern __shared__ __align__(8) unsigned char bytes[];
  T* const cell = reinterpret_cast<T*>(bytes);
  cell[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = cell[blockDim.x - 1 - threadIdx.x];
}

__global__ void aliases(float* out) {
  extern float __shared__ flat[], square[][2];
  flat[threadIdx.x] = (float)threadIdx.x + 1;
  // A GPU lets barriers on different lines go together.
  if (threadIdx.x < 32) {
    __syncthreads();
    if (threadIdx.x == 0) *out = square[20][1] + first_shared();
  } else {
    __syncthreads();
  }
}

__constant__ int weights[2];
__device__ int total;
__managed__ int visible;
__global__ void weigh() { visible = total = weights[0] * weights[1]; }

__global__ void wait_a_while(int* out) {
  const clock_t start = clock();
  while (clock() - start < 100000) {
  }
  *out = 1;
}

int main() {
  int* const out = cells<int>(3);
  sides<<<1, 1>>>(out);
  FINISH();
  EXPECT(out[0], 6);
  EXPECT(out[1], 111);
  EXPECT(out[2], 2);
  EXPECT(both(10).side() + SIDE, 14);

  double* const reals = cells<double>(3);
  reals[0] = 5;
  reverse<<<1, 3, 3 * sizeof(double)>>>(reals);
  reverse<<<1, 3, 3 * sizeof(int)>>>(out);
  float* const sum = cells<float>(1);
  aliases<<<1, 64, 64 * sizeof(float)>>>(sum);
  FINISH();
  EXPECT(reals[2], 5);
  EXPECT(out[2], 6);
  EXPECT(*sum, 43);

  const int given[] = {6, 7};
  int found = 0;
  OK(cudaMemcpyToSymbol(weights, given, sizeof given));
  weigh<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&found, total, sizeof found));
  wait_a_while<<<1, 1>>>(out);
  FINISH();
  EXPECT(found + visible + *out, 85);

  int* fresh = NULL;
  OK(cudaMallocManaged(&fresh, 1 << 20));
  EXPECT(fresh[1000], 0);
  return failures();
}
