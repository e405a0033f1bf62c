// Needs MPI, and uses NCCL if CMake found it. Run it on two ranks.
#include <gpukit/distributed.hpp>

#include <iostream>
#include <vector>

#include "../require.hpp"

namespace gk = gpukit;

int main() {
  const gk::communicator world;
  require(world.size() == 2, "the ranks see each other");
  gk::device_vector<int> values{world.rank(), 10};
  world.all_reduce(values);
  require(values.to_host() == std::vector<int>{1, 20}, "their vectors are added");
  if (world.rank() == 0) std::cout << (world.uses_nccl() ? "by NCCL\n" : "by MPI\n");
}
