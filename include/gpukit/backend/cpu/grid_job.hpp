/// \file
/// Shares the blocks of one grid among OS threads, and keeps the first failure.
///
/// A block stays on its OS thread until it ends. So if all running blocks wait for ones that have
/// not begun, those get OS threads of their own, up to the number of blocks that a GPU would hold.
#pragma once

#include <gpukit/backend/cpu/fault_watch.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/cpu/residency.hpp>
#include <gpukit/backend/cpu/running_block.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/text.hpp>

#include <pthread.h>
#include <sched.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// The workers under ThreadSanitizer. It is odd, so that blocks a power of two apart race too.
inline constexpr unsigned racing_workers = 3;

class grid_job;

/// The grid that this OS thread is working on, or null outside a kernel.
GPUKIT_SHARED_STATE inline constinit thread_local grid_job* running_grid = nullptr;

/// The runners of the process: one for each core, and then those of the extra OS threads.
struct runner_store {
  block_runner* usual[max_workers] = {};
  std::vector<block_runner*> spare;
};

/// Hands out the blocks of one grid, in order, as a GPU does.
class grid_job : immovable {
 public:
  grid_job(const grid_launch& launch, const launch_shape& shape, runner_store& runners)
      : launch_(launch),
        grid_(narrowed<dim3>(shape.blocks)),
        block_(narrowed<dim3>(shape.threads)),
        shared_bytes_(shape.shared_bytes),
        runners_(runners) {}

  [[nodiscard]] std::uint64_t blocks() const { return std::uint64_t{grid_.x} * grid_.y * grid_.z; }
  [[nodiscard]] const kernel_failure& failure() const { return failure_; }
  [[nodiscard]] bool has_failed() const { return __atomic_load_n(&failed_, __ATOMIC_ACQUIRE); }

  /// How often a block has reached a barrier across the grid.
  std::uint64_t barrier_arrivals = 0;

  void operator()(unsigned worker) {
    const in_emulator unwatched;
    update_detector(&deadlock_detector::join);
    work(*runners_.usual[worker], checks_races ? worker : take_block());
  }

  /// Call it once the usual workers have returned.
  void join_extra_workers() {
    for (std::size_t joined = 0;; ++joined) {
      pthread_t thread{};
      {
        const lock held(guard_);
        if (joined == extra_threads_.size()) return;
        thread = extra_threads_[joined];
      }
      pthread_join(thread, nullptr);
    }
  }

  void fail(const kernel_failure& failure) {
    __atomic_store_n(&next_block_, blocks(), __ATOMIC_RELAXED);
    const lock held(guard_);
    if (failure_.reason.empty()) failure_ = failure;
    __atomic_store_n(&failed_, true, __ATOMIC_RELEASE);
  }

  /// Called when all the running block's threads are spinning. Yields the core, or fails the block
  /// if the grid is deadlocked.
  void wait_for_other_blocks() {
    if (has_failed()) running_block->fail("an earlier block failed");
    if (const char* const reason = note_stall())
      running_block->fail(reason, cudaErrorLaunchTimeout);
    GPUKIT_OBSERVE(yield_turn());
    if (!is_observed) sched_yield();
  }

 private:
  /// Does nothing under ThreadSanitizer, since the lock would order the blocks' accesses.
  void update_detector(void (deadlock_detector::*change)()) {
    if (checks_races) return;
    const lock held(guard_);
    (detector_.*change)();
  }

  /// Records a stall, and may start more workers. Returns the reason for a deadlock, or null.
  const char* note_stall() {
    if (checks_races) return nullptr;
    stall_record& own = running_block->stalls;
    const lock held(guard_);
    if (std::exchange(own.has_progressed, false)) detector_.note_progress();
    if (!detector_.note_stall(own.round)) return nullptr;
    const std::uint64_t begun = smaller(__atomic_load_n(&next_block_, __ATOMIC_RELAXED), blocks());
    const std::size_t held_by_gpu = blocks_in_gpu(block_.x * block_.y * block_.z, shared_bytes_);
    const std::size_t running = detector_.workers();
    const std::size_t room = held_by_gpu - smaller(running, held_by_gpu);
    auto wanted = smaller<std::uint64_t>(blocks() - begun, smaller(running, room));
    while (wanted != 0 && start_extra_worker()) --wanted;
    if (!detector_.is_deadlocked()) return nullptr;
    if (wanted != 0) return "it waits for later blocks, but the host cannot start threads for them";
    if (begun < blocks()) {
      return "it waits for a block that cannot begin until others have ended: a GPU holds only so "
             "many at once. Launch fewer blocks, or split the kernel where they wait";
    }
    if (launch_.kind == launch_kind::checked) return nullptr;
    return "it waits for a value that no thread of the grid writes. Here a kernel ends before the "
           "host goes on, so it cannot wait for the host or for a later kernel";
  }

  bool start_extra_worker() {
    const auto main = [](void* job) -> void* {
      GPUKIT_ACT_AS(emulator);
      GPUKIT_OBSERVE(await_reserved_turn());
      auto& self = *static_cast<grid_job*>(job);
      self.work(self.take_spare_runner(), self.take_block());
      return nullptr;
    };
    pthread_t thread{};
    if (pthread_create(&thread, nullptr, main, this) != 0) return false;
    GPUKIT_OBSERVE(reserve_turn());
    extra_threads_.push_back(thread);
    detector_.join();
    return true;
  }

  block_runner& take_spare_runner() {
    const lock held(guard_);
    if (spares_taken_ == runners_.spare.size())
      runners_.spare.push_back(new block_runner(stack_guards::none));
    return *runners_.spare[spares_taken_++];
  }

  void work(block_runner& runner, std::uint64_t first_block) {
    fault_watch::keep_on_this_thread();
    const bool has_exact_memory = launch_.kind == launch_kind::checked && !is_observed;
    void* shared = nullptr;
    if (!has_exact_memory) {
      shared = lasting_block_memory();
    } else if (posix_memalign(&shared, 16, shared_bytes_) != 0) {
      fail({"the host has no memory left for a block's shared memory"});
      first_block = blocks();
    }
    gridDim = grid_;
    blockDim = block_;
    running_block = &runner;
    running_grid = this;
    running_block_memory = static_cast<unsigned char*>(shared);
    runner.begin_grid(launch_);
    for (std::uint64_t block = first_block; block < blocks(); block = next_after(block)) run(block);
    runner.variables().clear();
    running_block = nullptr;
    running_grid = nullptr;
    running_block_memory = nullptr;
    if (has_exact_memory) std::free(shared);
    update_detector(&deadlock_detector::leave);
    GPUKIT_OBSERVE(end_turn());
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
    if (shared_bytes_ != 0 && !is_observed) {
      std::memset(running_block_memory, launch_.kind == launch_kind::checked ? garbage_byte : 0,
                  shared_bytes_);
    }
    if (running_block->run()) return;
    kernel_failure failure = running_block->take_failure();
    failure.reason = text({"block ", coordinates_text(blockIdx), ": ", failure.reason});
    fail(failure);
  }

  grid_launch launch_;
  dim3 grid_;
  dim3 block_;
  std::size_t shared_bytes_;
  runner_store& runners_;
  bool failed_ = false;
  mutex guard_;
  kernel_failure failure_;
  deadlock_detector detector_;
  std::vector<pthread_t> extra_threads_;
  std::size_t spares_taken_ = 0;
  alignas(64) std::uint64_t next_block_ = 0;  ///< On its own cache line: all cores write it.
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
