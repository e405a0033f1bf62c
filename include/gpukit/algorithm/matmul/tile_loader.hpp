/// \file
/// Moves one operand's tiles from global to shared memory, whatever its strides.
#pragma once

#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Two tiles of `Outer` x `Tile::depth` values in shared memory, k-major: one is multiplied while
/// the next is filled. The padding spreads stores that run along k over the banks.
template <class Tile, class Value, unsigned Outer>
struct shared_tiles {
  static constexpr unsigned pitch = Outer + Tile::group;
  static constexpr unsigned size = Tile::depth * pitch;
  shared_array<Value, std::size_t{2} * size> values;

  /// Reads a thread's `Count` values for step `k`, as groups from its `place` on.
  template <unsigned Count>
  __device__ GPUKIT_INLINE void read(pack<Value, Tile::group> (&groups)[Count], unsigned buffer,
                                     unsigned k, unsigned place) {
    const Value* const first = values.data() + buffer * size + k * pitch + place * Tile::group;
    GPUKIT_UNROLL for (unsigned g = 0; g < Count; ++g) {
      groups[g] = pack<Value, Tile::group>::load(first + g * (Outer / Count));
    }
  }
};

/// One thread's share of the loading: one k, and every `step`th row or column. Neighbouring threads
/// follow whichever direction is contiguous in memory.
///
/// Beyond the matrix's edge it repeats a real element, whose products are dropped, so that a user's
/// arithmetic never sees a made-up value.
template <class Tile, class Value, class T, unsigned Outer>
class tile_loader {
  static constexpr unsigned step = Tile::threads / Tile::depth;
  static constexpr unsigned count = Outer / step;
  using tiles = shared_tiles<Tile, Value, Outer>;

 public:
  /// `from` must not be empty.
  __device__ GPUKIT_INLINE tile_loader(const matmul_operand<T>& from, const work_item& item,
                                       matrix_role role)
      : jump_(step * from.outer_stride), k_stride_(from.k_stride) {
    const std::size_t origin = role == role_a ? item.row : item.col;
    const bool along_k = from.k_stride == 1;
    k_ = along_k ? threadIdx.x % Tile::depth : threadIdx.x / step;
    const unsigned outer = along_k ? threadIdx.x / Tile::depth : threadIdx.x % step;
    const unsigned present = role == role_a ? item.rows : item.cols;
    inside_ = outer < present ? (present - outer + step - 1) / step : 0;
    place_ = k_ * tiles::pitch + outer;
    next_ = from.data + item.batch.steps[role] * from.matrix_stride +
            (origin + outer) * from.outer_stride + (item.k_first + k_) * from.k_stride;
    GPUKIT_UNROLL for (unsigned i = 0; i < count; ++i)
      held_[i] = *from.data;
  }

  /// Loads the next `depth` steps of k into registers.
  __device__ GPUKIT_INLINE void fetch(unsigned depth) {
    if (depth == Tile::depth || k_ < depth) {
      GPUKIT_UNROLL for (unsigned i = 0; i < count; ++i) {
        if (i < inside_) held_[i] = next_[i * jump_];
      }
    }
    next_ += depth * k_stride_;
  }

  __device__ GPUKIT_INLINE void store(tiles& to, unsigned buffer) const {
    GPUKIT_UNROLL for (unsigned i = 0; i < count; ++i) {
      to.values[buffer * tiles::size + place_ + i * step] = convert<Value>(held_[i]);
    }
  }

 private:
  const T* next_;
  std::size_t jump_;
  std::size_t k_stride_;
  unsigned k_;
  unsigned inside_;  ///< How many of its rows or columns exist.
  unsigned place_;
  pack<T, count> held_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
