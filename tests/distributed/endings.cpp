// The ways in which a rank can end, named on the command line. In each failure, rank 1 fails while
// the others wait for it. It is a .cpp file, which shows that moving arrays needs no nvcc.
#include <gpukit/distributed.hpp>

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace gk = gpukit;

namespace {

/// The MPI call that is to fail on this rank.
std::string_view failing_call;

void add_up(const gk::communicator& world) {
  gk::device_vector<int> ones(3, 1);
  world.all_reduce(ones);
  std::printf("counted %d ranks\n", ones.get(2));
}

void fail_on_rank_1(const gk::communicator& world) {
  if (world.rank() == 1) throw std::runtime_error("the input is missing");
  add_up(world);
}

void print(const std::exception& failure) { std::fprintf(stderr, "caught: %s\n", failure.what()); }

/// The handler is outside the communicator's scope.
void catch_outside() {
  try {
    fail_on_rank_1(gk::communicator());
  } catch (const std::exception& failure) {
    print(failure);
  }
}

int catch_inside() {
  const gk::communicator world;
  try {
    fail_on_rank_1(world);
  } catch (const std::exception& failure) {
    print(failure);
    return 1;
  }
  return 0;
}

void finalize_first() {
  MPI_Init(nullptr, nullptr);
  const gk::communicator world(MPI_COMM_WORLD);
  add_up(world);
  MPI_Finalize();
  try {
    add_up(world);
  } catch (const gk::argument_error& refusal) {
    print(refusal);
  }
}

int start_alone() {
  try {
    add_up(gk::communicator());
  } catch (const gk::communication_error& failure) {
    print(failure);
    return 1;
  }
  return 0;
}

void exit_on_rank_1() {
  const gk::communicator world;
  if (world.rank() == 1) std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  add_up(world);
}

/// Rank 1 fails when it has no communicator, and the others wait for it to make the next.
int fail_between_communicators() {
  int rank = 0;
  {
    const gk::communicator first;
    rank = first.rank();
  }
  if (rank == 1) return 3;
  add_up(gk::communicator());
  return 0;
}

void fail_in_transfer(std::string_view call) {
  const gk::communicator world;
  if (world.rank() == 1) failing_call = call;
  try {
    gk::device_vector<int> ones(3, 1);
    world.all_reduce(ones);
    world.broadcast(ones);
    ones = world.all_gather(ones);
    world.send_receive(ones, (world.rank() + 1) % 3, ones, (world.rank() + 2) % 3);
  } catch (const gk::communication_error& failure) {
    print(failure);
  }
  world.barrier();
}

void fail_in_agreement() try {
  const gk::communicator world;
  if (world.rank() == 1) failing_call = "agreement";
  add_up(world);
} catch (const gk::communication_error& failure) {
  print(failure);
}

}  // namespace

// MPI lets a program replace its functions, and reach the real ones as PMPI_NAME.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they differ between MPIs.
int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm ranks) {
  // The ranks agree on a call by adding 64-bit words, and this program's arrays are narrower.
  if (failing_call == (type == MPI_UINT64_T ? "agreement" : "MPI_Allreduce")) return MPI_ERR_OTHER;
  return PMPI_Allreduce(in, out, count, type, op, ranks);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm ranks) {
  return failing_call == "MPI_Bcast" ? MPI_ERR_OTHER : PMPI_Bcast(data, count, type, root, ranks);
}

int MPI_Allgatherv(const void* in, int count, MPI_Datatype in_type, void* out, const int counts[],
                   const int starts[], MPI_Datatype out_type, MPI_Comm ranks) {
  if (failing_call == "MPI_Allgatherv") return MPI_ERR_OTHER;
  return PMPI_Allgatherv(in, count, in_type, out, counts, starts, out_type, ranks);
}

int MPI_Sendrecv(const void* in, int in_count, MPI_Datatype in_type, int to, int in_tag, void* out,
                 int out_count, MPI_Datatype out_type, int from, int out_tag, MPI_Comm ranks,
                 MPI_Status* status) {
  if (failing_call == "MPI_Sendrecv") return MPI_ERR_OTHER;
  return PMPI_Sendrecv(in, in_count, in_type, to, in_tag, out, out_count, out_type, from, out_tag,
                       ranks, status);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that is under test
  const std::string_view ending = argc == 2 ? argv[1] : "";
  if (ending == "twice") {
    add_up(gk::communicator());
    add_up(gk::communicator());
  } else if (ending == "finalize_first") {
    finalize_first();
  } else if (ending == "uncaught") {
    fail_on_rank_1(gk::communicator());
  } else if (ending == "caught_outside") {
    catch_outside();
  } else if (ending == "caught_and_stuck") {
    catch_outside();
    alarm(60);
    pause();
  } else if (ending == "caught_and_finalized") {
    MPI_Init(nullptr, nullptr);
    catch_outside();
    MPI_Finalize();
  } else if (ending == "caught_inside") {
    return catch_inside();
  } else if (ending == "alone") {
    return start_alone();
  } else if (ending == "exit") {
    exit_on_rank_1();
  } else if (ending == "between") {
    return fail_between_communicators();
  } else if (ending == "bad_device") {
    add_up(gk::communicator({.device = 64}));
  } else if (ending.starts_with("MPI_")) {
    fail_in_transfer(ending);
  } else if (ending == "agreement") {
    fail_in_agreement();
  } else {
    return 2;
  }
  return 0;
}
