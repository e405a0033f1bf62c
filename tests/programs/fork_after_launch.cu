// A forked child has none of the CPU back end's worker threads, yet can launch kernels and exit.
// CUDA does not support a child of a process that has used the GPU, so there it only exits.
#include <gpukit/gpukit.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace gk = gpukit;

namespace {
bool is_child = false;
}  // namespace

// LeakSanitizer cannot scan a child, which lacks the threads that it knows of.
extern "C" int __lsan_is_turned_off() { return is_child ? 1 : 0; }

int main() {
  const gk::device_vector<int> ones(1'000'000, 1);
  if (gk::sum(ones) != 1'000'000) return EXIT_FAILURE;

  const pid_t child = fork();
  is_child = child == 0;
  if (is_child) {
#if GPUKIT_CUDA
    _exit(EXIT_SUCCESS);
#else
    alarm(60);
    return gk::sum(ones + 1) == 2'000'000 ? EXIT_SUCCESS : EXIT_FAILURE;
#endif
  }
  int status = -1;
  const bool child_succeeded = child > 0 && waitpid(child, &status, 0) == child && status == 0;
  return child_succeeded && gk::sum(ones) == 1'000'000 ? EXIT_SUCCESS : EXIT_FAILURE;
}
