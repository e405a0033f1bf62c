// Test data, checks and event timing on the GPU. The checks use plain CUDA, not the code under
// test.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

#include "report.hpp"

namespace bench {

namespace gk = gpukit;

inline std::string device_name() {
  return gk::current_device().name + ", CUDA " + std::to_string(CUDART_VERSION / 1000) + "." +
         std::to_string(CUDART_VERSION % 1000 / 10);
}

__device__ inline std::uint32_t random_bits(std::uint64_t index, std::uint64_t seed) {
  std::uint64_t x = (index + (seed << 40)) * 0x9e3779b97f4a7c15U;
  x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9U;
  return static_cast<std::uint32_t>((x ^ x >> 29) * 0x94d049bb133111ebU >> 32);
}

template <class T>
__global__ void write_random(T* out, std::size_t size, std::uint64_t seed) {
  for (const std::size_t i : gk::grid_stride(size)) {
    if constexpr (std::is_floating_point_v<T>) {
      out[i] = static_cast<T>(random_bits(i, seed) >> 8) / (1 << 23) - 1;
    } else {
      out[i] = static_cast<T>(random_bits(i, seed));
    }
  }
}

// Floats are in [-1, 1), and integers span their type. Constant data would draw less power, and so
// run at higher clocks than real data does.
template <class T>
gk::device_vector<T> random_vector(std::size_t size, std::uint64_t seed) {
  gk::device_vector<T> values(size, gk::no_init);
  write_random<<<1024, 256>>>(values.data(), size, seed);
  gk::check(cudaGetLastError());
  return values;
}

template <class Right>
__global__ void find_wrong(std::size_t size, Right right, int* found) {
  for (const std::size_t i : gk::grid_stride(size)) {
    if (!right(i)) *found = 1;
  }
}

template <class Right>
void require_each(std::size_t size, Right right, const std::string& what) {
  gk::device_vector<int> found(1);
  find_wrong<<<2048, 256>>>(size, right, found.data());
  gk::check(cudaGetLastError());
  require(found.get(0) == 0, what);
}

// Makes a stale result wrong.
template <class Array>
void poison(Array& out) {
  gk::check(cudaMemsetAsync(out.data(), 0xfe, out.size() * sizeof(*out.data())));
}

template <int Microseconds>
__global__ void idle() {
  for (int i = 0; i < Microseconds; ++i) __nanosleep(1000);
}

// The device idles first, so that the work is queued by the time that the clock starts.
template <class Work>
double device_seconds(Work&& work) {
  gk::timer clock;
  idle<100><<<1, 1>>>();
  clock.restart();
  work();
  return clock.seconds();
}

}  // namespace bench
