// CUDA's statuses, the last error, and the exceptions that check() makes of them.
#include "backend/runtime_calls.hpp"

#include <string>
#include <thread>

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
