// A course's first program. Given a file, it writes there the seconds of a plain loop and of its
// kernel.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__global__ void add(const float* x, const float* y, float* z, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) z[i] = x[i] + y[i];
}

__attribute__((noinline)) void add_on_host(const float* x, const float* y, float* z, int n) {
  for (int i = 0; i < n; ++i) z[i] = x[i] + y[i];
}

double now() {
  timespec time = {};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? 1 << 24 : 1 << 10;
  float *x = NULL, *y = NULL, *z = NULL;
  cudaMallocManaged(&x, n * sizeof(float));
  cudaMallocManaged(&y, n * sizeof(float));
  cudaMallocManaged(&z, n * sizeof(float));
  for (int i = 0; i < n; ++i) x[i] = y[i] = (float)(i % 100);

  FILE* const report = fopen(argc > 1 ? argv[1] : "/dev/null", "w");
  for (int turn = 0; turn < 42; ++turn) {
    cudaMemset(z, 0xff, n * sizeof(float));
    const double start = now();
    if (turn % 2 == 0) {
      add_on_host(x, y, z, n);
    } else {
      add<<<n / 256, 256>>>(x, y, z, n);
      cudaDeviceSynchronize();
    }
    fprintf(report, "%g\n", now() - start);
    for (int i = 0; i < n; ++i) {
      if (z[i] != 2 * x[i]) return 1;
    }
  }
  cudaFree(x);
  cudaFree(y);
  cudaFree(z);
  return fclose(report);
}
