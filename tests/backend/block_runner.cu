// What would hang or be undefined on a GPU is an error on the CPU back end, and spin-waits end.
#include "support/checks.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <utility>

#if !GPUKIT_CUDA
namespace {

__global__ void split_barrier(int* values) {
  values[threadIdx.x] = 1;
  if (threadIdx.x < 10) {  // NOLINT(bugprone-branch-clone): the barriers differ by their lines.
    __syncthreads();
  } else {
    __syncthreads();
  }
}

__global__ void shuffle_against_barrier() {
  if (threadIdx.x < 16) {
    __shfl_sync(~0U, 1, 0);
  } else {
    __syncthreads();
  }
}

__global__ void shuffle_against_vote() {
  if (threadIdx.x < 16) {
    __shfl_sync(~0U, 1, 0);
  } else {
    __ballot_sync(~0U, 1);
  }
}

__global__ void shuffle_with(unsigned mask, int width) { __shfl_sync(mask, 1, 0, width); }

__global__ void throw_between_barriers() {
  __syncthreads();
  if (blockIdx.x == 2 && threadIdx.x == 7) throw std::runtime_error("out of cheese");
  __syncthreads();
}

__global__ void reduce_without_lane(unsigned absent, int* total) {
  if (threadIdx.x != absent) *total = gk::warp_reduce(1, std::plus<>{});
}

__global__ void launch_inside() { gk::launch(shuffle_with, gk::launch_config{}, 1, 32); }

// Each thread waits for the one after it, which has not begun.
__global__ void take_turns_backwards(int* turn, int way) {
  const int mine = static_cast<int>(blockDim.x - 1 - threadIdx.x);
  const volatile int* const watched = turn;
  while ((way == 0 ? atomicAdd(turn, 0) : *watched) != mine) {
    if (way == 1) __nanosleep(1);
    if (way == 2) __threadfence();
  }
  atomicAdd(turn, 1);
}

__global__ void use_large_stack(int* failed_line) {
  volatile unsigned local[100'000];
  for (unsigned i = 0; i < 100'000; i += 500) local[i] = threadIdx.x;
  __syncthreads();
  for (unsigned i = 0; i < 100'000; i += 500) KERNEL_CHECK(local[i] == threadIdx.x);
}

// More values than a call preserves registers for, so an optimised build fills every one of them.
template <class T, std::size_t... Indices>
void hold_across_barrier(int* failed_line, std::index_sequence<Indices...> /*indices*/) {
  const volatile T source[] = {static_cast<T>(threadIdx.x * sizeof...(Indices) + Indices)...};
  const T held[] = {source[Indices]...};
  __syncthreads();
  KERNEL_CHECK(((held[Indices] == source[Indices]) && ...));
}

template <class T>
__global__ void keep_registers(int* failed_line) {
  hold_across_barrier<T>(failed_line, std::make_index_sequence<16>());
}

__global__ void overflow_stack(unsigned culprit) {
  if (threadIdx.x != culprit) return;
  [[maybe_unused]] volatile auto* const local =
      static_cast<char*>(__builtin_alloca(std::size_t{culprit} << 20));
  *local = 1;
}

}  // namespace

TEST_CASE("a barrier that can never complete is a fault, and host outputs stay as they were") {
  std::vector<int> values(64, 7);
  CHECK_REFUSED(gk::kernel_fault, gk::launch(split_barrier, {.threads = 64}, values),
                "can never complete", "10 threads", "thread (10, 0, 0)");
  CHECK_ELEMENTS(values, std::vector<int>(64, 7));
}

TEST_CASE("a warp operation that can never complete is a fault") {
  CHECK_REFUSED(gk::kernel_fault, gk::launch(shuffle_against_barrier, {.threads = 32}),
                "can never complete", "0xffffffff", "0x0000ffff", "16 threads wait");
  CHECK_REFUSED(gk::kernel_fault, gk::launch(shuffle_against_vote, {.threads = 32}),
                "can never complete");
}

TEST_CASE("a shuffle with a bad mask or width is a fault") {
  CHECK_REFUSED(gk::kernel_fault, gk::launch(shuffle_with, {.threads = 2}, 1, 32), "lane 1",
                "0x00000001");
  CHECK_REFUSED(gk::kernel_fault, gk::launch(shuffle_with, {.threads = 32}, ~0U, 12), "12",
                "power of two up to 32");
}

TEST_CASE("a warp_reduce that a thread skips is a fault") {
  int total = 0;
  CHECK_REFUSED(gk::kernel_fault,
                gk::launch(reduce_without_lane, {.threads = 40}, 39, gk::out(total)),
                "warp_reduce needs every thread", "thread (32, 0, 0)");
}

TEST_CASE("an exception in a kernel is a fault that names the thread") {
  CHECK_REFUSED(gk::kernel_fault, gk::launch(throw_between_barriers, {.blocks = 9, .threads = 64}),
                "block (2, 0, 0)", "thread (7, 0, 0)", "out of cheese");
  CHECK_NOTHROW(gk::launch(throw_between_barriers, {.blocks = 2, .threads = 64}));
}

TEST_CASE("a kernel cannot launch a kernel, nor the host call one that waits") {
  CHECK_REFUSED(gk::kernel_fault, gk::launch(launch_inside, {.threads = 1}), "cannot launch");
  CHECK_REFUSED_WITHOUT_LINE(gk::launch_error, shuffle_with(1, 32), "launch()");
}

TEST_CASE("a spin-wait lets the block's other threads run") {
  for (const int way : {0, 1, 2}) {
    int turn = 0;
    gk::launch(take_turns_backwards, {.threads = 40}, gk::inout(turn), way);
    CHECK(turn == 40);
  }
}

TEST_CASE("a thread can keep 400 KB of local variables across a barrier") {
  CHECK(test::failed_line(use_large_stack, {.threads = 4}) == 0);
}

TEST_CASE("a thread's registers survive a barrier") {
  CHECK(test::failed_line(keep_registers<long>, {.threads = 4}) == 0);
  CHECK(test::failed_line(keep_registers<double>, {.threads = 4}) == 0);
}

TEST_CASE("a stack overflow is reported, and ends the process as the signal would", "[alone]") {
#ifdef __APPLE__
  constexpr int fault = SIGBUS;
#else
  constexpr int fault = SIGSEGV;
#endif
  int channel[2];
  REQUIRE(pipe(channel) == 0);
  const pid_t child = fork();
  if (child == 0) {
    static_cast<void>(std::signal(fault, SIG_DFL));
    dup2(channel[1], STDERR_FILENO);
    gk::launch(overflow_stack, {.threads = 8}, 5);
    _exit(0);
  }
  close(channel[1]);
  char message[1024] = {};
  CHECK(read(channel[0], message, sizeof message - 1) > 0);
  close(channel[0]);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == fault));
  test::check_mentions(message, {"block_runner.cu:", "thread (5, 0, 0)", "overflowed its stack"});
}

TEST_CASE("fresh device memory is garbage") {
  CHECK(gk::device_vector<int>(4, gk::no_init).get(3) != 0);
}
#endif
