/// \file
/// The matmul kernel for thin and small products, and for batches of small matrices. The shape of
/// its tile is an argument: a block's threads can go down the rows, across the columns, through
/// several matrices or along k. It takes any element type and any strides.
#pragma once

#include <gpukit/algorithm/matmul/fitted_loader.hpp>
#include <gpukit/algorithm/matmul/fitted_shape.hpp>
#include <gpukit/algorithm/matmul/output.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/tuning.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// The operands' cells, and once those are used up, the block's sums.
template <class Block, class Rules>
union fitted_memory {
  struct {
    shared_array<typename Rules::a_value, fitted_room<Block> * Block::side> a;
    shared_array<typename Rules::b_value, fitted_room<Block> * Block::side> b;
  } cells;
  shared_array<typename Rules::sum, Block::threads * Block::side * Block::side / 32 * 33> sums;
};

/// Where a block's sum `index` lies in shared memory. The padding avoids bank conflicts when each
/// thread holds a whole matrix. If `i` and `j` share no bit, `spread(i + j)` is `spread(i) +
/// spread(j)`.
GPUKIT_FN constexpr unsigned spread(unsigned index) { return index + index / 32; }

struct fitted_plan {
  fitted_shape shape;
  bit_fields threads;  ///< A thread's column, row and matrix. The bits above are its slice.
  unsigned slice_shift;
  cell_plan a, b;
  bit_fields outputs;  ///< A sum's row, column and matrix, in the order of C's memory.
  unsigned tile_size;
  unsigned busy_slices;  ///< The slices that have at least one step of k.
  /// How far the sums of a thread's rows and columns lie from its first, and those of a run that it
  /// stores.
  unsigned row_places[4], col_places[4], run_places[4];
  tile_place run_step;

  [[nodiscard]] GPUKIT_FN GPUKIT_INLINE tile_place place_of(unsigned index) const {
    return {outputs.get(0, index), outputs.get(1, index), outputs.get(2, index)};
  }
};

/// One thread's sums. Its rows lie a block's `down` apart, and its columns `across`.
template <class Block, class Rules>
class fitted_sums {
  static constexpr unsigned side = Block::side;
  using sum = typename Rules::sum;
  using ring_type = typename Rules::ring_type;

 public:
  __device__ GPUKIT_INLINE fitted_sums(const fitted_plan& plan, const ring_type& ring) {
    // Lanes take turns between two rows, so that pairs of them read one address of each operand: a
    // 16-byte load from shared memory then takes two passes instead of four.
    const unsigned low = plan.shape.down > 1 ? 2 * plan.shape.across - 1 : 0;
    const unsigned turned = (threadIdx.x & low) / 2 + (threadIdx.x & low & 1) * plan.shape.across;
    const unsigned index = (threadIdx.x & ~low) + turned;
    own_ = {plan.threads.get(1, index), plan.threads.get(0, index), plan.threads.get(2, index)};
    slice_ = threadIdx.x >> plan.slice_shift;
    GPUKIT_UNROLL for (unsigned i = 0; i < side * side; ++i)
      sums_[i] = ring.zero();
  }

  /// Adds its slice's share of the `depth` steps that are in shared memory.
  __device__ GPUKIT_INLINE void multiply(const fitted_plan& plan, const ring_type& ring,
                                         fitted_memory<Block, Rules>& memory, unsigned depth) {
    const fitted_shape& shape = plan.shape;
    const auto* a = memory.cells.a.data() +
                    (slice_ * plan.a.pitch + own_.matrix * shape.down + own_.row) * side;
    const auto* b = memory.cells.b.data() +
                    (slice_ * plan.b.pitch + own_.matrix * shape.across + own_.col) * side;
    const auto step = [&] {
      const auto x = pack<typename Rules::a_value, side>::load(a);
      const auto y = pack<typename Rules::b_value, side>::load(b);
      a += shape.slices * plan.a.pitch * side;
      b += shape.slices * plan.b.pitch * side;
      GPUKIT_UNROLL for (unsigned i = 0; i < side * side; ++i)
        sums_[i] = add_product(ring, sums_[i], x[i / side], y[i % side]);
    };
    unsigned k = slice_;
    // One step of complex numbers is long enough to hide its loads, and four would spill.
    if constexpr (side == 4 && !complex_number<sum>) {
      GPUKIT_NO_UNROLL for (; k + 3 * shape.slices < depth; k += 4 * shape.slices) {
        GPUKIT_UNROLL for (unsigned i = 0; i < 4; ++i)
          step();
      }
    }
    GPUKIT_NO_UNROLL for (; k < depth; k += shape.slices)
      step();
  }

  /// The whole block calls it. The sums go through shared memory, where the slices are added up,
  /// and come out in the order of C's elements.
  __device__ GPUKIT_INLINE void write(const fitted_plan& plan, const matmul_problem<Rules>& problem,
                                      const work_item& item, sum* shared) const {
    const bit_fields& order = plan.outputs;
    sum* const own = shared + spread(slice_ * plan.tile_size + order.put(0, own_.row) +
                                     order.put(1, own_.col) + order.put(2, own_.matrix));
    GPUKIT_UNROLL for (unsigned i = 0; i < side * side; ++i)
      own[plan.row_places[i / side] + plan.col_places[i % side]] = sums_[i];
    __syncthreads();
    const auto& ring = problem.ring;
    GPUKIT_NO_UNROLL for (unsigned size = plan.busy_slices * plan.tile_size;
                          size > plan.tile_size;) {
      const bool by_fours = size >= 4 * plan.tile_size;
      size /= by_fours ? 4 : 2;
      GPUKIT_NO_UNROLL for (unsigned i = threadIdx.x; i < size; i += Block::threads) {
        sum* const first = shared + spread(i);
        sum total = ring(*first, first[spread(size)]);
        if (by_fours) total = ring(total, ring(first[spread(2 * size)], first[spread(3 * size)]));
        *first = total;
      }
      __syncthreads();
    }
    const tile_writer writer(problem.out, item, plan.run_step);
    GPUKIT_NO_UNROLL for (unsigned index = threadIdx.x; index < plan.tile_size / side;
                          index += Block::threads) {
      pack<sum, side> run;
      GPUKIT_UNROLL for (unsigned i = 0; i < side; ++i)
        run[i] = (shared + spread(index))[plan.run_places[i]];
      writer.store(plan.place_of(index), run);
    }
  }

 private:
  tile_place own_;
  unsigned slice_;
  pack<sum, side * side> sums_;
};

template <class Block, class Rules>
__global__ void __launch_bounds__(Block::threads, Block::resident_blocks)
    fitted_matmul_kernel(const matmul_problem<Rules> problem, const fitted_plan plan,
                         const work_grid grid) {
  GPUKIT_SHARED_VARIABLE(memory, fitted_memory<Block, Rules>);
  backend::allow_follow_up();
  if (problem.out.gate.is_closed()) return;
  const work_item item = grid.item(blockIdx.x);
  fitted_sums<Block, Rules> mine(plan, problem.ring);
  if (item.k_count != 0) {
    constexpr bool any_value = Rules::ring_type::plain_numbers;
    cell_loader<Block, typename Rules::a_type, any_value> a(problem.a, plan.a, item, role_a);
    cell_loader<Block, typename Rules::b_type, any_value> b(problem.b, plan.b, item, role_b);
    // Each round loads the next steps into registers, and multiplies those in shared memory.
    unsigned ready = 0;
    GPUKIT_NO_UNROLL for (std::size_t left = item.k_count;;) {
      const auto depth = static_cast<unsigned>(smaller<std::size_t>(left, plan.shape.depth));
      if (depth != 0) {
        a.fetch(plan.a, depth);
        b.fetch(plan.b, depth);
      }
      if (ready != 0) {
        mine.multiply(plan, problem.ring, memory, ready);
        __syncthreads();
      }
      if (depth == 0) break;
      a.store(plan.a, memory.cells.a.data());
      b.store(plan.b, memory.cells.b.data());
      __syncthreads();
      ready = depth;
      left -= depth;
    }
  }
  mine.write(plan, problem, item, memory.sums.data());
}

[[gnu::cold]] inline fitted_plan plan_fitted(unsigned side, unsigned threads,
                                             const product_layout& product,
                                             const tile_extents& tile) {
  const fitted_shape shape = fitted_shape::of(side, threads, tile, product.k);
  const bool by_columns = product.has_column_major_output();
  fitted_plan plan{};
  plan.shape = shape;
  plan.threads = bit_fields::of({shape.across, shape.down, shape.matrices}, {0, 1, 2});
  plan.slice_shift = static_cast<unsigned>(__builtin_ctz(threads / shape.slices));
  plan.a = cell_plan::of(product, role_a, shape, side, threads);
  plan.b = cell_plan::of(product, role_b, shape, side, threads);
  plan.outputs = bit_fields::of({tile.rows, tile.cols, tile.matrices},
                                {by_columns ? 0U : 1U, by_columns ? 1U : 0U, 2});
  plan.tile_size = tile.rows * tile.cols * tile.matrices;
  plan.busy_slices = smaller(shape.slices, shape.depth);
  for (unsigned i = 0; i < side; ++i) {
    plan.row_places[i] = spread(plan.outputs.put(0, i * shape.down));
    plan.col_places[i] = spread(plan.outputs.put(1, i * shape.across));
    plan.run_places[i] = spread(i * plan.tile_size / side);
  }
  plan.run_step = plan.place_of(plan.tile_size / side);
  return plan;
}

template <class Block, class Rules>
void enqueue_fitted(const kernel_job& job) {
  enqueue(job.call, fitted_matmul_kernel<Block, Rules>, job.grid.items, Block::threads,
          matmul_problem<Rules>::of(job),
          plan_fitted(Block::side, Block::threads, job.product, job.tile), job.grid);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
