// What transport::automatic chooses in the setting that the command line names. Mocks play the GPUs
// and NCCL. Where NCCL fails, it does so on rank 1 alone, and the others would wait for ever.
#include <gpukit/distributed.hpp>

#include <cstdio>
#include <string_view>

#include "../no_device/mock_runtime.hpp"

namespace gk = gpukit;

namespace {

std::string_view setting;
int own_rank = 0;
int trials = 0;
int open_trials = 0;
ncclResult_t outcome = ncclSuccess;

ncclResult_t begin_step(std::string_view fails_in) {
  if (setting == fails_in) outcome = own_rank == 1 ? ncclUnhandledCudaError : ncclInProgress;
  return ncclInProgress;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NCCL's are camelCase.
ncclResult_t ncclGetUniqueId(ncclUniqueId*) {
  return setting == "no_name" ? ncclSystemError : ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* made, int, ncclUniqueId, int,
                                    ncclConfig_t* config) {
  if (config->blocking != 0) return ncclInvalidUsage;
  *made = reinterpret_cast<ncclComm_t>(&trials);
  ++trials;
  ++open_trials;
  return begin_step("no_start");
}

ncclResult_t ncclAllReduce(const void*, void*, size_t, ncclDataType_t, ncclRedOp_t, ncclComm_t,
                           cudaStream_t) {
  return begin_step("no_connection");
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t, ncclResult_t* state) {
  *state = outcome;
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t) {
  --open_trials;
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t*, int, ncclUniqueId, int) { return ncclSuccess; }
ncclResult_t ncclCommDestroy(ncclComm_t) { return ncclSuccess; }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  setting = argc == 2 ? argv[1] : "";
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  mock::gpu.bus = setting == "shared" ? 0 : own_rank;
  mock::gpu.sees_other_cards = setting == "visible";
  bool adds_up = true;
  {
    const gk::communicator world;
    if (!world.uses_nccl()) {
      gk::device_vector<int> number{own_rank + 1};
      world.all_reduce(number);
      adds_up = number.get(0) == world.size() * (world.size() + 1) / 2;
    }
    std::printf("trials: %d, %s\n", trials, world.transport_reason().c_str());
  }
  MPI_Finalize();
  return adds_up && open_trials == 0 ? 0 : 1;
}
