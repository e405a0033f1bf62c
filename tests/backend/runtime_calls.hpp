/// \file
/// What the tests of CUDA's runtime calls share. The calls behave alike on both back ends, so a GPU
/// checks the CPU back end's versions.
#pragma once

#include "support/checks.hpp"

#include <cstddef>
#include <vector>

// The macro that every course has, failing the test instead of ending the program.
#define COURSE_CHECK(call)                                       \
  do {                                                           \
    const cudaError_t status = (call);                           \
    if (status != cudaSuccess) FAIL(cudaGetErrorString(status)); \
  } while (0)

/// `call` returns `expected`, and leaves it as the last error.
#define CHECK_STATUS(expected, call)         \
  do {                                       \
    CHECK((call) == (expected));             \
    CHECK(cudaGetLastError() == (expected)); \
  } while (0)

namespace test {

template <class T>
__global__ void double_each(T* values) {
  values[threadIdx.x] *= 2;
}

inline constexpr gk::launch_config four_threads{.blocks = 1, .threads = 4};
inline constexpr std::size_t four_ints = 4 * sizeof(int);

inline std::vector<int> first_four(const int* data) {
  std::vector<int> values(4);
  COURSE_CHECK(cudaMemcpy(values.data(), data, four_ints, cudaMemcpyDefault));
  return values;
}

inline int* device_ints(const std::vector<int>& values) {
  int* data = nullptr;
  COURSE_CHECK(cudaMalloc(&data, values.size() * sizeof(int)));
  COURSE_CHECK(
      cudaMemcpy(data, values.data(), values.size() * sizeof(int), cudaMemcpyHostToDevice));
  return data;
}

}  // namespace test
