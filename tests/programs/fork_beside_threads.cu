// A child that is forked while other threads are inside the library can go on using it. CUDA does
// not support such a child, so there it only reads what gpukit keeps on the host.
#include <gpukit/gpukit.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace gk = gpukit;

namespace {

#if defined(GPUKIT_ADDRESS_SANITIZER) || defined(GPUKIT_THREAD_SANITIZER)
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

void allocate() { const gk::device_vector<char> scratch(64, gk::no_init); }

void use_stream() {
  const gk::stream own;
  const gk::stream_scope scope(own);
  allocate();
}

// Large enough for several blocks, which count themselves off in the lasting workspace.
void reduce() {
  constexpr int size = 200'000;
  if (gk::sum(gk::iota<long>(size)) != long{size} * (size - 1) / 2) std::abort();
}

void record() { gk::graph::record(allocate).run(); }

void wait_for_device() { gk::synchronize(); }

constexpr void (*activities[])() = {allocate, use_stream, reduce, record, wait_for_device};

bool child_succeeds([[maybe_unused]] int device) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
#if GPUKIT_CUDA
    if (gk::detail::pool_of(device, {}).usage().allocations == 0) _exit(EXIT_FAILURE);
#else
    for (const auto activity : activities) activity();
#endif
    _exit(EXIT_SUCCESS);
  }
  int status = -1;
  if (child > 0 && waitpid(child, &status, 0) == child && status == 0) return true;
  std::printf("a child ended with status %d\n", status);
  return false;
}

}  // namespace

int main() {
  if (is_sanitized) {
    std::puts("Skipping: a child can inherit the sanitizer's own locks held.");
    return EXIT_SUCCESS;
  }
  const int device = gk::current_device().index;
  allocate();
  std::atomic<bool> stop = false;
  std::vector<std::thread> threads;
  for (const auto activity : activities) {
    threads.emplace_back([&stop, activity] {
      while (!stop) activity();
    });
  }
  bool succeeded = true;
  for (int round = 0; round < 100 && succeeded; ++round) succeeded = child_succeeds(device);
  stop = true;
  for (std::thread& thread : threads) thread.join();
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
