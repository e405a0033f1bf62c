// Memory that is used before anything has written it.
#pragma once

#include "setting.hpp"

inline void unwritten_global(const setting& s) {
  const cells x(s, !s.mended), y(s);
  copy<<<s.grid, s.block>>>(s, y.data, x.data);
}

static __global__ void unwritten_shared(setting s, int* x, int*) {
  __shared__ int tile[most_threads + 1];
  tile[s.in_block()] = 1;
  if (s.mended && s.in_block() == 0) tile[s.threads()] = 1;
  __syncthreads();
  x[s.in_grid()] = tile[s.in_block() + 1];
}

static __global__ void count_threads(int* count) { atomicAdd(count, 1); }

inline void unwritten_counter(const setting& s) {
  const cells x(s, !s.mended);
  count_threads<<<s.grid, s.block>>>(x.data);
}

static __global__ void fill_first(setting s, int* x, int count) {
  if (s.in_grid() < count) x[s.in_grid()] = 1;
}

inline void unwritten_copy(const setting& s) {
  const cells x(s, true);
  fill_first<<<s.grid, s.block>>>(s, x.data, s.size() - (s.mended ? 0 : 1));
  std::vector<int> host(s.size());
  cudaMemcpy(host.data(), x.data, s.bytes(), cudaMemcpyDeviceToHost);
}

inline void fresh_managed(const setting& s) {
  int* count = nullptr;
  cudaMallocManaged(&count, sizeof *count);
  if (s.mended) *count = 0;
  count_threads<<<s.grid, s.block>>>(count);
  cudaFree(count);
}
