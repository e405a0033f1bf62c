/// \file
/// Shares the blocks of one grid among OS threads, and keeps the first failure.
#pragma once

#include <gpukit/backend/cpu/block_runner.hpp>
#include <gpukit/backend/cpu/last_words.hpp>
#include <gpukit/backend/cpu/memory.hpp>
#include <gpukit/backend/types.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/text.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// The workers under ThreadSanitizer. It is odd, so that blocks a power of two apart race too.
inline constexpr unsigned racing_workers = 3;

/// Hands out the blocks of one grid, in order, as a GPU does.
class grid_job : immovable {
 public:
  grid_job(thread_body body, const launch_shape& shape, block_runner* const* runners,
           source_location caller)
      : body_(body),
        grid_(narrowed<dim3>(shape.blocks)),
        block_(narrowed<dim3>(shape.threads)),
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
    running_block->variables().clear();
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

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
