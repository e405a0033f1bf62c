/// \file
/// The matmul kernel for any element type, shape and strides: tiles of the operands pass through
/// shared memory, and each thread keeps a tile of sums in registers.
#pragma once

#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/tile_loader.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The first row and column of this block's tile. The grid is flat, since its y stops at 65,535.
template <class Tile>
__device__ GPUKIT_INLINE row_and_col tile_origin(unsigned tiles_down, unsigned tiles_across) {
  const unsigned full_band = smaller(tiles_down, unsigned{matmul_band_tiles});
  const unsigned top = blockIdx.x / (full_band * tiles_across) * full_band;
  const unsigned within = blockIdx.x % (full_band * tiles_across);
  const unsigned band = smaller(tiles_down - top, full_band);
  return {std::size_t{top + within % band} * Tile::rows, std::size_t{within / band} * Tile::cols};
}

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
  __device__ GPUKIT_INLINE thread_tile()
      : down_(threadIdx.x / 32 / (Tile::threads_across / 8) * 4 + threadIdx.x % 32 / 16 * 2 +
              threadIdx.x % 2),
        across_(threadIdx.x / 32 % (Tile::threads_across / 8) * 8 + threadIdx.x / 2 % 8) {
    GPUKIT_UNROLL for (unsigned i = 0; i < Tile::thread_rows; ++i) {
      GPUKIT_UNROLL for (unsigned j = 0; j < Tile::thread_cols; ++j)
        sums_[i][j] = sum{};
    }
  }

  template <class ATiles, class BTiles>
  __device__ GPUKIT_INLINE void read(unsigned set, ATiles& a, BTiles& b, unsigned buffer,
                                     unsigned k) {
    a.read(a_[set], buffer, k, down_);
    b.read(b_[set], buffer, k, across_);
  }

  __device__ GPUKIT_INLINE void multiply(unsigned set) {
    GPUKIT_UNROLL for (unsigned i = 0; i < Tile::thread_rows; ++i) {
      GPUKIT_UNROLL for (unsigned along = 0; along < Tile::thread_cols; ++along) {
        // Back and forth, so that each product shares an operand with the last.
        const unsigned j = i % 2 == 0 ? along : Tile::thread_cols - 1 - along;
        sums_[i][j] = convert<sum>(sums_[i][j] + convert<sum>(a_[set][i / group][i % group] *
                                                              b_[set][j / group][j % group]));
      }
    }
  }

  __device__ GPUKIT_INLINE void write(const Problem& problem, row_and_col origin) const {
    GPUKIT_UNROLL for (unsigned i = 0; i < Tile::thread_rows; ++i) {
      const std::size_t row =
          origin.row + (i / group * Tile::threads_down + down_) * group + i % group;
      if (row >= problem.a.outer) return;
      GPUKIT_UNROLL for (unsigned j = 0; j < Tile::thread_cols; ++j) {
        const std::size_t col =
            origin.col + (j / group * Tile::threads_across + across_) * group + j % group;
        if (col >= problem.b.outer) break;
        auto* const cell = problem.c + row * problem.c_row_stride + col * problem.c_col_stride;
        *cell = problem.finish(sums_[i][j], cell);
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
__device__ GPUKIT_INLINE void sum_products(const Problem& problem, row_and_col origin,
                                           thread_tile<Tile, Problem>& mine) {
  using a_value = typename Problem::a_value;
  using b_value = typename Problem::b_value;
  static __shared__ shared_tiles<Tile, a_value, Tile::rows> a_tiles;
  static __shared__ shared_tiles<Tile, b_value, Tile::cols> b_tiles;
  tile_loader<Tile, a_value, typename Problem::a_type, Tile::rows> a(problem.a, origin.row);
  tile_loader<Tile, b_value, typename Problem::b_type, Tile::cols> b(problem.b, origin.col);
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
  if (const auto ragged = static_cast<unsigned>(problem.k % Tile::depth); ragged != 0) {
    fetch(ragged);
    publish(1);
    GPUKIT_NO_UNROLL for (unsigned k = 0; k < ragged; ++k) {
      mine.read(0, a_tiles, b_tiles, 1, k);
      mine.multiply(0);
    }
  }
  if (problem.k < Tile::depth) return;

  unsigned buffer = 0;
  fetch(Tile::depth);
  publish(buffer);
  mine.read(0, a_tiles, b_tiles, buffer, 0);
  GPUKIT_NO_UNROLL for (std::size_t left = problem.k / Tile::depth; left > 0; --left) {
    if (left > 1) {
      fetch(Tile::depth);
    }
    GPUKIT_UNROLL for (unsigned k = 0; k < Tile::depth; ++k) {
      if (k == Tile::depth - 1) publish(buffer ^= 1);
      mine.read((k + 1) % 2, a_tiles, b_tiles, buffer, (k + 1) % Tile::depth);
      mine.multiply(k % 2);
    }
  }
}

template <class Tile, class Problem>
__global__ void __launch_bounds__(Tile::threads, Tile::resident_blocks)
    tiled_matmul_kernel(const Problem problem, unsigned tiles_down, unsigned tiles_across) {
  const row_and_col origin = tile_origin<Tile>(tiles_down, tiles_across);
  thread_tile<Tile, Problem> mine;
  if (problem.k != 0) sum_products(problem, origin, mine);
  mine.write(problem, origin);
}

template <class Tile, class Problem>
void enqueue_tiled_matmul(const operation& call, const Problem& problem) {
  const std::size_t down = divide_up(problem.a.outer, Tile::rows);
  const std::size_t across = divide_up(problem.b.outer, Tile::cols);
  enqueue(call, tiled_matmul_kernel<Tile, Problem>, down * across, Tile::threads, problem,
          static_cast<unsigned>(down), static_cast<unsigned>(across));
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
