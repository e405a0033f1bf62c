// Launches that a GPU refuses, and memory that is never freed.
#pragma once

#include <cstdio>

#include "setting.hpp"

static __global__ void nothing() {}

inline void print_status() {
  if (const cudaError_t status = cudaGetLastError()) std::puts(cudaGetErrorString(status));
}

inline void zero_blocks(const setting& s) {
  const int elements = s.threads() - 1;
  nothing<<<(elements + (s.mended ? s.threads() - 1 : 0)) / s.threads(), s.block>>>();
  print_status();
}

inline void too_many_threads(const setting& s) {
  nothing<<<s.grid, dim3(32, s.mended ? 32 : 64)>>>();
  print_status();
}

inline void too_much_shared(const setting& s) {
  nothing<<<s.grid, s.block, (s.mended ? 48 : 64) * 1024>>>();
  print_status();
}

inline void unread_status(const setting& s) {
  nothing<<<s.grid, s.mended ? 1024 : 1025>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) std::puts("This call does not report the launch.");
}

inline void leak(const setting& s) {
  int* x = nullptr;
  cudaMalloc(&x, s.bytes());
  number<<<s.grid, s.block>>>(s, x);
  if (s.mended) cudaFree(x);
}
