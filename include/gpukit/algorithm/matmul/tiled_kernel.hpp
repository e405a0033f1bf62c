/// \file
/// The matmul kernel for large products of any element type and strides: tiles of the operands pass
/// through shared memory, and each thread keeps a tile of sums in registers.
#pragma once

#include <gpukit/algorithm/matmul/output.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/tile_loader.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/backend/special_hardware.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// One thread's sums, and the values of A and B for this step of k and the next.
template <class Tile, class Rules>
class thread_tile {
  static constexpr unsigned group = Tile::group;
  static constexpr unsigned groups_down = Tile::thread_rows / group;
  static constexpr unsigned groups_across = Tile::thread_cols / group;
  using sum = typename Rules::sum;

 public:
  // Lanes zigzag over 4 x 8 places, so that pairs of them read one address: a 16-byte load from
  // shared memory then takes two passes instead of four.
  __device__ GPUKIT_INLINE explicit thread_tile(const matmul_problem<Rules>& problem)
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

  __device__ GPUKIT_INLINE void multiply(const typename Rules::ring_type& ring, unsigned set) {
    GPUKIT_UNROLL for (unsigned i = 0; i < Tile::thread_rows; ++i) {
      GPUKIT_UNROLL for (unsigned rightward = 0; rightward < Tile::thread_cols; ++rightward) {
        // Back and forth, so that each product shares an operand with the last.
        const unsigned j = i % 2 == 0 ? rightward : Tile::thread_cols - 1 - rightward;
        sums_[i][j] = add_product(ring, sums_[i][j], a_[set][i / group][i % group],
                                  b_[set][j / group][j % group]);
      }
    }
  }

  /// Stores the sums, and uses them up. Each row in turn moves to the top, so that the code for
  /// storing one is compiled once.
  __device__ GPUKIT_INLINE void write(const typename Rules::output& out, const work_item& item) {
    const tile_writer writer(out, item, {0, 1});
    GPUKIT_NO_UNROLL for (unsigned i = 0; i < Tile::thread_rows; ++i) {
      const unsigned row = (i / group * Tile::threads_down + down_) * group + i % group;
      GPUKIT_UNROLL for (unsigned g = 0; g < groups_across; ++g) {
        pack<sum, group> run;
        GPUKIT_UNROLL for (unsigned j = 0; j < group; ++j)
          run[j] = sums_[0][g * group + j];
        writer.store({row, (g * Tile::threads_across + across_) * group}, run);
      }
      GPUKIT_UNROLL for (unsigned below = 1; below < Tile::thread_rows; ++below)
        sums_[below - 1] = sums_[below];
    }
  }

 private:
  unsigned down_;
  unsigned across_;
  pack<sum, Tile::thread_cols> sums_[Tile::thread_rows];
  pack<typename Rules::a_value, group> a_[2][groups_down];
  pack<typename Rules::b_value, group> b_[2][groups_across];
};

template <class Tile, class Rules>
__device__ GPUKIT_INLINE void sum_products(const matmul_problem<Rules>& problem,
                                           const work_item& item, thread_tile<Tile, Rules>& mine) {
  using a_value = typename Rules::a_value;
  using b_value = typename Rules::b_value;
  GPUKIT_SHARED_VARIABLE(a_tiles, shared_tiles<Tile, a_value, Tile::rows>);
  GPUKIT_SHARED_VARIABLE(b_tiles, shared_tiles<Tile, b_value, Tile::cols>);
  tile_loader<Tile, a_value, typename Rules::a_type, Tile::rows> a(problem.a, item, role_a);
  tile_loader<Tile, b_value, typename Rules::b_type, Tile::cols> b(problem.b, item, role_b);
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
    if (left > 1) fetch(Tile::depth);
#ifdef __CUDA_ARCH__
    __syncwarp();  // Keeps nvcc from moving the multiplies before the loads, which costs a fifth.
#endif
    GPUKIT_UNROLL for (unsigned k = 0; k < Tile::depth; ++k) {
      if (k == Tile::depth - 1) publish(buffer ^= 1);
      mine.read((k + 1) % 2, a_tiles, b_tiles, buffer, (k + 1) % Tile::depth);
      mine.multiply(problem.ring, k % 2);
    }
  }
}

/// `PipelinedKernels` says that a pipelined kernel takes these element types unconverted. It is at
/// least as fast, so the tiled kernel is then compiled only for devices that cannot run it.
template <bool PipelinedKernels>
inline constexpr bool needs_tiled_kernel = !(PipelinedKernels && backend::has_async_copy);

template <class Tile, class Rules, bool PipelinedKernels>
__global__ void __launch_bounds__(needs_tiled_kernel<PipelinedKernels> ? Tile::threads
                                                                       : absent_kernel_threads,
                                  Tile::resident_blocks)
    tiled_matmul_kernel(const matmul_problem<Rules> problem, const work_grid grid) {
  if constexpr (needs_tiled_kernel<PipelinedKernels>) {
    backend::allow_follow_up();
    if (problem.out.gate.is_closed()) return;
    const work_item item = grid.item(blockIdx.x);
    thread_tile<Tile, Rules> mine(problem);
    if (item.k_count != 0) sum_products(problem, item, mine);
    mine.write(problem.out, item);
  }
}

template <class Tile, class Rules>
void enqueue_tiled(const kernel_job& job) {
  enqueue(job.call, reinterpret_cast<void (*)(matmul_problem<Rules>, work_grid)>(job.kernel),
          job.grid.items, Tile::threads, matmul_problem<Rules>::of(job), job.grid);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
