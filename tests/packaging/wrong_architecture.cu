// Built with machine code for another GPU only. The launch must say which GPU this is, and which
// flag to build with.
#include <gpukit/gpukit.hpp>

#include <cstdio>
#include <string>

#include "consumer/app/require.hpp"

namespace gk = gpukit;

__global__ void store_one(int* value) { *value = 1; }

template <class Call>
void require_explanation(Call call) {
  const gk::device_info& gpu = gk::current_device();
  const int architecture = gpu.compute_major * 10 + gpu.compute_minor;
  const std::string flag =
      "-arch=sm_" + std::to_string(architecture) + (architecture == 90 ? "a," : ",");
  std::string message;
  try {
    call();
  } catch (const gk::launch_error& error) {
    message = error.what();
  }
  std::puts(message.c_str());
  require(message.find(gpu.name) != std::string::npos, "a launch_error names this GPU");
  require(message.find(flag) != std::string::npos, "it names the flag for this GPU");
}

int main() {
  if (gk::current_device().compute_major == __CUDA_ARCH_LIST__ / 100) {
    std::puts("Skipped: this GPU can run the program.");
    return 0;
  }
  gk::device_vector<int> values(4);
  require_explanation([&] { gk::launch(store_one, {.blocks = 1, .threads = 1}, values); });
  require_explanation([&] { static_cast<void>(gk::sum(values)); });
}
