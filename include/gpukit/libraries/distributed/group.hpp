/// \file
/// Sets a communicator up: gives each rank a device, and chooses between NCCL and MPI.
#pragma once

#include <gpukit/backend/backend.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/libraries/distributed/channel.hpp>
#include <gpukit/libraries/distributed/link.hpp>
#include <gpukit/libraries/distributed/mpi.hpp>
#include <gpukit/libraries/distributed/mpi_link.hpp>
#include <gpukit/libraries/distributed/nccl_link.hpp>
#include <gpukit/libraries/distributed/nccl_trial.hpp>
#include <gpukit/libraries/distributed/types.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

namespace gpukit::inline GPUKIT_ABI::detail::ranks {

/// Where a rank runs.
struct rank_location {
  int node;        ///< Its node, as the lowest rank there.
  int local_rank;  ///< Its number among the ranks on that node.
};

inline rank_location locate_rank(const channel& ranks, source_location caller) {
  MPI_Comm neighbours = MPI_COMM_NULL;
  check_mpi(
      MPI_Comm_split_type(ranks.native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours),
      caller);
  rank_location own{ranks.rank(), rank_in(neighbours)};
  const int status = MPI_Bcast(&own.node, 1, MPI_INT, 0, neighbours);
  MPI_Comm_free(&neighbours);
  check_mpi(status, caller);
  // A communicator with only some of the job's ranks cannot count the others on its node, so each
  // such communicator would start from device 0. The launcher's local rank avoids that.
  if (ranks.size() < size_of(MPI_COMM_WORLD)) {
    own.local_rank = launcher_variable({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                        "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"})
                         .value_or(own.local_rank);
  }
  return own;
}

inline int choose_device(const communicator_options& options, rank_location own,
                         source_location caller) {
  const device_count_result census = backend::count_devices();
  if (census.count == 0) throw no_device(census.why_none, caller);
  const int device = options.device.value_or(own.local_rank % census.count);
  checked_index(device, static_cast<std::size_t>(census.count), "device", caller);
  backend::set_device(device, caller);
  return device;
}

struct transport_choice {
  bool uses_nccl = false;
  std::string reason;
};

#if GPUKIT_CUDA && !defined(GPUKIT_NO_NCCL)
inline constexpr bool has_nccl = true;

/// What transport::automatic means here. GPUs are told apart by bus address, as NCCL does it: ranks
/// that each see one GPU all call it device 0.
inline transport_choice choose_transport(const channel& ranks, rank_location location, int device,
                                         source_location caller) {
  struct gpu_identity {
    int node;
    char address[28];
  } own{location.node, ""};
  check(cudaDeviceGetPCIBusId(own.address, sizeof own.address - 1, device), caller);
  int ranks_on_own_gpu = 0;
  bool sees_all = true;
  for (const gpu_identity& each : ranks.gather(own, caller)) {
    if (each.node != own.node) continue;
    if (std::strcmp(each.address, own.address) == 0) ++ranks_on_own_gpu;
    int index = 0;
    sees_all = sees_all && backend::succeeded(cudaDeviceGetByPCIBusId(&index, each.address));
  }
  const auto on_any_rank = [&](bool holds) {
    return ranks.agree("chooses a transport", caller, holds ? 1 : 0) != 0;
  };
  if (on_any_rank(ranks_on_own_gpu > 1))
    return {false, "some ranks share a GPU, which NCCL does not allow"};
  // Some versions of NCCL fail if a neighbour's GPU is hidden. Other jobs are spared the trial,
  // which takes as long again as starting NCCL.
  if (on_any_rank(!sees_all)) {
    if (const std::string failure = nccl_trial::failure(ranks, caller); !failure.empty()) {
      return {false, failure +
                         ". The ranks of a node cannot see each other's GPUs; under Slurm, ask "
                         "with --gpus-per-node in place of --gpus-per-task"};
    }
  }
  return {true, "each rank has a GPU of its own"};
}
#else
inline constexpr bool has_nccl = false;

inline transport_choice choose_transport(const channel& /*ranks*/, rank_location /*location*/,
                                         int /*device*/, source_location /*caller*/) {
  return {false, GPUKIT_CUDA != 0 ? "this build has no NCCL" : "the CPU back end has no NCCL"};
}
#endif

struct group : immovable {
  group(MPI_Comm users, const communicator_options& options, source_location caller)
      : ranks(users, caller) {
    agree_on_transport(options.via, caller);
    const rank_location own = locate_rank(ranks, caller);
    device = choose_device(options, own, caller);
    transport_choice chosen{options.via == transport::nccl, "the options ask for it"};
    if (options.via == transport::automatic) chosen = choose_transport(ranks, own, device, caller);
    uses_nccl = chosen.uses_nccl;
    transport_reason = (uses_nccl ? "NCCL, because " : "MPI, because ") + chosen.reason;
#if GPUKIT_CUDA && !defined(GPUKIT_NO_NCCL)
    if (uses_nccl) carrier = std::make_unique<nccl_link>(ranks, caller);
#endif
    if (!uses_nccl) carrier = std::make_unique<mpi_link>(ranks);
  }

  /// The ranks leave the channel before the link closes, since NCCL would wait for one that is
  /// still working.
  ~group() { ranks.leave(); }

  channel ranks;
  int device = 0;
  bool uses_nccl = false;
  std::string transport_reason;
  std::unique_ptr<link> carrier;

 private:
  void agree_on_transport(transport via, source_location caller) {
    constexpr const char* names[] = {"automatic", "nccl", "mpi"};
    try {
      ranks.agree(text({"asks for transport::", names[static_cast<int>(via)]}), caller);
      if (via == transport::nccl && !has_nccl) {
        refuse(caller, {"transport::nccl needs the CUDA back end, built with NCCL"});
      }
    } catch (const argument_error&) {
      // Every rank throws here, so they can leave the channel together without ending the job.
      ranks.leave();
      throw;
    }
  }
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::ranks
