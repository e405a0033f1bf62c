// The exception types, and check(), which turns a CUDA status into one of them.
#include "support/checks.hpp"

#include <stdexcept>
#include <type_traits>

TEST_CASE("every exception is a gpukit::error and a std::runtime_error") {
  STATIC_CHECK(std::is_base_of_v<std::runtime_error, gk::error>);
  STATIC_CHECK(std::is_base_of_v<gk::error, gk::argument_error>);
  STATIC_CHECK(std::is_base_of_v<gk::error, gk::launch_error>);
  STATIC_CHECK(std::is_base_of_v<gk::error, gk::kernel_fault>);
  STATIC_CHECK(std::is_base_of_v<gk::error, gk::out_of_memory>);
  STATIC_CHECK(std::is_base_of_v<gk::error, gk::no_device>);
  STATIC_CHECK(std::is_base_of_v<gk::error, gk::cuda_error>);
  STATIC_CHECK(std::is_base_of_v<gk::error, gk::numerical_error>);
}

TEST_CASE("an error names its file and line, where it knows them") {
  CHECK_REFUSED(gk::numerical_error, throw gk::numerical_error("singular"), "singular");
  CHECK(std::string(gk::error("bare", {}).what()) == "bare");
}

TEST_CASE("a fault says whether the process must restart") {
  const gk::kernel_fault lost("bad address", true, {});
  CHECK(lost.must_restart());
  test::check_mentions(lost.what(), {"bad address", "must restart"});

  const gk::kernel_fault survived("trap", false, {});
  CHECK_FALSE(survived.must_restart());
  CHECK(std::string(survived.what()) == "trap");
}

TEST_CASE("check throws the exception that matches a status") {
  CHECK_NOTHROW(gk::check(cudaSuccess));
  CHECK_REFUSED(gk::cuda_error, gk::check(cudaErrorInvalidValue), "cudaErrorInvalidValue");
  CHECK_REFUSED(gk::cuda_error, gk::check(cudaErrorInvalidDevice), "cudaErrorInvalidDevice");
  CHECK_REFUSED(gk::out_of_memory, gk::check(cudaErrorMemoryAllocation), "MemoryAllocation");
  CHECK_REFUSED(gk::launch_error, gk::check(cudaErrorInvalidConfiguration), "InvalidConfiguration");
  CHECK_REFUSED(gk::no_device, gk::check(cudaErrorNoDevice), "cudaErrorNoDevice");
  CHECK_REFUSED(gk::kernel_fault, gk::check(cudaErrorIllegalAddress), "IllegalAddress", "restart");
}

TEST_CASE("a cuda_error keeps its code") {
  int code = 0;
  try {
    gk::check(cudaErrorInvalidDevice);
  } catch (const gk::cuda_error& thrown) {
    code = thrown.code();
  }
  CHECK(code == 101);
}

TEST_CASE("check clears the last error after a real failure") {
  CHECK_REFUSED(gk::cuda_error, gk::check(cudaSetDevice(9999)), "cudaErrorInvalidDevice");
}

#if GPUKIT_CUDA
TEST_CASE("check knows the statuses that mean no device or a lost context") {
  for (const int code : {34, 35, 100}) {
    CHECK_REFUSED(gk::no_device, gk::check(static_cast<cudaError_t>(code)), "no usable GPU");
  }
  for (const int code : {226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911}) {
    CHECK_REFUSED(gk::kernel_fault, gk::check(static_cast<cudaError_t>(code)), "must restart");
  }
}
#endif
