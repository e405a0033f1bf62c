// Patterns of access to shared memory, in blocks of 256 threads.
#pragma once

#include "global_kernels.hpp"

template <int Stride, class T>
__device__ void exchange_at_stride(T* out, const T* in) {
  __shared__ T cells[256 * Stride];
  cells[threadIdx.x * Stride] = in[own()];
  __syncthreads();
  out[own()] = cells[(255 - threadIdx.x) * Stride];
}

static __global__ void no_conflict(float* out, const float* in) { exchange_at_stride<1>(out, in); }
static __global__ void two_way(float* out, const float* in) { exchange_at_stride<2>(out, in); }
static __global__ void one_bank(float* out, const float* in) { exchange_at_stride<32>(out, in); }
static __global__ void shared_bytes(char* out, const char* in) { exchange_at_stride<1>(out, in); }
static __global__ void shared_doubles(double* out, const double* in) {
  exchange_at_stride<1>(out, in);
}
static __global__ void double_conflict(double* out, const double* in) {
  exchange_at_stride<4>(out, in);
}
static __global__ void shared_quads(int4* out, const int4* in) { exchange_at_stride<1>(out, in); }
static __global__ void quad_conflict(int4* out, const int4* in) { exchange_at_stride<2>(out, in); }
static __global__ void shared_points(point* out, const point* in) {
  exchange_at_stride<1>(out, in);
}

template <int Divisor, int Limit, class T>
__device__ void share_in_groups(T* out, const T* in) {
  __shared__ T cells[256];
  cells[threadIdx.x] = in[own()];
  __syncthreads();
  out[own()] = cells[threadIdx.x / Divisor % Limit];
}

static __global__ void shared_broadcast(float* out, const float* in) {
  share_in_groups<32, 256>(out, in);
}
static __global__ void one_double(double* out, const double* in) {
  share_in_groups<32, 256>(out, in);
}
static __global__ void doubles_in_pairs(double* out, const double* in) {
  share_in_groups<2, 256>(out, in);
}
static __global__ void doubles_in_turn(double* out, const double* in) {
  share_in_groups<1, 16>(out, in);
}
static __global__ void one_quad(int4* out, const int4* in) { share_in_groups<32, 256>(out, in); }
static __global__ void quads_in_turn(int4* out, const int4* in) { share_in_groups<1, 8>(out, in); }

static __global__ void shared_gather(float* out, const float* in) {
  extern __shared__ float room[];
  room[threadIdx.x] = in[own()];
  __syncthreads();
  out[own()] = room[scrambled(own(), 256)];
}

static __global__ void interleaved_sum(float* out, const float* in) {
  __shared__ float sums[256];
  sums[threadIdx.x] = in[own()];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    const unsigned i = 2 * step * threadIdx.x;
    if (i < blockDim.x) sums[i] += sums[i + step];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

static __global__ void halving_sum(float* out, const float* in) {
  __shared__ float sums[256];
  sums[threadIdx.x] = in[own()];
  for (unsigned step = blockDim.x / 2; step != 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

static __global__ void tile_transpose(float* out, const float* in) {
  __shared__ float tile[16][16];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  tile[y][x] = in[y * 512 + blockIdx.x * 16 + x];
  __syncthreads();
  out[own()] = tile[x][y];
}

static __global__ void window_sum(float* out, const float* in) {
  __shared__ float line[256 + 6];
  line[threadIdx.x] = in[own()];
  if (threadIdx.x < 6) line[256 + threadIdx.x] = in[own() + 256];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 7; ++k) sum += line[threadIdx.x + k];
  out[own()] = sum;
}

static __global__ void tiled_product(float* out, const float* in) {
  __shared__ float a[16][16], b[16][16];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  float sum = 0;
  for (int first = 0; first < 64; first += 16) {
    a[y][x] = in[y * 64 + first + x];
    b[y][x] = in[100'000 + (first + y) * 512 + blockIdx.x * 16 + x];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[own()] = sum;
}
