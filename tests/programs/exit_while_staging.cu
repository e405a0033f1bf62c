// A process forks and exits while the staging threads exist, and while a stream, an event, a graph
// and pinned memory with static storage still have work queued. The alarms turn a hang into a
// failure.
#include <gpukit/gpukit.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <vector>

namespace gk = gpukit;

namespace {

// Made before the runtime starts, so destroyed after it ends.
gk::device_vector<int> device;
gk::pinned_buffer<int> pinned;
std::optional<gk::stream> stream;
gk::event mark;
gk::graph step;

/// Enough to start the staging threads.
bool moves_48_megabytes(char value) {
  const std::vector<char> host(std::size_t{24} << 20, value);
  return gk::device_vector<char>(host).to_host() == host;
}

bool child_exits() {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
#if GPUKIT_CUDA
    _exit(EXIT_SUCCESS);  // CUDA does not support a child of a process that has used the GPU.
#else
    // NOLINTNEXTLINE(concurrency-mt-unsafe): exiting beside other threads is what is tested.
    std::exit(moves_48_megabytes(2) ? EXIT_SUCCESS : EXIT_FAILURE);
#endif
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

int main() {
  alarm(120);
  if (!moves_48_megabytes(1) || !child_exits() || !moves_48_megabytes(3)) return EXIT_FAILURE;

  device.resize(1000);
  pinned.resize(1000);
  step = gk::graph::record([] { device += gk::device_vector<int>(1000, 1); });
  const gk::stream_scope scope(stream.emplace());
  step.run_async();
  gk::copy_async(device, pinned);
  mark.record();
  return EXIT_SUCCESS;
}
