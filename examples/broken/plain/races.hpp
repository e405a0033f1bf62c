// Threads of one kernel that touch the same memory with nothing to order them.
#pragma once

#include "setting.hpp"

static __global__ void missing_barrier(setting s, int* x, int*) {
  __shared__ int tile[most_threads];
  tile[s.in_block()] = s.in_grid();
  if (s.mended) __syncthreads();
  x[s.in_grid()] = tile[s.threads() - 1 - s.in_block()];
}

static __global__ void overwritten_tile(setting s, int* x, int*) {
  __shared__ int tile[most_threads];
  int sum = 0;
  for (int step = 0; step < 2; ++step) {
    tile[s.in_block()] = s.in_grid() + step;
    __syncthreads();
    if (s.in_block() == 0) sum += tile[s.threads() - 1];
    if (s.mended) __syncthreads();
  }
  x[s.in_grid()] = sum;
}

static __global__ void plain_sum(setting s, int* total, int*) {
  if (s.mended) {
    atomicAdd(total, 1);
  } else {
    *total += 1;
  }
}

static __global__ void volatile_sum(setting s, int* total, int*) {
  volatile int* const cell = total;
  if (s.in_block() != 0) return;
  if (s.mended) {
    atomicAdd(total, 1);
  } else {
    *cell = *cell + 1;
  }
}

static __global__ void distant_blocks(setting s, int* x, int*) {
  const int block = s.block_number();
  if (s.in_block() == 0) x[block == 3 && !s.mended ? 0 : block] = block;
}

static __global__ void bytes_in_place(setting s, int* x, int* y) {
  auto* const in = reinterpret_cast<unsigned char*>(x);
  auto* const out = s.mended ? reinterpret_cast<unsigned char*>(y) : in;
  const int i = s.in_grid();
  if (i != 0) out[i] = static_cast<unsigned char>(in[i - 1] + 1);
}

static __global__ void read_after_atomics(setting s, int* x, int*) {
  __shared__ int count;
  if (s.in_block() == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);
  if (s.mended) __syncthreads();
  if (s.in_block() == 0) x[s.block_number()] = count;
}

// The block that draws the last ticket adds up what all have written.
static __global__ void missing_fence(setting s, int* parts, int* ticket) {
  __shared__ bool is_last;
  if (s.in_block() == 0) {
    parts[s.block_number()] = s.block_number();
    if (s.mended) __threadfence();
    is_last = atomicAdd(ticket, 1) == s.blocks() - 1;
  }
  __syncthreads();
  if (!is_last || s.in_block() != 1) return;
  int total = 0;
  for (int block = 0; block < s.blocks(); ++block) total += parts[block];
  ticket[0] = 0;
  ticket[1] = total;
}

static __global__ void flag_without_fence(setting s, int* x, int* flags) {
  volatile int* const ready = flags;
  if (s.block_number() == 0) {
    x[s.in_grid()] = 1;
    __syncthreads();
    if (s.in_block() != 0) return;
    if (s.mended) __threadfence();
    *ready = 1;
  } else if (s.block_number() == 1) {
    while (*ready == 0) continue;
    __threadfence();
    x[s.in_grid()] = x[s.in_block()];
  }
}

static __global__ void lock_without_fence(setting s, int* total, int* lock) {
  if (s.in_block() != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) continue;
  if (s.mended) __threadfence();
  *total += 1;
  if (s.mended) __threadfence();
  atomicExch(lock, 0);
}

// This one is harmless, and gets only a note.
static __global__ void same_value(setting s, int* found, int*) {
  if (!s.mended || s.in_grid() == 0) *found = 1;
}
