// all_reduce on the CPU back end, beside the bare MPI call on the same memory. Run it with
// mpiexec -n 2.
#include <gpukit/distributed.hpp>

#include <cstddef>
#include <cstdio>
#include <string>

#include "support/host.hpp"
#include "support/report.hpp"
#include "support/sampling.hpp"

namespace {

namespace gk = gpukit;

void all_reduce_row(const gk::communicator& world, bench::report& rows, const std::string& work,
                    int size, int samples, bench::target aim) {
  gk::device_vector<float> data(size);
  const auto pattern = gk::cast<float>(gk::iota<int>(size) % 1001);
  const int ranks = world.size();
  const auto sample = [&](auto call) {
    data = pattern * (world.rank() + 1);
    world.barrier();
    const double seconds = bench::wall_seconds(call);
    bench::require(gk::equal(data, pattern * (ranks * (ranks + 1) / 2)), work);
    return seconds;
  };
  const auto peer = [&] {
    MPI_Allreduce(MPI_IN_PLACE, data.data(), size, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  };
  const bench::times seconds =
      bench::in_turn(samples, sample, peer, [&] { world.all_reduce(data); });
  rows.add(work, "MPI_Allreduce", seconds, aim);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that ends the job
  const gk::communicator world;
  const auto machine = [&] {
    return bench::processor_name() + ", " + std::to_string(world.size()) + " ranks";
  };
  const auto measure = [&](bench::report& rows) {
    if (const char* work = "all_reduce, 256 MB"; rows.wants(work)) {
      all_reduce_row(world, rows, work, 64'000'000, 11, {0.9, 1});
    }
    if (const char* work = "all_reduce, 1 MB"; rows.wants(work)) {
      all_reduce_row(world, rows, work, 250'000, 201, {});
    }
    if (const char* work = "all_reduce, 400 bytes"; rows.wants(work)) {
      all_reduce_row(world, rows, work, 100, 2001, {});
    }
  };
  return bench::run(argc, argv, machine, measure, world.rank() == 0);
}
