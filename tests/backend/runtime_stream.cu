// CUDA's runtime calls on streams and events.
#include "backend/runtime_calls.hpp"

#include <vector>

using test::device_ints;
using test::first_four;
using test::four_ints;
using test::four_threads;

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
    gk::launch_async(test::double_each<int>, four_threads, device);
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
TEST_CASE("the runtime destroys only what it made, and only once") {
  gk::device_vector<int> values{1, 2};
  const gk::stream ours;
  CHECK_STATUS(cudaErrorInvalidValue, cudaFree(values.data()));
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
#endif
