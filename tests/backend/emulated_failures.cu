// Mistakes that the CPU back end reports and survives, where a GPU's answer varies or is fatal.
#include "support/checks.hpp"

#include <functional>

#if !GPUKIT_CUDA
namespace {

struct not_an_exception {};

__global__ void throw_in_thread_5() {
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass): that is the mistake
  if (threadIdx.x == 5) throw not_an_exception{};
}

__global__ void reduce_without_last_warp(int* total) {
  if (threadIdx.x >= 32) return;
  *total = gk::block_reduce(1, std::plus<>{});
}

}  // namespace

TEST_CASE("a kernel that throws any type names its thread") {
  CHECK_REFUSED(gk::kernel_fault, gk::launch(throw_in_thread_5, {1, 8}), "thread (5, 0, 0)",
                "thrown");
}

TEST_CASE("block_reduce reports a warp that has returned, and the output stays as it was") {
  int total = -1;
  CHECK_REFUSED(gk::kernel_fault, gk::launch(reduce_without_last_warp, {1, 64}, gk::inout(total)),
                "block_reduce needs");
  CHECK(total == -1);
}

TEST_CASE("the emulated runtime refuses unknown flags, and memory that is not pinned") {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, 0x40) == cudaErrorInvalidValue);
  CHECK(stream == nullptr);
  int pageable = 0;
  void* mapped = nullptr;
  CHECK(cudaHostGetDevicePointer(&mapped, &pageable, 0) == cudaErrorInvalidValue);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  CHECK(test::next_call_works());
}
#endif
