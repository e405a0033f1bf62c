// For the plain CUDA programs here, which must do the same under `gpukit run` and under nvcc.
#pragma once

#include <math.h>
#include <stdio.h>
#include <string.h>

inline int& failures() {
  static int count = 0;
  return count;
}

inline void expect_near(double found, double wanted, double tolerance, const char* what, int line) {
  if (found == wanted || fabs(found - wanted) <= tolerance * fabs(wanted)) return;
  printf("line %d: %s is %.17g, not %.17g\n", line, what, found, wanted);
  ++failures();
}

#define EXPECT_NEAR(found, wanted, tolerance) \
  expect_near((double)(found), (double)(wanted), tolerance, #found, __LINE__)
#define EXPECT(found, wanted) expect_near((double)(found), (double)(wanted), 0, #found, __LINE__)
#define OK(...) expect_near((double)(__VA_ARGS__), 0, 0, #__VA_ARGS__, __LINE__)

// Zeroed memory for both sides.
template <class T>
T* cells(size_t count) {
  T* data = NULL;
  OK(cudaMallocManaged(&data, count * sizeof(T)));
  memset((void*)data, 0, count * sizeof(T));
  return data;
}

// Waits for the kernels, which must all have worked.
#define FINISH() (OK(cudaGetLastError()), OK(cudaDeviceSynchronize()))
