// A range opens before its call looks for a device, so this shows the same with a GPU or without.
#include <gpukit/launch/launch.hpp>

namespace {

__global__ void nothing() {}

}  // namespace

int main() {
  try {
    gpukit::launch(nothing, {1, 1});
  } catch (const gpukit::no_device&) {
    return 0;
  }
}
