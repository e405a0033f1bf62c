// Barriers that not all threads share, and wrong ideas of what a warp does.
#pragma once

#include "setting.hpp"

static __global__ void divided_barrier(setting s, int* x, int*) {
  if (s.in_block() < 10 && !s.mended) {
    x[s.in_grid()] = 1;
    __syncthreads();
    return;
  }
  __syncthreads();
  x[s.in_grid()] = 2;
}

static __global__ void wrong_mask(setting s, int* x, int*) {
  x[s.in_grid()] = __shfl_sync(s.mended ? ~0U : 1U, s.in_grid(), 0);
}

static __global__ void missing_syncwarp(setting s, int* x, int*) {
  __shared__ int tile[most_threads];
  tile[s.in_block()] = s.in_grid();
  if (s.mended) __syncwarp();
  x[s.in_grid()] = tile[s.in_block() ^ 1];
}

// The last warp's steps of a sum, as textbooks gave them before Volta.
static __global__ void lanes_in_step(setting s, int* x, int*) {
  __shared__ int parts[64];
  volatile int* const sums = parts;
  const int t = s.in_block();
  if (t < 64) parts[t] = 1;
  __syncthreads();
  if (t >= 32) return;
  for (int step = 32; step != 0; step /= 2) {
    const int sum = sums[t] + sums[t + step];
    if (s.mended) __syncwarp();
    sums[t] = sum;
    if (s.mended) __syncwarp();
  }
  if (t == 0) x[s.block_number()] = sums[0];
}

// Sums the values of 20 lanes, some of which read from lanes that are not among them.
static __global__ void absent_lane(setting s, int* x, int*) {
  const int lane = (s.mirrored ? s.threads() - 1 - s.in_block() : s.in_block()) % 32;
  if (lane >= 20) return;
  int sum = 1;
  for (int step = 16; step != 0; step /= 2) {
    const int other = __shfl_down_sync(0xfffff, sum, step);
    if (!s.mended || lane + step < 20) sum += other;
  }
  if (lane == 0) x[s.in_grid()] = sum;
}
