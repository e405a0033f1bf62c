/// \file
/// Queues the library's kernels and the user's, and counts them. Only tune() launches without it.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/memory/view_base.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr std::size_t max_grid_blocks = INT32_MAX;

/// What one block needs. It converts from a number of threads.
struct block_shape {
  block_shape(unsigned thread_count, std::size_t dynamic_bytes = 0, unsigned in_cluster = 1)
      : threads(thread_count), shared_bytes(dynamic_bytes), cluster_blocks(in_cluster) {}

  unsigned threads;
  std::size_t shared_bytes;
  unsigned cluster_blocks;
};

[[gnu::noinline]] inline launch_shape checked_grid(std::size_t blocks, const block_shape& block,
                                                   source_location caller) {
  if (blocks > max_grid_blocks) {
    refuse<launch_error>(caller, {"this call needs ", blocks, " blocks, but a grid can have only ",
                                  max_grid_blocks});
  }
  return {blocks, block.threads, block.shared_bytes, block.cluster_blocks};
}

/// Queues any kernel, the user's too.
template <class... Parameters>
void queue_kernel(const queue& on, void (*kernel)(Parameters...), const launch_shape& shape,
                  source_location caller, const std::type_identity_t<Parameters>&... arguments) {
  if (on.recorder != nullptr) {
    (note_views_in(__builtin_addressof(arguments), sizeof(Parameters), *on.recorder), ...);
  }
  backend::launch(kernel, shape, on.stream, caller, arguments...);
  ++(on.recorder != nullptr ? on.recorder->kernels : kernels_enqueued);
}

template <class... Parameters>
void enqueue(const operation& call, void (*kernel)(Parameters...), std::size_t blocks,
             const block_shape& block, const std::type_identity_t<Parameters>&... arguments) {
  static_assert(GPUKIT_HAS_KERNELS != 0 || never<Parameters...>,
                "gpukit: this call runs a kernel, which only nvcc can compile; move it to a .cu "
                "file");
  detail::queue_kernel(call.on(), kernel, checked_grid(blocks, block, call.caller()), call.caller(),
                       arguments...);
}

/// As enqueue(), for a kernel that calls backend::await_earlier_kernel() before it touches memory.
/// If it `is_follow_up` to another of this call's, Hopper starts it while that one still runs,
/// which saves over a microsecond.
template <class... Parameters>
void enqueue_follow_up(const operation& call, bool is_follow_up, void (*kernel)(Parameters...),
                       std::size_t blocks, const block_shape& block,
                       const std::type_identity_t<Parameters>&... arguments) {
  launch_shape shape = checked_grid(blocks, block, call.caller());
  shape.is_follow_up = GPUKIT_CUDA != 0 && is_follow_up &&
                       backend::prepare_kernel(reinterpret_cast<const void*>(kernel),
                                               call.on().device, block.shared_bytes, call.caller())
                           .can_follow_up;
  detail::queue_kernel(call.on(), kernel, shape, call.caller(), arguments...);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
