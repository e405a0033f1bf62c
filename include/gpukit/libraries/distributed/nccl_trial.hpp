/// \file
/// Finds out whether NCCL can connect the ranks, before a communicator depends on it.
#pragma once

#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA && !defined(GPUKIT_NO_NCCL)
#include <gpukit/backend/backend.hpp>
#include <gpukit/core/immovable.hpp>
#include <gpukit/core/text.hpp>
#include <gpukit/libraries/distributed/channel.hpp>
#include <gpukit/libraries/distributed/mpi.hpp>
#include <gpukit/libraries/distributed/nccl_link.hpp>
#include <gpukit/memory/allocation.hpp>
#include <gpukit/runtime/queue.hpp>

#include <unistd.h>

#include <string>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

/// Joins the ranks' current devices and adds one number, since NCCL connects them only on first
/// use.
///
/// A blocking NCCL call would wait for ever for a rank that has failed. So this has a non-blocking
/// NCCL communicator of its own, and the ranks compare their progress by MPI.
class nccl_trial : immovable {
 public:
  /// Every rank calls this, and gets the same answer: the first failure, or nothing.
  static std::string failure(const channel& ranks, source_location caller) {
    nccl_trial trial(ranks, caller);
    trial.run();
    return trial.failure_;
  }

 private:
  nccl_trial(const channel& ranks, source_location caller)
      : ranks_(&ranks), caller_(caller), number_(sizeof(unsigned), memory_kind::device, caller) {}

  /// This also stops a kernel that is waiting for a rank that failed.
  ~nccl_trial() {
    if (native_ != nullptr) ncclCommAbort(native_);
  }

  void run() {
    ncclUniqueId name{};
    if (!all_succeed(ranks_->rank() == 0 ? ncclGetUniqueId(&name) : ncclSuccess)) return;
    check_mpi(MPI_Bcast(&name, sizeof name, MPI_BYTE, 0, ranks_->native()), caller_);

    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    if (!all_succeed(
            ncclCommInitRankConfig(&native_, ranks_->size(), name, ranks_->rank(), &config))) {
      return;
    }

    stream_ = current_queue(caller_).stream;
    void* const data = number_.data();
    if (!all_succeed(ncclAllReduce(data, data, 1, ncclUint32, ncclSum, native_, stream_))) return;
    sum_is_queued_ = true;
    all_succeed(ncclInProgress);
  }

  /// Waits until the step that returned `status` has finished on every rank, or failed on one.
  bool all_succeed(ncclResult_t status) {
    for (;;) {
      if (status == ncclInProgress) status = progress();
      bool finished = true;
      int rank = 0;
      for (const ncclResult_t each : ranks_->gather(status, caller_)) {
        if (each != ncclSuccess && each != ncclInProgress) {
          failure_ = text({"NCCL failed on rank ", rank, ": ", ncclGetErrorString(each)});
          return false;
        }
        finished = finished && each == ncclSuccess;
        ++rank;
      }
      if (finished) return true;
      usleep(1000);
    }
  }

  [[nodiscard]] ncclResult_t progress() const {
    ncclResult_t state = ncclSuccess;
    const ncclResult_t asked = ncclCommGetAsyncError(native_, &state);
    if (asked != ncclSuccess) return asked;
    const bool is_adding =
        state == ncclSuccess && sum_is_queued_ && !backend::is_done(stream_, caller_);
    return is_adding ? ncclInProgress : state;
  }

  const channel* ranks_;
  source_location caller_;
  allocation number_;
  ncclComm_t native_ = nullptr;
  backend::stream_handle stream_ = nullptr;
  bool sum_is_queued_ = false;
  std::string failure_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
#endif
