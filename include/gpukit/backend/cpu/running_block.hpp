/// \file
/// How device code finds the block that its OS thread is running, and that block's shared memory.
#pragma once

#include <gpukit/backend/cpu/block_runner.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>

#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// The runner of the block on this OS thread, or null outside a kernel.
GPUKIT_SHARED_STATE inline constinit thread_local block_runner* running_block = nullptr;

/// The running block's dynamic shared memory.
GPUKIT_SHARED_STATE inline constinit thread_local unsigned char* running_block_memory = nullptr;

/// The dynamic shared memory of this OS thread's plain launches. It never moves, so an `extern
/// __shared__` array outside any function can refer to it, and it is as large as a GPU's.
GPUKIT_SHARED_STATE inline unsigned char* lasting_block_memory() {
  if constexpr (is_observed)
    return static_cast<unsigned char*>(gpukit_cpu::observer::dynamic_shared_memory());
  struct alignas(1024) memory {
    unsigned char bytes[228 * 1024];
  };
  thread_local std::vector<memory> only = std::vector<memory>(1);
  return only[0].bytes;
}

GPUKIT_INLINE block_runner& this_block() {
  if (running_block == nullptr) [[unlikely]] {
    refuse<launch_error>({}, {"device code was called on the host: start a kernel with launch()"});
  }
  if constexpr (!checks_races) running_block->must_wait_for_warp = false;
  return *running_block;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
