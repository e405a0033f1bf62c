// Prints how gpukit treats the kind of GPU that the command line names, which a mock plays.
#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <cstdio>
#include <string_view>

#include "mock_runtime.hpp"

namespace gk = gpukit;

namespace {

void report_wait(const char* call) {
  std::printf("%s %s\n", call, mock::is_busy ? "is queued" : "waited");
}

void report_waits() {
  gk::device_vector<int> zeros(100);
  report_wait("a constructor");
  gk::device_vector<int> other(100, gk::no_init);
  gk::copy(zeros, other);
  report_wait("copy");
  gk::copy_async(zeros, other);
  report_wait("copy_async");
  mock::gpu.is_capturing = true;
  gk::copy(zeros, other);
  report_wait("a captured copy");
}

void report_room(std::size_t bytes) {
  try {
    const gk::managed_buffer<char> buffer(bytes, gk::no_init);
    std::printf("%zu MiB fit\n", bytes >> 20);
  } catch (const gk::out_of_memory& refusal) {
    std::puts(refusal.what());
  }
}

void report_fault(int status) {
  mock::gpu.status_of_waits = status;
  try {
    gk::synchronize();
  } catch (const gk::kernel_fault& fault) {
    std::puts(fault.what());
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view kind = argc == 2 ? argv[1] : "";
  if (kind == "concurrent" || kind == "exclusive") {
    mock::gpu.has_concurrent_managed_access = kind == "concurrent";
    report_waits();
  } else if (kind == "integrated" || kind == "discrete") {
    mock::gpu.shares_host_memory = kind == "integrated";
    mock::gpu.free_bytes = std::size_t{1} << 20;
    report_room(std::size_t{8} << 20);
    report_room(std::size_t{1} << 49);
  } else if (kind == "illegal_address") {
    report_fault(cudaErrorIllegalAddress);
  } else if (kind == "misaligned_address") {
    report_fault(cudaErrorMisalignedAddress);
  } else {
    return 2;
  }
  return 0;
}
