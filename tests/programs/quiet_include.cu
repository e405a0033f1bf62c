// Including gpukit, and making empty containers, starts no thread and no CUDA context.
#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iterator>

#if defined(THRUST_VERSION) || defined(CUB_VERSION)
#error "gpukit.hpp must include neither Thrust nor CUB"
#endif

namespace gk = gpukit;
namespace fs = std::filesystem;

namespace {

const gk::device_vector<float> empty_global;

/// A CUDA context keeps the driver's device files open.
bool has_opened_a_gpu() {
  return std::any_of(fs::directory_iterator("/proc/self/fd"), {},
                     [](const fs::directory_entry& open_file) {
                       return fs::read_symlink(open_file).string().starts_with("/dev/nvidia");
                     });
}

}  // namespace

int main() {
#ifdef __APPLE__
  std::puts("Skipping: there is no /proc");
  return EXIT_SUCCESS;
#endif
  const gk::device_matrix<float> empty_matrix(0, 3);
  const gk::managed_buffer<float> empty_buffer = empty_global;
  const auto threads = std::distance(fs::directory_iterator("/proc/self/task"), {});
  if (threads != 1 || has_opened_a_gpu()) {
    std::printf("%td threads; a GPU is %s\n", threads, has_opened_a_gpu() ? "open" : "not open");
    return EXIT_FAILURE;
  }
  return gk::sum(gk::iota<int>(4)) == 6 ? EXIT_SUCCESS : EXIT_FAILURE;
}
