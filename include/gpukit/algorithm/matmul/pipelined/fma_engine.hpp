/// \file
/// A warp's share of a tile, multiplied by IEEE multiply-add. See mma_engine for the interface.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/patch_store.hpp>
#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// A thread has 4 x 4 sums in each patch of 16 x 32. It reads outer-major tiles, within one line at
/// a time, so they need no swizzle. With `SwizzlesA`, A's tiles are swizzled anyway, because
/// transposing_loader writes them so.
template <unsigned Rows, unsigned Cols, bool SwizzlesA>
class fma_engine {
  static constexpr unsigned depth = tile_depth<float>;
  using four = pack<float, 4>;

  // Lanes zigzag over 4 x 8 places, so that pairs of them read one address: a 16-byte load from
  // shared memory then takes two passes instead of four.
  __device__ GPUKIT_INLINE static unsigned own_row() {
    return (threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2) * 4;
  }
  __device__ GPUKIT_INLINE static unsigned own_col() { return threadIdx.x / 2 % 8 * 4; }

  GPUKIT_FN static constexpr unsigned offset(unsigned outer, unsigned k) {
    return (outer / depth * depth + k) * line_bytes + outer % depth * 4;
  }

  template <bool IsA>
  struct reader {
    unsigned own;

    __device__ GPUKIT_INLINE explicit reader(unsigned first)
        : own(offset(first + (IsA ? own_row() : own_col()), 0)) {}
    __device__ GPUKIT_INLINE four read(const char* tile, unsigned outer, unsigned k) const {
      const unsigned place =
          IsA && SwizzlesA ? (own ^ outer % depth * 4 ^ k * 16) + offset(outer / depth * depth, k)
                           : own + offset(outer, k);
      return four::load(reinterpret_cast<const float*>(tile + place));
    }
  };

 public:
  static constexpr unsigned rows = Rows;
  static constexpr unsigned cols = Cols;
  /// On an H100, unrolling 4 steps was 3% slower, and 16 were 4% slower.
  static constexpr unsigned steps = 8;
  static constexpr unsigned rounds = depth / steps;
  static constexpr bool swizzles_a = SwizzlesA;
  static constexpr bool swizzles_b = false;

  template <bool OuterMajor>
  using a_reader = reader<true>;
  template <bool OuterMajor>
  using b_reader = reader<false>;

  template <unsigned PlaneBytes>
  __device__ GPUKIT_INLINE void read(const reader<true>& a, const char* a_tile,
                                     const reader<false>& b, const char* b_tile, unsigned step) {
    GPUKIT_UNROLL for (unsigned i = 0; i < Rows / patch_rows; ++i)
      a_[step % 2][i] = a.read(a_tile, patch_rows * i, step);
    GPUKIT_UNROLL for (unsigned j = 0; j < Cols / patch_cols; ++j)
      b_[step % 2][j] = b.read(b_tile, patch_cols * j, step);
  }

  __device__ GPUKIT_INLINE void multiply(unsigned step) {
    GPUKIT_UNROLL for (unsigned i = 0; i < Rows / 4; ++i) {
      GPUKIT_UNROLL for (unsigned rightward = 0; rightward < Cols / 8; ++rightward) {
        // Back and forth, so that each product shares an operand with the last.
        const unsigned j = i % 2 == 0 ? rightward : Cols / 8 - 1 - rightward;
        sums_[i][j] =
            __fmaf_rn(a_[step % 2][i / 4][i % 4], b_[step % 2][j / 4][j % 4], sums_[i][j]);
      }
    }
  }

  __device__ GPUKIT_INLINE void put(float* patch, unsigned which) const {
    constexpr unsigned across = Cols / patch_cols;
    // One at a time: a wider store would tie the sums to registers in the operands' banks.
    volatile float* const own = patch + own_row() * patch_pitch + own_col();
    GPUKIT_UNROLL for (unsigned i = 0; i < 16; ++i) {
      own[i / 4 * patch_pitch + i % 4] =
          sums_[which / across * 4 + i / 4][which % across * 4 + i % 4];
    }
  }

 private:
  float sums_[Rows / 4][Cols / 8] = {};
  four a_[2][Rows / patch_rows];
  four b_[2][Cols / patch_cols];
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
