// Uses each public name of distributed.hpp, in a job of one rank, which needs no launcher.
#include <gpukit/distributed.hpp>

#include <functional>

#include "expect.hpp"

namespace released {
namespace {

static_assert(std::derived_from<gk::communication_error, gk::error>);
static_assert(std::constructible_from<gk::communication_error, std::string>);
static_assert(gk::transport::automatic != gk::transport::nccl);

void use_communicator() {
  const gk::communicator world;
  expect(world.rank() == 0 && world.size() == 1 && world.device() == 0);
  const gk::communicator_options options{.via = gk::transport::mpi, .device = 0};
  expect(!gk::communicator(options).uses_nccl() && gk::communicator(MPI_COMM_SELF).size() == 1);
  expect(!gk::communicator(MPI_COMM_SELF, options).uses_nccl());
  const gk::share own = world.partition(5);
  expect(own.first == 0 && own.count == 5);
  world.barrier();

  gk::device_vector<int> x{1, 2}, gathered(2), received(2);
  world.all_reduce(x);
  world.all_reduce(x, std::plus<>{});
  world.broadcast(x);
  world.broadcast(x, 0);
  expect_elements(world.all_gather(x), {1, 2});
  world.all_gather(x, gathered);
  world.send_receive(gathered, 0, received, 0);
  world.send_receive(x, gk::no_rank, received, gk::no_rank);
  expect_elements(received, {1, 2});
  expect(world.sum(x) == 3 && world.dot(x, x) == 5 && world.min(x) == 1 && world.max(x) == 2);
}

}  // namespace
}  // namespace released

int main() { released::use_communicator(); }
