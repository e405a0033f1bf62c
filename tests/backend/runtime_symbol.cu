// CUDA's runtime calls on `__constant__`, `__device__` and `__managed__` variables.
#include "backend/runtime_calls.hpp"

#include <cstdint>
#include <vector>

using test::device_ints;
using test::first_four;
using test::four_ints;
using test::four_threads;

namespace {

__constant__ int weights[4];
__device__ int tallies[4];
__managed__ int managed_tally;

__global__ void tally_weights() { tallies[threadIdx.x] = 10 * weights[threadIdx.x]; }

}  // namespace

TEST_CASE("runtime copies reach symbols by name, with offsets") {
  const int values[4] = {1, 2, 3, 4};
  int* const device = device_ints({5, 6, 7, 8});
  COURSE_CHECK(cudaMemcpyToSymbol(weights, values, four_ints));
  COURSE_CHECK(
      cudaMemcpyToSymbol(weights, device, sizeof(int), sizeof(int), cudaMemcpyDeviceToDevice));
  COURSE_CHECK(cudaMemcpyToSymbolAsync(weights, values, sizeof(int), 3 * sizeof(int)));
  gk::launch(tally_weights, four_threads);

  std::vector<int> found(4);
  COURSE_CHECK(cudaMemcpyFromSymbol(found.data(), tallies, four_ints));
  CHECK_ELEMENTS(found, {10, 50, 30, 10});
  COURSE_CHECK(cudaMemcpyFromSymbol(found.data(), static_cast<const void*>(tallies), sizeof(int),
                                    2 * sizeof(int)));
  CHECK(found[0] == 30);
  COURSE_CHECK(cudaMemcpyFromSymbolAsync(device, tallies, sizeof(int), 0, cudaMemcpyDefault));
  CHECK_ELEMENTS(first_four(device), {10, 6, 7, 8});
  COURSE_CHECK(cudaFree(device));

  COURSE_CHECK(cudaMemcpyToSymbol(managed_tally, &values[2], sizeof(int)));
  COURSE_CHECK(cudaDeviceSynchronize());
  const int tally = managed_tally;
  CHECK(tally == 3);
}

TEST_CASE("a symbol's address is device memory") {
  std::size_t bytes = 0;
  void* address = nullptr;
  COURSE_CHECK(cudaGetSymbolSize(&bytes, tallies));
  CHECK(bytes == four_ints);
  COURSE_CHECK(cudaGetSymbolAddress(&address, tallies));
  const int values[4] = {1, 2, 3, 4};
  COURSE_CHECK(cudaMemcpy(address, values, bytes, cudaMemcpyHostToDevice));
  gk::launch(test::double_each<int>, four_threads, static_cast<int*>(address));
  std::vector<int> found(4);
  COURSE_CHECK(cudaMemcpyFromSymbol(found.data(), tallies, bytes));
  CHECK_ELEMENTS(found, {2, 4, 6, 8});
}

TEST_CASE("a bad symbol copy returns an error and copies nothing") {
  const int values[5] = {1, 2, 3, 4, 5};
  COURSE_CHECK(cudaMemcpyToSymbol(weights, values, four_ints));
  std::vector<int> other(5, 9);
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, other.data(), sizeof values));
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, other.data(), four_ints, 4));
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpyFromSymbol(other.data(), weights, 4, four_ints));
  CHECK_STATUS(cudaErrorInvalidMemcpyDirection,
               cudaMemcpyToSymbol(weights, other.data(), 4, 0, cudaMemcpyDeviceToHost));
  CHECK_STATUS(cudaErrorInvalidMemcpyDirection,
               cudaMemcpyFromSymbol(other.data(), weights, 4, 0, cudaMemcpyHostToDevice));
  CHECK_STATUS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(&weights, other.data(), 4));
  CHECK_STATUS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol("weights", other.data(), 4));
  CHECK(other[0] == 9);
  COURSE_CHECK(cudaMemcpyFromSymbol(other.data(), weights, four_ints));
  CHECK_ELEMENTS(other, {1, 2, 3, 4, 9});
}

// On a GPU these are undefined, or would destroy what other tests use.
#if !GPUKIT_CUDA
TEST_CASE("a symbol copy in the wrong direction, or whose offset wraps, returns an error") {
  int* const device = device_ints({1, 1, 1, 1});
  const std::vector<int> host(4, 3);
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, device, four_ints));
  CHECK_STATUS(cudaErrorInvalidValue,
               cudaMemcpy(weights, host.data(), four_ints, cudaMemcpyHostToDevice));
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, host.data(), 4, SIZE_MAX - 1));
  COURSE_CHECK(cudaFree(device));
}

TEST_CASE("a symbol cannot be freed") {
  void* symbol = nullptr;
  COURSE_CHECK(cudaGetSymbolAddress(&symbol, tallies));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(symbol));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(&managed_tally));
}
#endif
