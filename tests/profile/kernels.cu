// Runs each kernel once. nsight_counts.csv has Nsight Compute's counts for them, and
// docs/profiling.md says how to take those again.

#include "global_kernels.hpp"
#include "shared_kernels.hpp"

namespace {

template <class Out, class In>
void run(void (*kernel)(Out*, const In*)) {
  constexpr std::size_t size = 4 << 20;
  void *out = nullptr, *in = nullptr;
  cudaMalloc(&out, size);
  cudaMalloc(&in, size);
  cudaMemset(out, 0, size);
  cudaMemset(in, 0, size);
  kernel<<<32, 256, 1024>>>(static_cast<Out*>(out), static_cast<const In*>(in));
  cudaFree(out);
  cudaFree(in);
}

template <class... Kernels>
void run_each(Kernels... kernels) {
  (run(kernels), ...);
}

}  // namespace

int main() {
  run_each(coalesced, offset, strided, broadcast, backwards, gather, bytes, halves, doubles,
           double_broadcast, pairs, quads, quads_by_cast, quad_broadcast, four_floats, points,
           colours, one_member, partial_warps, odd_and_even, grid_stride, uneven_loop,
           branch_in_loop, nested_loops, row_sums, five_points, naive_product, no_conflict, two_way,
           one_bank, shared_bytes, shared_doubles, double_conflict, shared_quads, quad_conflict,
           shared_points, shared_broadcast, one_double, doubles_in_pairs, doubles_in_turn, one_quad,
           quads_in_turn, shared_gather, interleaved_sum, halving_sum, tile_transpose, window_sum,
           tiled_product);
  return cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess ? 0 : 1;
}
