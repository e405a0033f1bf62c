// Patterns of access to global memory. Each array has 2^20 words, and the grid 2^13 threads.
#pragma once

#include <cuda_fp16.h>

static __device__ int own() { return blockIdx.x * blockDim.x + threadIdx.x; }

// A number from 0 up to `limit` that seems to have nothing to do with `i`.
static __device__ int scrambled(unsigned i, unsigned limit) {
  i *= 2'654'435'761U;
  return static_cast<int>((i ^ i >> 15) * 2'246'822'519U / 256 % limit);
}

static __global__ void coalesced(float* out, const float* in) { out[own()] = 2 * in[own()]; }
static __global__ void offset(float* out, const float* in) { out[own() + 3] = in[own() + 1]; }
static __global__ void strided(float* out, const float* in) { out[own() * 33] = in[own() * 2]; }
static __global__ void broadcast(float* out, const float* in) { out[own()] = in[blockIdx.x]; }
static __global__ void backwards(float* out, const float* in) { out[own()] = in[9'999 - own()]; }
static __global__ void gather(float* out, const float* in) {
  out[own()] = in[scrambled(own(), 500)];
}
static __global__ void bytes(unsigned char* out, const unsigned char* in) {
  out[own()] = static_cast<unsigned char>(in[3 * own()] + in[3 * own() + 1] + in[3 * own() + 2]);
}
static __global__ void halves(__half2* out, const __half2* in) {
  out[own()] = __hadd2(in[own()], in[own() + 8'192]);
}
static __global__ void doubles(double* out, const double* in) { out[own()] = in[own() + 1] + 1; }
static __global__ void double_broadcast(double* out, const double* in) {
  out[own()] = in[own() % 4];
}
static __global__ void pairs(float2* out, const float2* in) {
  const float2 pair = in[own()];
  out[own()] = make_float2(pair.x + pair.y, pair.x - pair.y);
}
static __global__ void quads(float4* out, const float4* in) {
  float4 quad = in[own()];
  quad.x += quad.w;
  quad.y *= quad.z;
  out[own()] = quad;
}
static __global__ void quads_by_cast(float* out, const float* in) {
  const float4 quad = reinterpret_cast<const float4*>(in)[own()];
  out[own()] = quad.x + quad.y + quad.z + quad.w;
}
static __global__ void quad_broadcast(int4* out, const int4* in) { out[own()] = in[own() % 2]; }
static __global__ void four_floats(float* out, const float* in) {
  const float* const first = in + 4 * own();
  out[own()] = first[0] + first[1] + first[2] + first[3];
}

struct point {
  float x, y, z;
};
struct colour {
  float red, green, blue, alpha;
};
struct particle {
  double mass, charge;
  int kind;
};

static __global__ void points(point* out, const point* in) { out[own()] = in[own()]; }
static __global__ void colours(colour* out, const colour* in) { out[own()] = in[own()]; }
static __global__ void one_member(double* out, const particle* in) { out[own()] = in[own()].mass; }

static __global__ void partial_warps(float* out, const float* in) {
  if (threadIdx.x < 45) out[own()] = in[own()];
}
static __global__ void odd_and_even(float* out, const float* in) {
  if (own() % 2 == 0) {
    out[own()] = in[own()] + in[own() + 20'000];
  } else {
    out[own() + 10'000] = 1;
  }
}
static __global__ void grid_stride(float* out, const float* in) {
  for (int i = own(); i < 50'001; i += gridDim.x * blockDim.x) out[i] += in[i];
}
static __global__ void uneven_loop(float* out, const float* in) {
  float sum = 0;
  for (int k = 0; k < scrambled(own(), 20); ++k) sum += in[k * 8'192 + own()];
  out[own()] = sum;
}
static __global__ void branch_in_loop(float* out, const float* in) {
  float sum = 0;
  for (int k = 0; k < 12; ++k) {
    if (scrambled(own() * 12 + k, 3) == 0) sum += in[k * 8'192 + own()];
  }
  out[own()] = sum;
}
static __global__ void nested_loops(float* out, const float* in) {
  for (int row = 0; row < 5; ++row) {
    float sum = 0;
    for (int k = 0; k < scrambled(own() * 5 + row, 4); ++k)
      sum += in[(row * 4 + k) * 8'192 + own()];
    out[row * 8'192 + own()] = sum;
  }
}
static __global__ void row_sums(float* out, const float* in) {
  float sum = 0;
  for (int k = 0; k < 50; ++k) sum += in[own() * 50 + k];
  out[own()] = sum;
}
static __global__ void five_points(float* out, const float* in) {
  const int x = own() % 128, y = own() / 128, i = own();
  if (x == 0 || x == 127 || y == 0 || y == 63) return;
  out[i] = in[i - 1] + in[i + 1] + in[i - 128] + in[i + 128] - 4 * in[i];
}
static __global__ void naive_product(float* out, const float* in) {
  const int row = own() / 128, col = own() % 128;
  float sum = 0;
  for (int k = 0; k < 40; ++k) sum += in[row * 40 + k] * in[100'000 + k * 128 + col];
  out[own()] = sum;
}
