/// \file
/// Moves arrays from GPU to GPU by NCCL, queued on the current stream.
#pragma once

#include <gpukit/core/config.hpp>

#if GPUKIT_CUDA && !defined(GPUKIT_NO_NCCL)
#include <gpukit/core/error.hpp>
#include <gpukit/libraries/distributed/channel.hpp>
#include <gpukit/libraries/distributed/link.hpp>
#include <gpukit/libraries/distributed/mpi.hpp>

#if !__has_include(<nccl.h>)
#error \
    "gpukit/distributed.hpp needs NCCL: install libnccl-dev, or add -DGPUKIT_NO_NCCL for MPI alone"
#endif
#include <nccl.h>

#include <cstddef>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

inline void check_nccl(ncclResult_t status, source_location caller) {
  if (status == ncclSuccess) return;
  refuse<communication_error>(
      caller,
      {"NCCL failed: ", ncclGetErrorString(status),
       ". NCCL_DEBUG=WARN in the environment makes it say why; transport::mpi does without it"});
}

class nccl_link final : public link {
 public:
  /// Joins the ranks' current devices.
  nccl_link(const channel& ranks, source_location caller) {
    ncclUniqueId name{};
    if (ranks.rank() == 0) check_nccl(ncclGetUniqueId(&name), caller);
    check_mpi(MPI_Bcast(&name, sizeof name, MPI_BYTE, 0, ranks.native()), caller);
    check_nccl(ncclCommInitRank(&native_, ranks.size(), name, ranks.rank()), caller);
    rank_ = static_cast<std::size_t>(ranks.rank());
  }

  /// ncclCommDestroy waits for the other ranks, so a rank that has failed skips it.
  ~nccl_link() override {
    if (!job::current().failed()) ncclCommDestroy(native_);
  }

  void sum(operation& call, message data, summand type) override {
    if (data.empty()) return;
    check_nccl(ncclAllReduce(data.data(), data.data(), data.size() / bytes_of(type),
                             nccl_type(type), ncclSum, native_, call.on().stream),
               call.caller());
  }

  void broadcast(operation& call, message data, int root) override {
    if (data.empty()) return;
    check_nccl(ncclBroadcast(data.data(), data.data(), data.size(), ncclUint8, root, native_,
                             call.on().stream),
               call.caller());
  }

  void all_gather(operation& call, message whole, const std::vector<share>& parts) override {
    if (whole.empty()) return;
    bool even = true;
    for (const share& each : parts) even = even && each.count == parts[0].count;
    if (even) {
      check_nccl(ncclAllGather(whole.data() + parts[rank_].first, whole.data(), parts[0].count,
                               ncclUint8, native_, call.on().stream),
                 call.caller());
      return;
    }
    together(call, [&] {
      int root = 0;
      for (const share& each : parts)
        broadcast(call, whole.subspan(each.first, each.count), root++);
    });
  }

  void send_receive(operation& call, message sent, int to, message received, int from) override {
    together(call, [&] {
      if (!sent.empty()) {
        check_nccl(ncclSend(sent.data(), sent.size(), ncclUint8, to, native_, call.on().stream),
                   call.caller());
      }
      if (!received.empty()) {
        check_nccl(
            ncclRecv(received.data(), received.size(), ncclUint8, from, native_, call.on().stream),
            call.caller());
      }
    });
  }

 private:
  static ncclDataType_t nccl_type(summand type) {
    if (type == summand::float32) return ncclFloat32;
    if (type == summand::float64) return ncclFloat64;
    return type == summand::bits32 ? ncclUint32 : ncclUint64;
  }

  /// The calls that `queue` makes run at the same time.
  template <class Queue>
  static void together(const operation& call, Queue queue) {
    check_nccl(ncclGroupStart(), call.caller());
    try {
      queue();
    } catch (...) {
      ncclGroupEnd();
      throw;
    }
    check_nccl(ncclGroupEnd(), call.caller());
  }

  ncclComm_t native_ = nullptr;
  std::size_t rank_ = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
#endif
