// Adding up 0, 1, ..., n - 1: by one atomic a thread, by one a block, and by the library.
#include <gpukit/gpukit.hpp>

#include <cstdint>
#include <functional>

#include "example.hpp"

namespace gk = gpukit;

__global__ void add_each(std::size_t n, std::uint64_t* total) {
  const std::size_t i = gk::global_index();
  if (i < n) gk::atomic_add(total, i);
}

// Atomics on one address take turns, so it is faster to add within the block first.
__global__ void add_by_block(std::size_t n, std::uint64_t* total) {
  std::uint64_t own = 0;
  for (const std::size_t i : gk::grid_stride(n)) own += i;  // any grid covers any n
  const std::uint64_t block = gk::block_reduce(own, std::plus<>{});
  if (threadIdx.x == 0) gk::atomic_add(total, block);
}

void exercise(int n) {
  std::uint64_t loop = 0;
  for (int i = 0; i < n; ++i) loop += i;

  // Two blocks for each multiprocessor, unless that makes the blocks too large.
  const int blocks = std::max(2 * gk::current_device().multiprocessors, (n + 1023) / 1024);
  const int threads = (n + blocks - 1) / blocks;
  std::cout << "  " << blocks << " blocks of " << threads << " threads\n";

  std::uint64_t total = 0;  // out() starts it at zero on the device
  gk::launch(add_each, {.blocks = blocks, .threads = threads}, n, gk::out(total));
  example::check("an atomic a thread", total, loop);

  // resident() is a grid that just fills the device.
  gk::launch(add_by_block, gk::launch_config::resident(add_by_block), n, gk::out(total));
  example::check("an atomic a block", total, loop);

  // iota() is an expression: its numbers are made inside sum's kernel, and never stored.
  example::check("sum", gk::sum(gk::iota<std::uint64_t>(n)), loop);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Add numbers atomically", .size_is = "numbers", .size = 1024});
}
