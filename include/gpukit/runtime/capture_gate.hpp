/// \file
/// Keeps waits for a whole device out of the recording of a graph.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>

#include <pthread.h>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Waiting for a whole device breaks any capture on it, even another thread's. So captures and
/// such waits exclude each other, though several of one kind may run together.
class capture_gate : immovable {
 public:
  enum purpose : unsigned char { capturing, waiting_for_device };

  capture_gate(int device, purpose why) : gate_(&gates().of[device]), why_(why) {
    lock held(gate_->guard);
    held.wait(gate_->emptied, [this] { return gate_->inside[1 - why_] == 0; });
    ++gate_->inside[why_];
  }

  ~capture_gate() {
    if (entered_at_fork_depth_ != fork_depth) return;
    const lock held(gate_->guard);
    if (--gate_->inside[why_] == 0) pthread_cond_broadcast(&gate_->emptied);
  }

 private:
  struct gate {
    mutex guard;
    pthread_cond_t emptied = PTHREAD_COND_INITIALIZER;
    int inside[2] = {};
  };

  /// A forked child gets empty ones, since the threads that were inside will never leave.
  struct gate_table {
    gate of[max_devices];
    unsigned made_at_fork_depth = 0;
    gate_table* inherited = nullptr;  ///< The parent process's, kept reachable for leak checkers.
  };

  GPUKIT_SHARED_STATE static gate_table& gates() {
    static gate_table* slot = nullptr;
    return state_of_this_process(slot);
  }

  gate* gate_;
  purpose why_;
  unsigned entered_at_fork_depth_ = fork_depth;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
