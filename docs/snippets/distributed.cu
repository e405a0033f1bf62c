// The manual's code for several GPUs, which runs as an MPI job.
#include <gpukit/distributed.hpp>

#include "expect.hpp"

int main() {
  // docs: distributed.md
  gk::communicator world;                      // starts MPI, and gives this rank a GPU
  gk::share own = world.partition(1'000'000);  // this rank's indices
  gk::device_vector<std::size_t> x(gk::iota<std::size_t>(own.count, own.first));
  auto total = world.sum(x);  // over every rank's elements
  // docs: end
  expect(total == 499'999'500'000);
}
