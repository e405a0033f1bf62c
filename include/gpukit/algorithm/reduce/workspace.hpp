/// \file
/// Where a reduction's blocks leave their partial results. The permanent workspace is not counted
/// in memory_stats().
#pragma once

#include <gpukit/algorithm/reduce/tuning.hpp>
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>
#include <gpukit/execution/operation.hpp>
#include <gpukit/runtime/queue.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The blocks' partial results, in device memory. Kernels that run one after another can share it.
struct reduce_workspace {
  unsigned finished_blocks;  ///< Zero between reductions.
  unsigned target_lock;      ///< Held while a target that is too large for an atomic is updated.
  alignas(256) unsigned char partials[partials_bytes];
};

inline void clear_workspace(reduce_workspace* workspace, const queue& on, source_location caller) {
  backend::set_bytes(workspace, 0, sizeof(unsigned), on.stream, caller);
}

/// The permanent workspace for the default stream of `device`, which must be the current device.
GPUKIT_SHARED_STATE inline reduce_workspace* workspace_of(int device, source_location caller) {
  // A forked child makes its own, since another thread's reduction may have been half done.
  struct table {
    mutex guard;
    reduce_workspace* workspaces[max_devices] = {};
    unsigned made_at_fork_depth = 0;
    table* inherited = nullptr;  ///< Keeps a parent's reachable, for leak checkers.
  };
  static table* slot = nullptr;
  table& own = state_of_this_process(slot);
  auto& workspaces = own.workspaces;
  const lock held(own.guard);
  if (workspaces[device] == nullptr) {
    auto* const fresh = static_cast<reduce_workspace*>(
        backend::allocate_permanent(sizeof(reduce_workspace), caller));
    if (fresh == nullptr) {
      refuse<out_of_memory>(caller, {"device ", device, " has no room for a reduction's ",
                                     bytes_text(sizeof(reduce_workspace)), " of scratch"});
    }
    backend::stream_handle stream = backend::default_stream();
    backend::set_bytes(fresh, 0, offsetof(reduce_workspace, partials), stream, caller);
    backend::wait(stream, caller);
    workspaces[device] = fresh;
  }
  return workspaces[device];
}

/// Room for `bytes` of partial results. A reduction on another stream, or in several launches,
/// could overlap another in the permanent workspace, so it gets its own.
inline reduce_workspace* workspace_for(operation& call, std::size_t bytes, bool in_one_launch) {
  if (in_one_launch && call.on().is_default()) return workspace_of(call.on().device, call.caller());
  auto* const own = static_cast<reduce_workspace*>(
      call.scratch(offsetof(reduce_workspace, partials) + bytes).data());
  clear_workspace(own, call.on(), call.caller());
  return own;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
