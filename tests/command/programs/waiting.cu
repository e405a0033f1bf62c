// Threads that count on running together: lanes in step, spin-waits and hand-made barriers.

#include "expect.h"

#include <cooperative_groups.h>
#include <cuda/barrier>

__device__ void last_warp(volatile int* cell, unsigned t) {
  cell[t] += cell[t + 32];
  cell[t] += cell[t + 16];
  cell[t] += cell[t + 8];
  cell[t] += cell[t + 4];
  cell[t] += cell[t + 2];
  cell[t] += cell[t + 1];
}

__global__ void textbook_sum(int* out) {
  __shared__ int cell[64];
  cell[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x < 32) last_warp(cell, threadIdx.x);
  if (threadIdx.x == 0) out[blockIdx.x] = cell[0];
}

// Lanes skip different steps, and each then reads the last lane's result.
__global__ void warp_scan(int* out) {
  __shared__ volatile int cell[64];
  const unsigned t = threadIdx.x, lane = t % 32;
  cell[t] = 1;
  if (lane >= 1) cell[t] += cell[t - 1];
  if (lane >= 2) cell[t] += cell[t - 2];
  if (lane >= 4) cell[t] += cell[t - 4];
  if (lane >= 8) cell[t] += cell[t - 8];
  if (lane >= 16) cell[t] += cell[t - 16];
  out[t] = cell[t] + 100 * cell[t | 31];
}

// Each waits for the next: thread for thread, and then block for block.
__global__ void chain(volatile int* flags, int count) {
  const int own = (int)(blockIdx.x * blockDim.x + threadIdx.x);
  while (own + 1 < count && flags[own + 1] == 0) {
  }
  flags[own] = own + 1 < count ? flags[own + 1] + 1 : 1;
}

__global__ void rounds(int* arrivals, int* values, int* out) {
  for (int round = 1; round <= 3; ++round) {
    if (threadIdx.x == 0) {
      values[round * gridDim.x + blockIdx.x] = round;
      __threadfence();
      atomicAdd(arrivals, 1);
      while (atomicAdd(arrivals, 0) < round * (int)gridDim.x) {
      }
      __threadfence();
    }
    __syncthreads();
    if (threadIdx.x < gridDim.x) atomicAdd(out, values[round * gridDim.x + threadIdx.x]);
  }
}

__global__ void locked_count(int* lock, volatile int* count) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

typedef cuda::barrier<cuda::thread_scope_block> block_barrier;

// The upper half drops out, and the lower half goes on passing its values round.
__global__ void split_barrier(const int* in, int* out) {
  // Clang refuses NVIDIA's barrier as a __shared__ variable.
  __shared__ long long room[sizeof(block_barrier) / sizeof(long long)];
  block_barrier& gate = *(block_barrier*)room;
  __shared__ int cell[65];
  const unsigned t = threadIdx.x;
  if (t == 0) init(&gate, blockDim.x);
  __syncthreads();
  cuda::memcpy_async(cooperative_groups::this_thread_block(), cell, in, 64 * sizeof(int), gate);
  if (t == 63) cuda::memcpy_async(cell + 64, in + 5, cuda::aligned_size_t<4>(sizeof(int)), gate);
  gate.arrive_and_wait();
  if (t >= 32) return gate.arrive_and_drop();
  for (int round = 0; round < 3; ++round) {
    const int next = cell[(t + 1) % 32];
    auto token = gate.arrive();
    gate.wait(cuda::std::move(token));
    cell[t] = next;
    gate.arrive_and_wait();
  }
  atomicAdd(&out[t], cell[t] + cell[63 - t] * cell[64]);
}

typedef cuda::barrier<cuda::thread_scope_device> wide_barrier;

__global__ void prepare(wide_barrier* gate, int threads) { init(gate, threads); }

__global__ void across_blocks(wide_barrier* gate, int* values) {
  const unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
  values[own] = (int)own;
  gate->arrive_and_wait();
  const int mirrored = values[gridDim.x * blockDim.x - 1 - own];
  gate->arrive_and_wait();
  values[own] = mirrored;
}

int main() {
  int* out = cells<int>(64);
  textbook_sum<<<3, 64>>>(out);
  FINISH();
  EXPECT(out[0] + out[2], 128);
  warp_scan<<<1, 64>>>(out);
  FINISH();
  for (int t = 0; t < 64; ++t) EXPECT(out[t], t % 32 + 3201);

  out = cells<int>(80);
  chain<<<1, 40>>>(out, 40);
  chain<<<20, 2>>>(out + 40, 40);
  FINISH();
  EXPECT(out[0] + out[40], 80);

  const int counts[] = {8, 100};
  for (const int blocks : counts) {
    out = cells<int>(402);
    rounds<<<blocks, 128>>>(out + 1, out + 2, out);
    FINISH();
    EXPECT(*out, 6 * blocks * blocks);
  }

  out = cells<int>(2);
  locked_count<<<6, 40>>>(out + 1, out);
  FINISH();
  EXPECT(*out, 240);

  int* in = cells<int>(64);
  for (int t = 0; t < 64; ++t) in[t] = t;
  out = cells<int>(32);
  split_barrier<<<5, 64>>>(in, out);
  FINISH();
  for (int t = 0; t < 32; ++t) EXPECT(out[t], 5 * ((t + 3) % 32 + (63 - t) * 5));

  wide_barrier* gate = cells<wide_barrier>(1);
  prepare<<<1, 1>>>(gate, 64);
  across_blocks<<<8, 8>>>(gate, in);
  FINISH();
  for (int t = 0; t < 64; ++t) EXPECT(in[t], 63 - t);
  return failures();
}
