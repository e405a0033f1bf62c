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

}  // namespace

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
  } else {
    return 2;
  }
  return 0;
}
