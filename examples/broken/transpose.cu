// Three ways to transpose a matrix, of which two are slow. `gpukit profile transpose.cu` says why,
// and nvcc's build of it times them on a GPU. The argument is the matrix's side.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int side = 32;  // Of a tile.
constexpr int rows = 8;   // Of a block, each of whose threads moves `side / rows` elements.

__global__ void naive(float* out, const float* in, int n) {
  const int x = blockIdx.x * side + threadIdx.x, y = blockIdx.y * side + threadIdx.y;
  for (int k = 0; k < side; k += rows) out[x * n + y + k] = in[(y + k) * n + x];
}

template <int Width>
__global__ void tiled(float* out, const float* in, int n) {
  __shared__ float tile[side][Width];
  int x = blockIdx.x * side + threadIdx.x, y = blockIdx.y * side + threadIdx.y;
  for (int k = 0; k < side; k += rows) tile[threadIdx.y + k][threadIdx.x] = in[(y + k) * n + x];
  __syncthreads();
  x = blockIdx.y * side + threadIdx.x, y = blockIdx.x * side + threadIdx.y;
  for (int k = 0; k < side; k += rows) out[(y + k) * n + x] = tile[threadIdx.x][threadIdx.y + k];
}

// Prints the best of some times. False if the result is wrong.
bool measure(const char* name, void (*kernel)(float*, const float*, int), int n) {
  std::vector<float> matrix(static_cast<std::size_t>(n) * n), result(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i] = static_cast<float>(i % 1'000'003);
  const std::size_t bytes = matrix.size() * sizeof(float);
  float *in = nullptr, *out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, matrix.data(), bytes, cudaMemcpyHostToDevice);
  cudaEvent_t start{}, stop{};
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  float best = 1e30F, milliseconds = 0;
  for (int run = 0; run < 5; ++run) {
    cudaEventRecord(start);
    kernel<<<dim3(n / side, n / side), dim3(side, rows)>>>(out, in, n);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    best = std::min(best, milliseconds);
  }
  bool is_right = cudaMemcpy(result.data(), out, bytes, cudaMemcpyDeviceToHost) == cudaSuccess;
  for (int i = 0; i < n * n; ++i) is_right &= result[i] == matrix[i % n * n + i / n];
  cudaFree(in);
  cudaFree(out);
  std::printf("%-8s %8.0f us%s\n", name, best * 1e3, is_right ? "" : ", and wrong");
  return is_right;
}

int main(int argc, char** argv) {
  const long n = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 256;
  if (n < side || n > 32'768 || n % side != 0) {
    std::puts("The side must be a multiple of 32, up to 32,768.");
    return 2;
  }
  const int extent = static_cast<int>(n);
  return measure("naive", naive, extent) && measure("tiled", tiled<side>, extent) &&
                 measure("padded", tiled<side + 1>, extent)
             ? 0
             : 1;
}
