/// \file
/// Runs a grid's blocks on a team of OS threads.
#pragma once

#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/grid_job.hpp>
#include <gpukit/backend/cpu/running_block.hpp>
#include <gpukit/backend/cpu/stream.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/core/thread_team.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// Runs each of `workers` on its own OS thread, which a thread_team does not guarantee.
inline void run_each_worker(grid_job& job, unsigned workers, const runner_store& runners) {
  struct helper {
    grid_job* job;
    unsigned worker;
    pthread_t thread;
  } helpers[racing_workers] = {};
  const auto main = [](void* own) -> void* {
    (*static_cast<helper*>(own)->job)(static_cast<helper*>(own)->worker);
    return nullptr;
  };

  unsigned started = 1;
  for (; started < workers; ++started) {
    helpers[started] = {&job, started, {}};
    if (pthread_create(&helpers[started].thread, nullptr, main, &helpers[started]) != 0) break;
  }
  started == workers ? job(0) : job.fail({"the host cannot start a thread for it"});
  for (unsigned worker = 1; worker < started; ++worker)
    pthread_join(helpers[worker].thread, nullptr);
  for (unsigned worker = 0; worker < workers; ++worker) runners.usual[worker]->races().end_grid();
}

struct executor {
  recursive_mutex turn;  ///< Held for one grid, or for all the steps of a graph.
  thread_team team;
  runner_store runners;
  unsigned made_at_fork_depth = 0;
  executor* inherited = nullptr;  ///< The parent process's, kept reachable for leak checkers.
};

GPUKIT_SHARED_STATE inline executor& this_executor() {
  static executor* slot = nullptr;
  return state_of_this_process(slot);
}

inline kernel_failure run_blocks(const grid_launch& launch, const launch_shape& shape) {
  GPUKIT_ACT_AS(emulator);
  executor& state = this_executor();
  grid_job job(launch, shape, state.runners);
  const auto cores = static_cast<std::uint64_t>(is_observed ? 1 : info_of(0, {}).multiprocessors);
  const auto workers = static_cast<unsigned>(
      smaller(job.blocks(), checks_races ? std::uint64_t{racing_workers} : cores));
  const lock held(state.turn);
  for (unsigned worker = 0; worker < workers; ++worker) {
    if (state.runners.usual[worker] == nullptr) state.runners.usual[worker] = new block_runner;
  }
  GPUKIT_OBSERVE(begin_grid(shape));
  checks_races ? run_each_worker(job, workers, state.runners) : state.team.run(workers, job);
  job.join_extra_workers();
  GPUKIT_OBSERVE(end_grid(job.failure().reason.c_str(), job.failure().status));
  return job.failure();
}

inline void run_grid(thread_body body, const launch_shape& shape, source_location caller) {
  if (running_block != nullptr) refuse<launch_error>(caller, {"a kernel cannot launch a kernel"});
  const std::string reason = run_blocks({body, {caller.file_name(), caller.line()}}, shape).reason;
  if (!reason.empty()) throw kernel_fault("a kernel failed in " + reason, false, caller);
}

/// A host compiler does not tell a kernel's registers or static shared memory.
inline kernel_limits prepare_kernel(const void* /*kernel*/, int device,
                                    std::size_t /*shared_bytes*/, source_location caller) {
  return {.max_threads = info_of(device, caller).max_threads_per_block};
}

inline int blocks_per_multiprocessor(const void* /*kernel*/, int /*threads*/,
                                     std::size_t /*shared_bytes*/, source_location /*caller*/) {
  return 1;
}

/// Runs the grid now, or in a graph keeps the `bytes` of its closure, as a GPU keeps a kernel's
/// arguments. It is not a template, since a program has many kernels.
[[gnu::noinline]] inline void submit_grid(thread_body body, std::size_t bytes,
                                          const launch_shape& shape, stream_handle stream,
                                          source_location caller) {
  if (!is_capturing(stream)) {
    GPUKIT_OBSERVE(queued_work work(stream));
    run_grid(body, shape, caller);
    return;
  }
  struct alignas(256) piece {
    char bytes[256];
  };
  std::vector<piece> kept(divide_up(bytes, sizeof(piece)));
  std::memcpy(kept.data(), body.closure, bytes);
  submit(stream, caller, [run = body.run, kept, shape](source_location at) {
    run_grid({run, kept.data()}, shape, at);
  });
}

template <class... Parameters>
void launch(void (*kernel)(Parameters...), const launch_shape& shape, stream_handle stream,
            source_location caller, const std::type_identity_t<Parameters>&... arguments) {
  GPUKIT_OBSERVE(note_types(arguments...));
  const auto thread = [kernel, arguments...] { kernel(arguments...); };
  submit_grid({gpukit_cpu::run_threads<decltype(thread)>, &thread}, sizeof thread, shape, stream,
              caller);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
