/// \file
/// Moves one operand's tiles to shared memory for the fitted kernel, whatever their shape and
/// strides.
///
/// A cell is what one thread multiplies of an operand in one step of k: a few of its rows or
/// columns, side by side. The cells of one step are a line of shared memory.
#pragma once

#include <gpukit/algorithm/matmul/fitted_shape.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Three coordinates, whose extents are powers of two, packed into one index.
struct bit_fields {
  unsigned shift[3], mask[3];

  /// The coordinate with the least of `strides` varies fastest.
  [[gnu::cold]] static bit_fields of(const unsigned (&extents)[3],
                                     const std::size_t (&strides)[3]) {
    bit_fields fields{};
    for (unsigned i = 0; i < 3; ++i) {
      fields.mask[i] = extents[i] - 1;
      for (unsigned j = 0; j < 3; ++j) {
        const bool is_faster = strides[j] < strides[i] || (strides[j] == strides[i] && j < i);
        if (is_faster) fields.shift[i] += static_cast<unsigned>(__builtin_ctz(extents[j]));
      }
    }
    return fields;
  }

  [[nodiscard]] GPUKIT_FN GPUKIT_INLINE unsigned get(unsigned which, unsigned index) const {
    return index >> shift[which] & mask[which];
  }
  [[nodiscard]] GPUKIT_FN GPUKIT_INLINE unsigned put(unsigned which, unsigned coordinate) const {
    return coordinate << shift[which];
  }
};

/// The cells that shared memory has for an operand: those that the threads load, and padding.
template <class Block>
inline constexpr std::size_t fitted_room = Block::threads * Block::side * 5 / 4;

/// How a block's threads share the cells of one operand. Neighbours follow the order of memory.
struct cell_plan {
  struct cell {
    unsigned k, outer, matrix;
    unsigned place;      ///< In shared memory, in cells.
    std::size_t offset;  ///< In the operand, in elements.
  };

  bit_fields fields;
  unsigned count;
  /// The cells of one matrix in a line. A cell's rows or columns are this far apart.
  unsigned width;
  unsigned pitch;  ///< The padding spreads stores that run along k over the banks.
  std::size_t strides[3];
  std::size_t jump, advance;  ///< To a cell's next element, and to its next steps of k.
  cell later[4];              ///< How far a thread's cells lie past its first.

  [[nodiscard]] GPUKIT_FN GPUKIT_INLINE cell at(unsigned index) const {
    const unsigned k = fields.get(0, index);
    const unsigned outer = fields.get(1, index);
    const unsigned matrix = fields.get(2, index);
    return {k, outer, matrix, k * pitch + matrix * width + outer,
            k * strides[0] + outer * strides[1] + matrix * strides[2]};
  }

  [[gnu::cold]] static cell_plan of(const product_layout& product, matrix_role role,
                                    const fitted_shape& shape, unsigned side, unsigned threads) {
    const strided_matrices& from = product.of[role];
    const unsigned width = role == role_a ? shape.down : shape.across;
    const unsigned line = width * shape.matrices;
    const std::size_t strides[] = {from.inner_stride, from.outer_stride,
                                   from.matrix_stride * product.batches.axes[0].steps[role]};
    cell_plan plan{bit_fields::of({shape.depth, width, shape.matrices}, strides),
                   line * shape.depth,
                   width,
                   line < 4 ? line : line + 1,
                   {strides[0], strides[1], strides[2]},
                   width * from.outer_stride,
                   shape.depth * from.inner_stride,
                   {}};
    for (unsigned i = 1; i < side; ++i) plan.later[i] = plan.at(i * threads);
    return plan;
  }
};

/// One thread's cells. Beyond the operand's edges it repeats a real element, whose products are
/// dropped, so that a user's arithmetic never sees a made-up value. With `AnyValue`, zero serves.
template <class Block, class T, bool AnyValue>
class cell_loader {
  static constexpr unsigned side = Block::side;

 public:
  __device__ GPUKIT_INLINE cell_loader(const matmul_operand<T>& from, const cell_plan& plan,
                                       const work_item& item, matrix_role role) {
    const cell_plan::cell own = plan.at(threadIdx.x);
    const std::size_t origin = role == role_a ? item.row : item.col;
    const unsigned present = role == role_a ? item.rows : item.cols;
    k_ = own.k;
    place_ = own.place;
    next_ = from.data + item.batch.steps[role] * from.matrix_stride + origin * from.outer_stride +
            item.k_first * from.k_stride + own.offset;
    GPUKIT_UNROLL for (unsigned i = 0; i < side; ++i) {
      const bool exists = threadIdx.x + i * Block::threads < plan.count &&
                          own.matrix + plan.later[i].matrix < item.batch.matrices;
      room_[i] = exists ? static_cast<int>(present - own.outer - plan.later[i].outer) : 0;
      GPUKIT_UNROLL for (unsigned j = 0; j < side; ++j) {
        if constexpr (AnyValue) {
          held_[i][j] = zero_bits<T>();
        } else {
          held_[i][j] = *from.data;
        }
      }
    }
  }

  /// Loads the next `depth` steps of k into registers.
  __device__ GPUKIT_INLINE void fetch(const cell_plan& plan, unsigned depth) {
    GPUKIT_UNROLL for (unsigned i = 0; i < side; ++i) {
      if (i * Block::threads >= plan.count) break;
      const T* from = next_ + plan.later[i].offset;
      const int room = k_ + plan.later[i].k < depth ? room_[i] : 0;
      GPUKIT_UNROLL for (unsigned j = 0; j < side; ++j, from += plan.jump) {
        if (static_cast<int>(j * plan.width) < room) held_[i][j] = *from;
      }
    }
    next_ += plan.advance;
  }

  template <class Value>
  __device__ GPUKIT_INLINE void store(const cell_plan& plan, Value* cells) const {
    GPUKIT_UNROLL for (unsigned i = 0; i < side; ++i) {
      if (threadIdx.x + i * Block::threads >= plan.count) return;
      pack<Value, side> cell;
      GPUKIT_UNROLL for (unsigned j = 0; j < side; ++j)
        cell[j] = convert<Value>(held_[i][j]);
      cell.store(cells + (place_ + plan.later[i].place) * side);
    }
  }

 private:
  const T* next_;
  unsigned k_, place_;
  int room_[side];  ///< The rows or columns from each cell's first to the operand's edge.
  pack<T, side> held_[side];
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
