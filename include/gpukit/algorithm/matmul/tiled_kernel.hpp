/// \file
/// The matmul kernel for any element type, shape and strides: tiles of the operands pass through
/// shared memory, and each thread keeps a tile of sums in registers.
#pragma once

#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/schedule.hpp>
#include <gpukit/algorithm/matmul/tile_loader.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// One thread's sums, and the values of A and B for this step of k and the next.
template <class Tile, class Problem>
class thread_tile {
  static constexpr unsigned group = Tile::group;
  static constexpr unsigned groups_down = Tile::thread_rows / group;
  static constexpr unsigned groups_across = Tile::thread_cols / group;
  using sum = typename Problem::sum;

 public:
  // Lanes zigzag over 4 x 8 places, so that pairs of them read one address: a 16-byte load from
  // shared memory then takes two passes instead of four.
  __device__ GPUKIT_INLINE explicit thread_tile(const Problem& problem)
      : down_(threadIdx.x / 32 / (Tile::threads_across / 8) * 4 + threadIdx.x % 32 / 16 * 2 +
              threadIdx.x % 2),
        across_(threadIdx.x / 32 % (Tile::threads_across / 8) * 8 + threadIdx.x / 2 % 8) {
    GPUKIT_UNROLL for (unsigned i = 0; i < Tile::thread_rows; ++i) {
      GPUKIT_UNROLL for (unsigned j = 0; j < Tile::thread_cols; ++j)
        sums_[i][j] = problem.ring.zero();
    }
  }

  template <class ATiles, class BTiles>
  __device__ GPUKIT_INLINE void read(unsigned set, ATiles& a, BTiles& b, unsigned buffer,
                                     unsigned k) {
    a.read(a_[set], buffer, k, down_);
    b.read(b_[set], buffer, k, across_);
  }

  __device__ GPUKIT_INLINE void multiply(const typename Problem::ring_type& ring, unsigned set) {
    GPUKIT_UNROLL for (unsigned i = 0; i < Tile::thread_rows; ++i) {
      GPUKIT_UNROLL for (unsigned rightward = 0; rightward < Tile::thread_cols; ++rightward) {
        // Back and forth, so that each product shares an operand with the last.
        const unsigned j = i % 2 == 0 ? rightward : Tile::thread_cols - 1 - rightward;
        sums_[i][j] = add_product(ring, sums_[i][j], a_[set][i / group][i % group],
                                  b_[set][j / group][j % group]);
      }
    }
  }

  /// Calls `store(row, col, sum)` for those of its sums that lie inside C.
  template <class Store>
  __device__ GPUKIT_INLINE void write(const Problem& problem, const work_item& origin,
                                      Store store) const {
    GPUKIT_UNROLL for (unsigned i = 0; i < Tile::thread_rows; ++i) {
      const std::size_t row =
          origin.row + (i / group * Tile::threads_down + down_) * group + i % group;
      if (row >= problem.a.outer) return;
      GPUKIT_UNROLL for (unsigned j = 0; j < Tile::thread_cols; ++j) {
        const std::size_t col =
            origin.col + (j / group * Tile::threads_across + across_) * group + j % group;
        if (col >= problem.b.outer) break;
        store(row, col, sums_[i][j]);
      }
    }
  }

 private:
  unsigned down_;
  unsigned across_;
  pack<sum, Tile::thread_cols> sums_[Tile::thread_rows];
  pack<typename Problem::a_value, group> a_[2][groups_down];
  pack<typename Problem::b_value, group> b_[2][groups_across];
};

template <class Tile, class Problem>
__device__ GPUKIT_INLINE void sum_products(const Problem& problem, const work_item& item,
                                           thread_tile<Tile, Problem>& mine) {
  using a_value = typename Problem::a_value;
  using b_value = typename Problem::b_value;
  GPUKIT_SHARED_VARIABLE(a_tiles, shared_tiles<Tile, a_value, Tile::rows>);
  GPUKIT_SHARED_VARIABLE(b_tiles, shared_tiles<Tile, b_value, Tile::cols>);
  tile_loader<Tile, a_value, typename Problem::a_type, Tile::rows> a(problem.a, item.row,
                                                                     item.k_first);
  tile_loader<Tile, b_value, typename Problem::b_type, Tile::cols> b(problem.b, item.col,
                                                                     item.k_first);
  const auto fetch = [&](unsigned depth) {
    a.fetch(depth);
    b.fetch(depth);
  };
  const auto publish = [&](unsigned buffer) {
    a.store(a_tiles, buffer);
    b.store(b_tiles, buffer);
    __syncthreads();
  };

  // The ragged steps of k go first, so that the main loop has no bounds to check.
  if (const auto ragged = static_cast<unsigned>(item.k_count % Tile::depth); ragged != 0) {
    fetch(ragged);
    publish(1);
    GPUKIT_NO_UNROLL for (unsigned k = 0; k < ragged; ++k) {
      mine.read(0, a_tiles, b_tiles, 1, k);
      mine.multiply(problem.ring, 0);
    }
  }
  if (item.k_count < Tile::depth) return;

  unsigned buffer = 0;
  fetch(Tile::depth);
  publish(buffer);
  mine.read(0, a_tiles, b_tiles, buffer, 0);
  GPUKIT_NO_UNROLL for (std::size_t left = item.k_count / Tile::depth; left > 0; --left) {
    if (left > 1) {
      fetch(Tile::depth);
    }
    GPUKIT_UNROLL for (unsigned k = 0; k < Tile::depth; ++k) {
      if (k == Tile::depth - 1) publish(buffer ^= 1);
      mine.read((k + 1) % 2, a_tiles, b_tiles, buffer, (k + 1) % Tile::depth);
      mine.multiply(problem.ring, k % 2);
    }
  }
}

template <class Tile, class Problem>
__global__ void __launch_bounds__(Tile::threads, Tile::resident_blocks)
    tiled_matmul_kernel(const Problem problem, const work_grid grid) {
  using sum = typename Problem::sum;
  if (problem.out.gate.is_closed()) return;
  const work_item item = grid.item(blockIdx.x);
  thread_tile<Tile, Problem> mine(problem);
  if (item.k_count != 0) sum_products(problem, item, mine);
  if (grid.parts == 1) {
    mine.write(problem, item, [&](std::size_t row, std::size_t col, const sum& total) {
      problem.out.store(row, col, total);
    });
  } else {
    mine.write(problem, item, [&](std::size_t row, std::size_t col, const sum& total) {
      *problem.out.partial(item.part, row, col) = total;
    });
  }
}

/// `partials` has room for `work.partial_bytes`.
template <class Tile, class Problem>
void enqueue_tiled_matmul(const operation& call, Problem problem, const schedule& work,
                          void* partials) {
  const work_grid grid = work_grid::over(problem.a.outer, problem.b.outer, problem.k, Tile::rows,
                                         Tile::cols, work.part_depth);
  problem.out.partials = static_cast<typename Problem::sum*>(partials);
  enqueue(call, tiled_matmul_kernel<Tile, Problem>, grid.items(), Tile::threads, problem, grid);
  enqueue_merge(call, problem.out, problem.ring, grid.parts);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
