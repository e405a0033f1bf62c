/// \file
/// Adds up the partial sums of the tiles whose k was shared among blocks, and stores the totals.
#pragma once

#include <gpukit/algorithm/matmul/output.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr unsigned merge_threads = 128;

/// An element's parts are cut into `2^way_bits` stretches, each added by one thread. The order is
/// fixed, so that a result has the same bits on every run.
template <class Output, class Ring>
__global__ void __launch_bounds__(merge_threads)
    merge_kernel(const Output out, const Ring ring, const work_grid grid, const index_digit in_line,
                 const index_digit in_tile, unsigned parts, unsigned way_bits) {
  using sum = typename Output::sum;
  GPUKIT_SHARED_VARIABLE(stretches, shared_array<sum, merge_threads>);
  const unsigned width = merge_threads >> way_bits;
  const unsigned way = (threadIdx.x << way_bits) / merge_threads;
  const unsigned index = blockIdx.x * width + (threadIdx.x & (width - 1));
  const auto size = grid.shared_tiles.base * out.partial_tile.rows * out.partial_tile.cols;

  unsigned tile = smaller(index, size - 1);
  const unsigned along = in_line.take(tile);
  const unsigned line = in_tile.take(tile);
  const tile_place at = out.is_column_major ? tile_place{along, line} : tile_place{line, along};
  const work_item item = grid.whole_tile(grid.whole_tiles + tile);
  const tile_writer writer(out, item, {0, 1});
  const bool exists = index < size && writer.holds(at);

  backend::await_earlier_kernel();
  if (out.gate.is_closed()) return;
  auto total = zero_bits<pack<sum, 1>>();
  if (exists) {
    const unsigned first = way * parts >> way_bits;
    const unsigned end = (way + 1) * parts >> way_bits;
    total[0] = out.partials[first * size + index];
    for (unsigned part = first + 1; part < end; ++part) {
      total[0] = ring(total[0], out.partials[part * size + index]);
    }
    stretches[threadIdx.x] = total[0];
  }
  __syncthreads();
  if (!exists || way != 0) return;
  for (unsigned i = threadIdx.x + width; i < merge_threads; i += width) {
    total[0] = ring(total[0], stretches[i]);
  }
  writer.store(at, total);
}

/// 2^this threads add up one element: enough that a few elements with many parts do not wait for
/// one load after another.
inline unsigned merge_way_bits(std::size_t elements, unsigned parts) {
  constexpr std::size_t enough_threads = 1 << 17;
  unsigned bits = 0;
  while (bits < 5 && parts >> bits >= 8 && elements << bits < enough_threads) ++bits;
  return bits;
}

template <class Rules>
void enqueue_merge(const kernel_job& job) {
  const auto out = Rules::output_of(job);
  const tile_extents& tile = out.partial_tile;
  const unsigned tiles = job.grid.shared_tiles.base;
  const unsigned parts = (job.grid.items - job.grid.whole_tiles) / tiles;
  const std::size_t size = std::size_t{tiles} * tile.rows * tile.cols;
  const unsigned way_bits = merge_way_bits(size, parts);
  enqueue_follow_up(job.call, true, merge_kernel<typename Rules::output, typename Rules::ring_type>,
                    divide_up(size, merge_threads >> way_bits), merge_threads, out,
                    Rules::of(job).ring, job.grid,
                    index_digit::of(out.is_column_major ? tile.rows : tile.cols),
                    index_digit::of(out.is_column_major ? tile.cols : tile.rows), parts, way_bits);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
