// CUDA's runtime calls that allocate, free, copy and set memory.
#include "backend/runtime_calls.hpp"
#include "support/conditions.hpp"

#include <cstdint>
#include <vector>

using test::device_ints;
using test::first_four;
using test::four_ints;
using test::four_threads;

TEST_CASE("each kind of runtime allocation works with launch and views") {
  int* device = nullptr;
  int* managed = nullptr;
  int* pinned = nullptr;
  int* mapped = nullptr;
  int* mapped_on_device = nullptr;
  COURSE_CHECK(cudaMalloc(&device, four_ints));
  COURSE_CHECK(cudaMallocManaged(&managed, four_ints));
  COURSE_CHECK(cudaMallocHost(&pinned, four_ints));
  COURSE_CHECK(cudaHostAlloc(&mapped, four_ints, cudaHostAllocMapped | cudaHostAllocPortable));
  COURSE_CHECK(cudaHostGetDevicePointer(&mapped_on_device, mapped, 0));
  CHECK(reinterpret_cast<std::uintptr_t>(device) % 256 == 0);

  const int values[4] = {1, 2, 3, 4};
  for (int* const data : {device, managed, pinned, mapped_on_device}) {
    COURSE_CHECK(cudaMemcpy(data, values, four_ints, cudaMemcpyDefault));
    gk::launch(test::double_each<int>, four_threads, data);
    CHECK(gk::sum(gk::device_span<int>(data, 4)) == 20);
    COURSE_CHECK(cudaMemset(data + 1, 0x1ff, sizeof(int)));
    CHECK_ELEMENTS(first_four(data), {2, -1, 6, 8});
  }
  CHECK(managed[3] + pinned[3] + mapped[3] == 24);

  COURSE_CHECK(cudaFree(device));
  COURSE_CHECK(cudaFree(managed));
  COURSE_CHECK(cudaFreeHost(pinned));
  COURSE_CHECK(cudaFreeHost(mapped));
}

TEST_CASE("runtime copies take a container's memory") {
  gk::device_vector<int> values{1, 2, 3, 4};
  const int seven = 7;
  COURSE_CHECK(cudaMemcpy(values.data() + 2, &seven, sizeof seven, cudaMemcpyHostToDevice));
  CHECK_ELEMENTS(values, {1, 2, 7, 4});
}

TEST_CASE("runtime calls on nothing succeed") {
  int value = 0;
  int* data = &value;
  CHECK_STATUS(cudaSuccess, cudaMalloc(&data, 0));
  CHECK(data == nullptr);
  CHECK_STATUS(cudaSuccess, cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  CHECK_STATUS(cudaSuccess, cudaMemset(nullptr, 0, 0));
  CHECK_STATUS(cudaSuccess, cudaFree(nullptr));
  CHECK_STATUS(cudaSuccess, cudaFreeHost(nullptr));
}

TEST_CASE("bad runtime allocations and frees return errors") {
  void* data = nullptr;
  CHECK_STATUS(cudaErrorMemoryAllocation, cudaMalloc(&data, std::size_t{1} << 46));
  CHECK_STATUS(cudaErrorInvalidValue, cudaMalloc(nullptr, 4));
  CHECK_STATUS(cudaErrorInvalidValue, cudaMallocManaged(&data, 4, 0));
  CHECK_STATUS(cudaErrorInvalidValue, cudaHostAlloc(&data, 4, 0x100));

  int* const device = device_ints({1, 2, 3, 4});
  int* pinned = nullptr;
  COURSE_CHECK(cudaMallocHost(&pinned, four_ints));
  std::vector<int> host(4);
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(host.data()));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(device + 1));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(pinned));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFreeHost(device));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFreeHost(host.data()));
  CHECK_ELEMENTS(first_four(device), {1, 2, 3, 4});
  CHECK_STATUS(cudaSuccess, cudaFreeHost(pinned));
  CHECK_STATUS(cudaSuccess, cudaFree(device));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(device));
}

TEST_CASE("a runtime copy past an allocation returns an error and copies nothing") {
  // A whole page of the GPU's, so that no other allocation shares it.
  constexpr std::size_t bytes = 2 * test::mebibyte;
  constexpr std::size_t count = bytes / sizeof(int);
  int* const device = device_ints(std::vector<int>(count, 1));
  std::vector<int> host(count + 1, 2);
  CHECK_STATUS(cudaErrorInvalidValue,
               cudaMemcpy(device, host.data(), bytes + 1, cudaMemcpyHostToDevice));
  CHECK_STATUS(cudaErrorInvalidValue,
               cudaMemcpy(device + 1, host.data(), bytes, cudaMemcpyDefault));
  CHECK_STATUS(cudaErrorInvalidValue,
               cudaMemcpy(host.data(), device, bytes + 1, cudaMemcpyDeviceToHost));
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemset(device, 0, bytes + 1));
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpy(nullptr, host.data(), 4, cudaMemcpyHostToDevice));
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  const auto no_direction = static_cast<cudaMemcpyKind>(7);
  CHECK_STATUS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(device, host.data(), 4, no_direction));
  CHECK_ELEMENTS(first_four(device), {1, 1, 1, 1});
  CHECK(host[0] == 2);
  COURSE_CHECK(cudaFree(device));
}

// On a GPU these are undefined, or would destroy what other tests use.
#if !GPUKIT_CUDA
TEST_CASE("a runtime copy in the wrong direction returns an error and copies nothing") {
  int* const device = device_ints({1, 1, 1, 1});
  int* const other_device = device_ints({2, 2, 2, 2});
  std::vector<int> host(4, 3);
  std::vector<int> other_host(4, 4);
  const auto only = [](cudaMemcpyKind right, int* to, const int* from) {
    const std::vector<int> before = first_four(to);
    for (const cudaMemcpyKind kind : {cudaMemcpyHostToHost, cudaMemcpyHostToDevice,
                                      cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice}) {
      if (kind != right) CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpy(to, from, four_ints, kind));
    }
    CHECK_ELEMENTS(first_four(to), before);
    CHECK_STATUS(cudaSuccess, cudaMemcpy(to, from, four_ints, right));
    CHECK_ELEMENTS(first_four(to), first_four(from));
  };
  only(cudaMemcpyHostToDevice, device, host.data());
  only(cudaMemcpyDeviceToHost, host.data(), other_device);
  only(cudaMemcpyDeviceToDevice, device, other_device);
  only(cudaMemcpyHostToHost, host.data(), other_host.data());
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemset(host.data(), 0, four_ints));
  COURSE_CHECK(cudaFree(other_device));
  COURSE_CHECK(cudaFree(device));
  CHECK_STATUS(cudaErrorInvalidValue,
               cudaMemcpy(device, host.data(), four_ints, cudaMemcpyHostToDevice));
}

TEST_CASE("runtime sizes are checked to the byte, and never wrap") {
  gk::device_vector<char> device(3);
  gk::managed_buffer<char> managed(3);
  gk::pinned_buffer<char> pinned(3);
  char host[4] = {};
  for (char* const data : {device.data(), managed.data(), pinned.data()}) {
    CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpy(data, host, 4, cudaMemcpyDefault));
    CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpy(host, data + 2, 2, cudaMemcpyDefault));
    CHECK_STATUS(cudaErrorInvalidValue, cudaMemset(data + 1, 0, SIZE_MAX));
    CHECK_STATUS(cudaSuccess, cudaMemset(data + 2, 0, 1));
  }
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpy(host, host + 1, SIZE_MAX, cudaMemcpyHostToHost));
}
#endif
