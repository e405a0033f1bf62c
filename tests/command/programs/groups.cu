// Cooperative groups, and a warp's reductions.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "expect.h"

namespace cg = cooperative_groups;

__device__ int sum_in(cg::thread_group group, int* cell, int value) {
  const unsigned rank = (unsigned)group.thread_rank();
  for (unsigned step = (unsigned)group.size() / 2; step > 0; step /= 2) {
    cell[rank] = value;
    group.sync();
    if (rank < step) value += cell[rank + step];
    cg::sync(group);
  }
  return value;
}

// Thread 69 of 128 reports.
__global__ void tiles(int* out, const int* in) {
  __shared__ int cell[128];
  __shared__ cg::block_tile_memory<128> scratch;
  const cg::thread_block block = cg::this_thread_block(scratch);
  const int own = (int)block.thread_rank();
  const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  const auto wide = cg::tiled_partition<64>(block);
  const auto warp = cg::tiled_partition<32>(block);
  const int found[] = {
      tile.shfl(sum_in(cg::tiled_partition(block, 8), cell + own / 8 * 8, own), 0),
      (int)(tile.thread_rank() + 10 * tile.meta_group_rank() + 1000 * tile.meta_group_size()),
      tile.shfl_down(own, 2) + tile.shfl_down(own, 3) + tile.shfl_up(own, 5) +
          tile.shfl_xor(own, 1),
      (int)tile.shfl(make_double2(0, own), 7).y,
      (int)tile.ballot(own % 2) + 1000 * tile.any(own == 64) + 10000 * tile.all(own > 64),
      cg::reduce(warp, own, cg::plus<int>()),
      cg::reduce(wide, own, cg::greater<int>()) + wide.shfl(own, 1),
      cg::inclusive_scan(tile, own) + cg::exclusive_scan(tile, 1),
      (int)cg::labeled_partition(warp, own % 3).size(),
      (int)__reduce_add_sync(~0U, 1) + (int)__reduce_max_sync(~0U, (unsigned)own)};
  if (own % 4 == 1) {
    const cg::coalesced_group active = cg::coalesced_threads();
    const int first = active.shfl(own, 0);
    if (own == 69) out[10] = first + 100 * (int)active.thread_rank() + 1000 * (int)active.size();
  }
  block.sync();
  cg::memcpy_async(block, cell, in, 5 * sizeof(int));
  cg::wait(block);
  if (own != 69) return;
  for (int i = 0; i < 10; ++i) out[i] = found[i];
  out[11] = cell[4];
}

__global__ void rotate(int* values, int turns) {
  const cg::grid_group grid = cg::this_grid();
  for (int turn = 0; turn < turns; ++turn) {
    const int next = values[(grid.thread_rank() + blockDim.x) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = next;
    cg::sync(grid);
  }
}

int main() {
  int* values = cells<int>(2048);
  for (int i = 0; i < 2048; ++i) values[i] = i;
  int* const out = cells<int>(12);
  tiles<<<1, dim3(16, 8)>>>(out, values);
  FINISH();
  const int wanted[] = {540, 16085, 272, 71, 1170, 2544, 192, 404, 10, 127, 8165, 4};
  for (int i = 0; i < 12; ++i) EXPECT(out[i], wanted[i]);

  int turns = 5;
  void* arguments[] = {&values, &turns};
  OK(cudaLaunchCooperativeKernel((void*)rotate, 32, 64, arguments));
  FINISH();
  for (int i = 0; i < 2048; i += 97) EXPECT(values[i], (i + 320) % 2048);
  EXPECT(cudaLaunchCooperativeKernel((void*)rotate, 100000, 64, arguments),
         cudaErrorCooperativeLaunchTooLarge);
  return failures();
}
