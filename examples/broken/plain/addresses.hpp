// Accesses outside an allocation, or on the wrong side.
#pragma once

#include "setting.hpp"

static __global__ void one_byte_past(setting s, int* x, int*) {
  char* const text = reinterpret_cast<char*>(x);
  if (s.in_grid() == 0) text[s.size() * sizeof(int) - (s.mended ? 1 : 0)] = 1;
}

static __global__ void far_past(setting s, int* x, int*) {
  x[s.in_grid() + (s.mended ? 0 : 50'000'000)] = 1;
}

// On a GPU this lands in the next allocation, or close to it.
static __global__ void into_the_next(setting s, int* x, int*) {
  if (s.in_grid() == 0) x[s.mended ? 0 : s.size() + 200] = 1;
}

static __device__ int next_of(const int* cell) { return cell[1]; }

static __global__ void past_shared(setting s, int* x, int*) {
  __shared__ int first[32], second[32];
  const int t = s.in_block();
  if (t < 32) first[t] = second[t] = t;
  __syncthreads();
  if (t < (s.mended ? 31 : 32)) x[s.in_grid()] = next_of(first + t) + second[t];
}

static __global__ void use_dynamic_shared(setting s, int* x) {
  extern __shared__ int room[];
  room[s.in_block()] = s.in_grid();
  __syncthreads();
  x[s.in_grid()] = room[0];
}

inline void past_dynamic_shared(const setting& s) {
  const cells x(s);
  use_dynamic_shared<<<s.grid, s.block, s.threads() * (s.mended ? sizeof(int) : 1)>>>(s, x.data);
}

static __device__ int table[32];

static __global__ void past_variable(setting s, int* x, int*) {
  if (s.in_grid() < (s.mended ? 32 : 33)) x[s.in_grid()] = ++table[s.in_grid()];
}

inline void use_after_free(const setting& s) {
  int* x = nullptr;
  cudaMalloc(&x, s.bytes());
  if (!s.mended) cudaFree(x);
  number<<<s.grid, s.block>>>(s, x);
  if (s.mended) cudaFree(x);
}

static __global__ void misaligned(setting s, int* x, int* y) {
  auto* const quads = reinterpret_cast<int4*>(x + (s.mended ? 4 : 1));
  if (s.in_grid() < 8) reinterpret_cast<int4*>(y)[s.in_grid()] = quads[s.in_grid()];
}

inline void oversized_copy(const setting& s) {
  const cells x(s);
  const std::vector<int> host(2 * s.size());
  cudaMemcpy(x.data, host.data(), s.bytes() * (s.mended ? 1 : 2), cudaMemcpyHostToDevice);
}

inline void host_pointer(const setting& s) {
  const cells x(s);
  std::vector<int> host(s.size());
  number<<<s.grid, s.block>>>(s, s.mended ? x.data : host.data());
  cudaDeviceSynchronize();
}

struct series {
  int* values;
};

static __global__ void fill_series(setting s, const series* all) { all->values[s.in_grid()] = 1; }

inline void pointer_in_struct(const setting& s) {
  const cells x(s), room(s);
  std::vector<int> host(s.size());
  const series all{s.mended ? x.data : host.data()};
  cudaMemcpy(room.data, &all, sizeof all, cudaMemcpyHostToDevice);
  fill_series<<<s.grid, s.block>>>(s, reinterpret_cast<series*>(room.data));
  cudaDeviceSynchronize();
}

template <class F>
__global__ void for_each(setting s, F f) {
  f(s.in_grid());
}

struct filler {
  int* values;

  void fill(const setting& s) const {
    if (s.mended) {
      for_each<<<s.grid, s.block>>>(s, [own = values] __device__(int i) { own[i] = 1; });
    } else {
      for_each<<<s.grid, s.block>>>(s, [this] __device__(int i) { values[i] = 1; });
    }
  }
};

inline void captured_this(const setting& s) {
  const cells x(s);
  const filler all{x.data};
  all.fill(s);
  cudaDeviceSynchronize();
}

inline void device_pointer(const setting& s) {
  const cells x(s);
  const int value = s.size();
  if (s.mended) {
    cudaMemcpy(x.data, &value, sizeof value, cudaMemcpyHostToDevice);
  } else {
    x.data[0] = value;
  }
}
