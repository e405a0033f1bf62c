// What every mistake is run with: a grid, a numbering of its threads, and memory.
#pragma once

#include <cstddef>
#include <vector>

inline constexpr int most_threads = 1024;

struct setting {
  dim3 grid{4}, block{64};
  bool mended = false;
  bool mirrored = false;  // Numbers the threads and the blocks backwards.

  __host__ __device__ int threads() const { return block.x * block.y * block.z; }
  __host__ __device__ int blocks() const { return grid.x * grid.y * grid.z; }
  __host__ __device__ int size() const { return threads() * blocks(); }
  std::size_t bytes() const { return size() * sizeof(int); }

  __device__ int in_block() const {
    const int own = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    return mirrored ? threads() - 1 - own : own;
  }
  __device__ int block_number() const {
    const int own = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return mirrored ? blocks() - 1 - own : own;
  }
  __device__ int in_grid() const { return block_number() * threads() + in_block(); }
};

// Device memory with an `int` for each thread of the grid. It holds zeros unless it is `fresh`.
struct cells {
  int* data = nullptr;

  explicit cells(const setting& s, bool fresh = false) {
    cudaMalloc(&data, s.bytes());
    if (!fresh) cudaMemset(data, 0, s.bytes());
  }
  cells(const cells&) = delete;
  cells& operator=(const cells&) = delete;
  ~cells() { cudaFree(data); }
};

static __global__ void number(setting s, int* x) { x[s.in_grid()] = s.in_grid(); }

static __global__ void copy(setting s, int* to, const int* from) {
  to[s.in_grid()] = from[s.in_grid()];
}

// Runs a kernel on two arrays of zeros.
template <void (*Kernel)(setting, int*, int*)>
void on_zeros(const setting& s) {
  const cells x(s), y(s);
  Kernel<<<s.grid, s.block>>>(s, x.data, y.data);
}
