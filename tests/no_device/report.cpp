// Prints the no_device that the first use of a GPU throws. Fails if there is none.
#include <gpukit/runtime/device.hpp>

#include <cstdio>

int main() {
  try {
    std::printf("found %s\n", gpukit::current_device().name.c_str());
  } catch (const gpukit::no_device& error) {
    std::puts(error.what());
    return gpukit::available() ? 1 : 0;
  }
  return 1;
}
