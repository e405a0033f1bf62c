/// \file
/// The epilogue for any output: a warp passes its sums through shared memory, 16 x 32 at a time, so
/// that it writes whole runs of a row whatever their layout in registers.
#pragma once

#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr unsigned patch_rows = 16;
inline constexpr unsigned patch_cols = 32;

/// The padding spreads a fragment's rows over the banks.
inline constexpr unsigned patch_pitch = patch_cols + 8;
inline constexpr unsigned patch_size = patch_rows * patch_pitch;

/// Writes 16 sums a thread, which tensor cores have laid out as four blocks of 16 x 8.
template <class Sum>
__device__ GPUKIT_INLINE void put_fragments(Sum* patch, const Sum* sums) {
  const unsigned lane = threadIdx.x % warp_lanes;
  GPUKIT_UNROLL for (unsigned i = 0; i < 8; ++i) {
    pack<Sum, 2> pair;
    pair[0] = sums[2 * i];
    pair[1] = sums[2 * i + 1];
    pair.store(patch + (lane / 4 + i % 2 * 8) * patch_pitch + i / 2 * 8 + lane % 4 * 2);
  }
}

/// Stores `count` sums of a patch's column to C, from (`row`, `col`) down.
template <class Output>
__device__ GPUKIT_INLINE void store_column(const Output& out, const typename Output::sum* column,
                                           std::size_t row, std::size_t col, unsigned count) {
  constexpr unsigned batch = 8;
  GPUKIT_NO_UNROLL for (unsigned first = 0; first < count; first += batch) {
    auto* const cell = out.cell(row + first, col);
    // All reads of C come first, so that they wait together.
    auto old = zero_bits<pack<typename Output::element, batch>>();
    if (out.finish.has_beta) {
      GPUKIT_UNROLL for (unsigned i = 0; i < batch; ++i) {
        if (first + i < count) old[i] = cell[i * out.row_stride];
      }
    }
    GPUKIT_UNROLL for (unsigned i = 0; i < batch; ++i) {
      const auto value = out.finish(column[(first + i) * patch_pitch], &old[i]);
      if (first + i < count) cell[i * out.row_stride] = value;
    }
  }
}

/// Stores a warp's `Rows` x `Cols` sums, which start at `at`. `put(p)` writes the `p`th 16 x 32 of
/// them, counting row after row, to `patch`.
template <unsigned Rows, unsigned Cols, class Output, class Put>
__device__ GPUKIT_INLINE void store_patches(const Output& out, const work_item& at,
                                            const typename Output::sum* patch, Put put) {
  constexpr unsigned across = Cols / patch_cols;
  constexpr unsigned patches = Rows / patch_rows * across;
  const unsigned lane = threadIdx.x % warp_lanes;
  GPUKIT_NO_UNROLL for (unsigned p = 0; p < patches; ++p) {
    const std::size_t row = at.row + p / across * patch_rows;
    const std::size_t left = at.col + p % across * patch_cols;
    if (row >= out.rows || left >= out.cols) continue;
    // Registers cannot be indexed, so only the choice of them is unrolled.
    GPUKIT_UNROLL for (unsigned q = 0; q < patches; ++q) {
      if (q == p) put(q);
    }
    __syncwarp();
    const std::size_t col = left + lane;
    const auto count = static_cast<unsigned>(
        col < out.cols ? smaller<std::size_t>(out.rows - row, patch_rows) : 0);
    if (out.partials == nullptr) {
      store_column(out, patch + lane, row, col, count);
    } else {
      auto* const cell = out.partial(at.part, row, col);
      for (unsigned i = 0; i < count; ++i) cell[i * out.cols] = patch[i * patch_pitch + lane];
    }
    __syncwarp();
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
