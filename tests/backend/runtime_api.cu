// CUDA's runtime calls behave alike on both back ends, so a GPU checks the CPU back end's versions.
#include "support/checks.hpp"
#include "support/conditions.hpp"

#include <cstdint>
#include <cstdlib>
#include <string>
#include <thread>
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

namespace {

__constant__ float course_factor;
__constant__ int weights[4];
__device__ int tallies[4];
__managed__ int managed_tally;

__global__ void scale_and_add(const float* a, const float* b, float* c, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) c[i] = course_factor * a[i] + b[i];
}

__global__ void tally_weights() { tallies[threadIdx.x] = 10 * weights[threadIdx.x]; }

__global__ void double_each(int* values) { values[threadIdx.x] *= 2; }

constexpr gk::launch_config four_threads{.blocks = 1, .threads = 4};
constexpr std::size_t four_ints = 4 * sizeof(int);

std::vector<int> first_four(const int* data) {
  std::vector<int> values(4);
  COURSE_CHECK(cudaMemcpy(values.data(), data, four_ints, cudaMemcpyDefault));
  return values;
}

int* device_ints(const std::vector<int>& values) {
  int* data = nullptr;
  COURSE_CHECK(cudaMalloc(&data, values.size() * sizeof(int)));
  COURSE_CHECK(
      cudaMemcpy(data, values.data(), values.size() * sizeof(int), cudaMemcpyHostToDevice));
  return data;
}

}  // namespace

TEST_CASE("a course program runs with only its launch changed") {
  int device = -1;
  cudaDeviceProp properties;
  COURSE_CHECK(cudaGetDevice(&device));
  COURSE_CHECK(cudaGetDeviceProperties(&properties, device));

  const int n = 10000;
  const size_t bytes = n * sizeof(float);
  auto* h_a = static_cast<float*>(malloc(bytes));
  auto* h_c = static_cast<float*>(malloc(bytes));
  for (int i = 0; i < n; i++) h_a[i] = static_cast<float>(i);

  float *d_a, *d_b, *d_c;
  COURSE_CHECK(cudaMalloc(reinterpret_cast<void**>(&d_a), bytes));
  COURSE_CHECK(cudaMalloc(&d_b, bytes));
  COURSE_CHECK(cudaMalloc(&d_c, bytes));
  COURSE_CHECK(cudaMemcpy(d_a, h_a, bytes, cudaMemcpyHostToDevice));
  COURSE_CHECK(cudaMemcpy(d_b, d_a, bytes, cudaMemcpyDeviceToDevice));
  COURSE_CHECK(cudaMemset(d_c, 0, bytes));
  const float factor = 2;
  COURSE_CHECK(cudaMemcpyToSymbol(course_factor, &factor, sizeof(float)));

  cudaEvent_t start, stop;
  COURSE_CHECK(cudaEventCreate(&start));
  COURSE_CHECK(cudaEventCreate(&stop));
  const int threads = properties.maxThreadsPerBlock / 4;
  const int blocks = (n + threads - 1) / threads;
  COURSE_CHECK(cudaEventRecord(start));
  gk::launch(scale_and_add, {blocks, threads}, d_a, d_b, d_c, n);
  COURSE_CHECK(cudaGetLastError());
  COURSE_CHECK(cudaEventRecord(stop, nullptr));
  COURSE_CHECK(cudaEventSynchronize(stop));
  COURSE_CHECK(cudaDeviceSynchronize());
  float milliseconds = 0;
  COURSE_CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  CHECK(milliseconds > 0);

  COURSE_CHECK(cudaMemcpy(h_c, d_c, bytes, cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += h_c[i] == 3 * h_a[i] ? 0 : 1;
  CHECK(wrong == 0);

  COURSE_CHECK(cudaEventDestroy(start));
  COURSE_CHECK(cudaEventDestroy(stop));
  COURSE_CHECK(cudaFree(d_a));
  COURSE_CHECK(cudaFree(d_b));
  COURSE_CHECK(cudaFree(d_c));
  free(h_a);
  free(h_c);
}

TEST_CASE("runtime statuses have CUDA's numbers and words") {
  const auto words = [](cudaError_t status) {
    return std::to_string(static_cast<int>(status)) + " " + cudaGetErrorName(status) + ": " +
           cudaGetErrorString(status);
  };
  CHECK(words(cudaSuccess) == "0 cudaSuccess: no error");
  CHECK(words(cudaErrorInvalidValue) == "1 cudaErrorInvalidValue: invalid argument");
  CHECK(words(cudaErrorMemoryAllocation) == "2 cudaErrorMemoryAllocation: out of memory");
  CHECK(words(cudaErrorInvalidSymbol) == "13 cudaErrorInvalidSymbol: invalid device symbol");
  CHECK(words(cudaErrorInvalidDevice) == "101 cudaErrorInvalidDevice: invalid device ordinal");
  CHECK(words(cudaErrorNotReady) == "600 cudaErrorNotReady: device not ready");
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  CHECK(words(static_cast<cudaError_t>(998)) ==
        "998 unrecognized error code: unrecognized error code");
}

TEST_CASE("check maps the runtime's statuses alike on both back ends") {
  CHECK_REFUSED(gk::no_device, gk::check(cudaErrorInsufficientDriver), "no usable GPU");
  for (const cudaError_t status :
       {cudaErrorLaunchTimeout, cudaErrorAssert, cudaErrorLaunchFailure}) {
    CHECK_REFUSED(gk::kernel_fault, gk::check(status), cudaGetErrorName(status), "must restart");
  }
  for (const cudaError_t status : {cudaErrorInvalidDeviceFunction, cudaErrorNoKernelImageForDevice,
                                   cudaErrorLaunchOutOfResources}) {
    CHECK_REFUSED(gk::launch_error, gk::check(status), cudaGetErrorName(status));
  }
  CHECK_REFUSED(gk::cuda_error, gk::check(cudaErrorInvalidSymbol), "invalid device symbol");
  CHECK_THROWS_AS(gk::check(cudaSetDevice(-1)), gk::cuda_error);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
}

TEST_CASE("the last error is the thread's own, and stays until it is taken") {
  CHECK(cudaSetDevice(9999) == cudaErrorInvalidDevice);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice);
  cudaError_t elsewhere = cudaErrorUnknown;
  std::thread([&] { elsewhere = cudaGetLastError(); }).join();
  CHECK(elsewhere == cudaSuccess);
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  CHECK(cudaGetLastError() == cudaSuccess);
}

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
    gk::launch(double_each, four_threads, data);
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
  gk::launch(double_each, four_threads, static_cast<int*>(address));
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

TEST_CASE("runtime streams order copies, events and gpukit's launches") {
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  cudaEvent_t doubled = nullptr;
  int* pinned = nullptr;
  int* const device = device_ints({0, 0, 0, 0});
  COURSE_CHECK(cudaStreamCreate(&first));
  COURSE_CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  COURSE_CHECK(cudaEventCreateWithFlags(&doubled, cudaEventDisableTiming));
  COURSE_CHECK(cudaMallocHost(&pinned, four_ints));
  for (int i = 0; i < 4; ++i) pinned[i] = i + 1;

  COURSE_CHECK(cudaMemcpyAsync(device, pinned, four_ints, cudaMemcpyHostToDevice, first));
  {
    const gk::stream_scope scope(first);
    gk::launch_async(double_each, four_threads, device);
  }
  COURSE_CHECK(cudaEventRecord(doubled, first));
  COURSE_CHECK(cudaStreamWaitEvent(second, doubled));
  COURSE_CHECK(cudaMemsetAsync(device, 0, sizeof(int), second));
  COURSE_CHECK(cudaMemcpyAsync(pinned, device, four_ints, cudaMemcpyDeviceToHost, second));
  COURSE_CHECK(cudaStreamSynchronize(second));
  CHECK_ELEMENTS(std::vector<int>(pinned, pinned + 4), {0, 4, 6, 8});
  CHECK(cudaStreamQuery(second) == cudaSuccess);
  CHECK(cudaEventQuery(doubled) == cudaSuccess);

  const gk::stream ours;
  COURSE_CHECK(cudaMemsetAsync(device, 0, four_ints, ours.native()));
  CHECK_ELEMENTS(first_four(device), {0, 0, 0, 0});

  COURSE_CHECK(cudaEventDestroy(doubled));
  COURSE_CHECK(cudaStreamDestroy(first));
  COURSE_CHECK(cudaStreamDestroy(second));
  COURSE_CHECK(cudaFreeHost(pinned));
  COURSE_CHECK(cudaFree(device));
}

TEST_CASE("only recorded timing events have an elapsed time") {
  cudaEvent_t timed = nullptr;
  cudaEvent_t untimed = nullptr;
  COURSE_CHECK(cudaEventCreate(&timed));
  COURSE_CHECK(cudaEventCreate(&untimed, cudaEventDisableTiming));
  float milliseconds = -1;
  CHECK_STATUS(cudaSuccess, cudaEventSynchronize(timed));
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, timed, timed));
  COURSE_CHECK(cudaEventRecord(timed));
  COURSE_CHECK(cudaEventRecord(untimed));
  COURSE_CHECK(cudaDeviceSynchronize());
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, timed, untimed));
  CHECK_STATUS(cudaErrorInvalidValue, cudaEventElapsedTime(nullptr, timed, timed));
  CHECK_STATUS(cudaSuccess, cudaEventElapsedTime(&milliseconds, timed, timed));
  CHECK(milliseconds == 0);
  COURSE_CHECK(cudaEventDestroy(timed));
  COURSE_CHECK(cudaEventDestroy(untimed));
  CHECK_STATUS(cudaErrorInvalidValue, cudaEventCreateWithFlags(&timed, 0x100));
}

// On a GPU these are undefined, or would destroy what other tests use.
#if !GPUKIT_CUDA
namespace {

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
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, device, four_ints));
  CHECK_STATUS(cudaErrorInvalidValue,
               cudaMemcpy(weights, host.data(), four_ints, cudaMemcpyHostToDevice));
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
  CHECK_STATUS(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, host, 4, SIZE_MAX - 1));
}

TEST_CASE("the runtime destroys only what it made, and only once") {
  gk::device_vector<int> values{1, 2};
  const gk::stream ours;
  void* symbol = nullptr;
  COURSE_CHECK(cudaGetSymbolAddress(&symbol, tallies));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(values.data()));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(symbol));
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(&managed_tally));
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaStreamDestroy(ours.native()));
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaStreamDestroy(nullptr));

  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  COURSE_CHECK(cudaStreamCreate(&stream));
  COURSE_CHECK(cudaEventCreate(&event));
  COURSE_CHECK(cudaStreamDestroy(stream));
  COURSE_CHECK(cudaEventDestroy(event));
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaStreamDestroy(stream));
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaMemsetAsync(values.data(), 0, 4, stream));
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaEventDestroy(event));
  CHECK_STATUS(cudaErrorInvalidResourceHandle, cudaEventRecord(event));
  CHECK_ELEMENTS(values, {1, 2});
}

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
  CHECK_STATUS(cudaErrorNoDevice, cudaMemcpyToSymbol(weights, &number, 4));
  CHECK_STATUS(cudaErrorNoDevice, cudaDeviceSynchronize());
}
#endif
