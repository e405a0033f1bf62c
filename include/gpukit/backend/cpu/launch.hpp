/// \file
/// Runs a grid's blocks on a team of OS threads.
#pragma once

#include <gpukit/backend/cpu/block_runner.hpp>
#include <gpukit/backend/cpu/device.hpp>
#include <gpukit/backend/cpu/last_words.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/cpu/stream.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/thread_team.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// The workers under ThreadSanitizer. It is odd, so that blocks a power of two apart race too.
inline constexpr unsigned racing_workers = 3;

/// Hands out the blocks of one grid, in order, as a GPU does.
class grid_job : immovable {
 public:
  grid_job(thread_body body, const launch_shape& shape, block_runner* const* runners,
           source_location caller)
      : body_(body),
        grid_(to_dim3(shape.blocks)),
        block_(to_dim3(shape.threads)),
        shared_bytes_(shape.shared_bytes),
        runners_(runners),
        caller_(caller) {}

  [[nodiscard]] std::uint64_t blocks() const { return std::uint64_t{grid_.x} * grid_.y * grid_.z; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  void operator()(unsigned worker) {
    const in_emulator unwatched;
    overflow_watch::keep_on_this_thread();
    void* shared = nullptr;
    if (posix_memalign(&shared, 16, shared_bytes_) != 0) {
      fail("the host has no memory left for a block's shared memory");
      return;
    }
    gridDim = grid_;
    blockDim = block_;
    running_block = runners_[worker];
    running_block->races().begin_grid();
    running_launch = &caller_;
    running_grid_failed = &failed_;
    running_block_memory = static_cast<unsigned char*>(shared);
    for (std::uint64_t block = checks_races ? worker : take_block(); block < blocks();
         block = next_after(block))
      run(block);
    running_block = nullptr;
    running_launch = nullptr;
    running_grid_failed = nullptr;
    running_block_memory = nullptr;
    std::free(shared);
  }

  void fail(const std::string& reason) {
    __atomic_store_n(&next_block_, blocks(), __ATOMIC_RELAXED);
    const lock held(guard_);
    if (failure_.empty()) failure_ = reason;
    __atomic_store_n(&failed_, true, __ATOMIC_RELEASE);
  }

 private:
  static dim3 to_dim3(const extent3& size) {
    return {static_cast<unsigned>(size.x), static_cast<unsigned>(size.y),
            static_cast<unsigned>(size.z)};
  }

  std::uint64_t take_block() { return __atomic_fetch_add(&next_block_, 1, __ATOMIC_RELAXED); }

  /// Under ThreadSanitizer the workers take turns strictly, so that neighbouring blocks are never
  /// ordered.
  std::uint64_t next_after(std::uint64_t block) {
    if (!checks_races) return take_block();
    return __atomic_load_n(&failed_, __ATOMIC_RELAXED) ? blocks() : block + racing_workers;
  }

  void run(std::uint64_t block) {
    const std::uint64_t row = block / grid_.x;
    blockIdx = {static_cast<unsigned>(block % grid_.x), static_cast<unsigned>(row % grid_.y),
                static_cast<unsigned>(row / grid_.y)};
    if (shared_bytes_ != 0) std::memset(running_block_memory, garbage_byte, shared_bytes_);
    const std::string reason = running_block->run(body_);
    if (!reason.empty()) fail(text({"block ", coordinates_text(blockIdx), ": ", reason}));
  }

  thread_body body_;
  dim3 grid_;
  dim3 block_;
  std::size_t shared_bytes_;
  block_runner* const* runners_;
  source_location caller_;
  std::uint64_t next_block_ = 0;
  bool failed_ = false;
  mutex guard_;
  std::string failure_;
};

/// Runs every one of `workers`, which a thread_team does not promise.
inline void run_each_worker(grid_job& job, unsigned workers, block_runner* const* runners) {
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
  started == workers ? job(0) : job.fail("the host cannot start a thread for it");
  for (unsigned worker = 1; worker < started; ++worker)
    pthread_join(helpers[worker].thread, nullptr);
  for (unsigned worker = 0; worker < workers; ++worker) runners[worker]->races().end_grid();
}

struct executor {
  mutex one_grid_at_a_time;
  thread_team team;
  block_runner* runners[max_workers] = {};
  unsigned made_at_fork_depth = 0;
  executor* inherited = nullptr;  ///< Keeps a parent's reachable, for leak checkers.
};

GPUKIT_SHARED_STATE inline executor& this_executor() {
  static executor* slot = nullptr;
  return state_of_this_process(slot);
}

inline void run_grid(thread_body body, const launch_shape& shape, source_location caller) {
  if (running_block != nullptr) refuse<launch_error>(caller, {"a kernel cannot launch a kernel"});
  executor& state = this_executor();
  grid_job job(body, shape, state.runners, caller);
  const auto cores = static_cast<std::uint64_t>(info_of(0, caller).multiprocessors);
  const auto workers = static_cast<unsigned>(
      smaller(job.blocks(), checks_races ? std::uint64_t{racing_workers} : cores));
  const lock held(state.one_grid_at_a_time);
  for (unsigned worker = 0; worker < workers; ++worker) {
    if (state.runners[worker] == nullptr) state.runners[worker] = new block_runner;
  }
  checks_races ? run_each_worker(job, workers, state.runners) : state.team.run(workers, job);
  if (!job.failure().empty()) {
    throw kernel_fault("a kernel failed in " + job.failure(), false, caller);
  }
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

template <class... Parameters>
void launch(void (*kernel)(Parameters...), const launch_shape& shape, stream_handle stream,
            source_location caller, const std::type_identity_t<Parameters>&... arguments) {
  const auto thread = [kernel, arguments...] { kernel(arguments...); };
  submit(stream, caller, [thread, shape](source_location at) {
    const auto run = [](const void* closure) {
      (*static_cast<const decltype(thread)*>(closure))();
    };
    run_grid({run, &thread}, shape, at);
  });
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
