// CUDA's runtime calls that describe and reset devices.
#include "backend/runtime_calls.hpp"

#include <cstdint>

using test::device_ints;
using test::four_ints;

TEST_CASE("the runtime describes the devices that gpukit does") {
  int count = 0;
  COURSE_CHECK(cudaGetDeviceCount(&count));
  REQUIRE(static_cast<std::size_t>(count) == gk::devices().size());
  const gk::device_info info = gk::devices()[0];
  cudaDeviceProp properties{};
  COURSE_CHECK(cudaGetDeviceProperties(&properties, 0));
  CHECK(properties.name == info.name);
  CHECK(properties.totalGlobalMem == info.memory_bytes);
  CHECK(properties.major == info.compute_major);
  CHECK(properties.minor == info.compute_minor);
  CHECK(properties.multiProcessorCount == info.multiprocessors);
  CHECK(properties.sharedMemPerBlockOptin == info.max_shared_bytes);
  CHECK(properties.warpSize == 32);
  CHECK(properties.sharedMemPerBlock == 49152);
  CHECK(properties.totalConstMem == 65536);
  CHECK(properties.regsPerBlock == 65536);
  CHECK(properties.maxThreadsDim[2] == 64);
  CHECK(properties.maxGridSize[0] == INT32_MAX);
  CHECK(properties.maxGridSize[1] == 65535);

  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  COURSE_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
  CHECK(free_bytes > 0);
  CHECK(free_bytes <= total_bytes);

  CHECK_STATUS(cudaErrorInvalidDevice, cudaGetDeviceProperties(&properties, count));
  CHECK_STATUS(cudaErrorInvalidDevice, cudaSetDevice(count));
  CHECK_STATUS(cudaErrorInvalidValue, cudaGetDeviceCount(nullptr));
}

// On a GPU these are undefined, or would destroy what other tests use.
#if !GPUKIT_CUDA
namespace {

__constant__ int setting;

class virtual_devices : gk::detail::immovable {
 public:
  explicit virtual_devices(int count) { gk::emulation::set_device_count(count); }
  ~virtual_devices() {
    gk::emulation::set_device_count(1);
    cudaSetDevice(0);
  }
};

std::size_t free_device_bytes() {
  std::size_t bytes = 0;
  COURSE_CHECK(cudaMemGetInfo(&bytes, nullptr));
  return bytes;
}

}  // namespace

TEST_CASE("a reset frees what the runtime made on the current device") {
  const virtual_devices two(2);
  int* const kept = device_ints({1, 2, 3, 4});
  COURSE_CHECK(cudaSetDevice(1));
  CHECK(gk::current_device().index == 1);
  const gk::device_vector<int> container{5, 6};
  const std::size_t before = free_device_bytes();
  int* const device = device_ints({1, 2, 3, 4});
  CHECK(free_device_bytes() == before - four_ints);
  void* pinned = nullptr;
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  COURSE_CHECK(cudaMallocHost(&pinned, 4));
  COURSE_CHECK(cudaStreamCreate(&stream));
  COURSE_CHECK(cudaEventCreate(&event));

  COURSE_CHECK(cudaDeviceReset());
  CHECK(free_device_bytes() == before);
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(device));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFreeHost(pinned));
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaStreamSynchronize(stream));
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaEventQuery(event));
  CHECK_ELEMENTS(container, {5, 6});
  CHECK_STATUS(cudaSuccess, cudaFree(kept));
}

TEST_CASE("runtime calls say when there is no device") {
  const virtual_devices none(0);
  int number = -1;
  void* data = nullptr;
  cudaEvent_t event = nullptr;
  CHECK_STATUS(cudaErrorNoDevice, cudaGetDeviceCount(&number));
  CHECK(number == 0);
  CHECK_STATUS(cudaErrorNoDevice, cudaSetDevice(0));
  CHECK_STATUS(cudaErrorNoDevice, cudaMalloc(&data, 4));
  CHECK_STATUS(cudaErrorNoDevice, cudaFree(nullptr));
  CHECK_STATUS(cudaErrorNoDevice, cudaEventCreate(&event));
  CHECK_STATUS(cudaErrorNoDevice, cudaMemcpyToSymbol(setting, &number, 4));
  CHECK_STATUS(cudaErrorNoDevice, cudaDeviceSynchronize());
}
#endif
