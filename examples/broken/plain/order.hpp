// The host, or another stream, uses memory before the work that it should have waited for.
#pragma once

#include "setting.hpp"

struct two_queues {
  cudaStream_t first{}, second{};

  two_queues() {
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
  }
  two_queues(const two_queues&) = delete;
  two_queues& operator=(const two_queues&) = delete;
  ~two_queues() {
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
  }

  void make_second_wait() const {
    cudaEvent_t done{};
    cudaEventCreate(&done);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    cudaEventDestroy(done);
  }
};

inline void two_streams(const setting& s) {
  const cells x(s), y(s);
  const two_queues on;
  number<<<s.grid, s.block, 0, on.first>>>(s, x.data);
  if (s.mended) on.make_second_wait();
  copy<<<s.grid, s.block, 0, on.second>>>(s, y.data, x.data);
}

inline void early_free(const setting& s) {
  const two_queues on;
  int* x = nullptr;
  cudaMallocAsync(&x, s.bytes(), on.first);
  number<<<s.grid, s.block, 0, on.first>>>(s, x);
  if (s.mended) on.make_second_wait();
  cudaFreeAsync(x, on.second);
}

inline void missing_wait(const setting& s) {
  int* x = nullptr;
  cudaMallocManaged(&x, s.bytes());
  number<<<s.grid, s.block>>>(s, x);
  if (s.mended) cudaDeviceSynchronize();
  const std::vector<int> result(x, x + s.size());
  x[0] = result[1];
  cudaFree(x);
}

inline void early_read(const setting& s) {
  const cells x(s);
  const two_queues on;
  int* pinned = nullptr;
  cudaMallocHost(&pinned, s.bytes());
  cudaMemcpyAsync(pinned, x.data, s.bytes(), cudaMemcpyDeviceToHost, on.first);
  cudaStreamSynchronize(s.mended ? on.first : on.second);
  ++pinned[s.size() - 1];
  cudaFreeHost(pinned);
}

inline void early_overwrite(const setting& s) {
  const cells x(s);
  int* pinned = nullptr;
  cudaMallocHost(&pinned, s.bytes());
  for (int step = 0; step < 2; ++step) {
    for (int i = 0; i < s.size(); ++i) pinned[i] = i + step;
    cudaMemcpyAsync(x.data, pinned, s.bytes(), cudaMemcpyHostToDevice);
    if (s.mended) cudaStreamSynchronize(nullptr);
  }
  cudaFreeHost(pinned);
}
