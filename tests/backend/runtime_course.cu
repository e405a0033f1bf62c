// A first course's program, written with CUDA's runtime calls.
#include "backend/runtime_calls.hpp"

#include <cstdlib>

namespace {

__constant__ float course_factor;

__global__ void scale_and_add(const float* a, const float* b, float* c, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) c[i] = course_factor * a[i] + b[i];
}

}  // namespace

TEST_CASE("a course program runs with only its launch changed") {
  int device = -1;
  cudaDeviceProp properties;
  COURSE_CHECK(cudaGetDevice(&device));
  COURSE_CHECK(cudaGetDeviceProperties(&properties, device));

  const int n = 10000;
  const size_t bytes = n * sizeof(float);
  auto* h_a = static_cast<float*>(malloc(bytes));
  auto* h_c = static_cast<float*>(malloc(bytes));
  for (int i = 0; i < n; i++) h_a[i] = static_cast<float>(i);

  float *d_a, *d_b, *d_c;
  COURSE_CHECK(cudaMalloc(reinterpret_cast<void**>(&d_a), bytes));
  COURSE_CHECK(cudaMalloc(&d_b, bytes));
  COURSE_CHECK(cudaMalloc(&d_c, bytes));
  COURSE_CHECK(cudaMemcpy(d_a, h_a, bytes, cudaMemcpyHostToDevice));
  COURSE_CHECK(cudaMemcpy(d_b, d_a, bytes, cudaMemcpyDeviceToDevice));
  COURSE_CHECK(cudaMemset(d_c, 0, bytes));
  const float factor = 2;
  COURSE_CHECK(cudaMemcpyToSymbol(course_factor, &factor, sizeof(float)));

  cudaEvent_t start, stop;
  COURSE_CHECK(cudaEventCreate(&start));
  COURSE_CHECK(cudaEventCreate(&stop));
  const int threads = properties.maxThreadsPerBlock / 4;
  const int blocks = (n + threads - 1) / threads;
  COURSE_CHECK(cudaEventRecord(start));
  gk::launch(scale_and_add, {blocks, threads}, d_a, d_b, d_c, n);
  COURSE_CHECK(cudaGetLastError());
  COURSE_CHECK(cudaEventRecord(stop, nullptr));
  COURSE_CHECK(cudaEventSynchronize(stop));
  COURSE_CHECK(cudaDeviceSynchronize());
  float milliseconds = 0;
  COURSE_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  CHECK(milliseconds > 0);

  COURSE_CHECK(cudaMemcpy(h_c, d_c, bytes, cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += h_c[i] == 3 * h_a[i] ? 0 : 1;
  CHECK(wrong == 0);

  COURSE_CHECK(cudaEventDestroy(start));
  COURSE_CHECK(cudaEventDestroy(stop));
  COURSE_CHECK(cudaFree(d_a));
  COURSE_CHECK(cudaFree(d_b));
  COURSE_CHECK(cudaFree(d_c));
  free(h_a);
  free(h_c);
}
