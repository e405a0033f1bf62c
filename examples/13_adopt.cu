// An existing CUDA program hands one step to gpukit, and keeps its own memory, stream, constants
// and Thrust call. It needs the CUDA back end.
#include <gpukit/gpukit.hpp>

#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include "example.hpp"

namespace gk = gpukit;

__constant__ int weights[2];

__global__ void scale(int n, int* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= weights[0];
}

__global__ void rectify(int n, const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = max(in[i], 0) + weights[1];
}

void original_step(int n, const int* in, int* out, cudaStream_t stream) {
  rectify<<<(n + 255) / 256, 256, 0, stream>>>(n, in, out);
}

// The spans adopt the program's pointers, and the scope its stream. Nothing is copied or awaited.
void adopted_step(int n, const int* in, int* out, cudaStream_t stream) {
  const gk::stream_scope scope(stream);
  gk::transform_async(gk::device_span<const int>(in, n), gk::device_span<int>(out, n),
                      [] __device__(int x) { return max(x, 0) + weights[1]; });
}

// The program as it was, but for the choice of step and gk::check around its CUDA calls.
std::vector<int> pipeline(const std::vector<int>& input, decltype(original_step) step) {
  const int n = static_cast<int>(input.size());
  const std::size_t bytes = input.size() * sizeof(int);
  const int host_weights[] = {3, 1};
  cudaStream_t stream = nullptr;
  int *a = nullptr, *b = nullptr;
  gk::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  gk::check(cudaMalloc(&a, bytes));
  gk::check(cudaMalloc(&b, bytes));
  gk::check(cudaMemcpyToSymbolAsync(weights, host_weights, sizeof host_weights, 0,
                                    cudaMemcpyHostToDevice, stream));
  gk::check(cudaMemcpyAsync(a, input.data(), bytes, cudaMemcpyHostToDevice, stream));

  scale<<<(n + 255) / 256, 256, 0, stream>>>(n, a);
  step(n, a, b, stream);
  gk::check(cudaGetLastError());
  thrust::inclusive_scan(thrust::cuda::par.on(stream), b, b + n, b);

  std::vector<int> output(n);
  gk::check(cudaMemcpyAsync(output.data(), b, bytes, cudaMemcpyDeviceToHost, stream));
  gk::check(cudaStreamSynchronize(stream));
  gk::check(cudaFree(a));
  gk::check(cudaFree(b));
  gk::check(cudaStreamDestroy(stream));
  return output;
}

void exercise(int n) {
  const std::vector<int> input = example::random_values<int>(n, -5, 5);
  const std::vector<int> before = pipeline(input, original_step);
  int total = 0;
  example::check_each("the original", before,
                      [&](auto i) { return total += std::max(3 * input[i], 0) + 1; });
  example::check_each("with gpukit", pipeline(input, adopted_step),
                      [&](auto i) { return before[i]; });
  example::check("allocations by gpukit", gk::memory_stats().allocations, 0);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise, {.title = "Adopt gpukit for one step"});
}
