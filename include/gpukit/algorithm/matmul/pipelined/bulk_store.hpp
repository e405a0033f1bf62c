/// \file
/// The epilogue for an aligned output that is not read: bulk copies write it while the warp goes on
/// to its next tile.
#pragma once

#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/pipelined/patch_store.hpp>
#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/special_hardware.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr unsigned stored_box_bytes = patch_rows * line_bytes;

/// A warp fills one box while the other is stored.
inline constexpr unsigned warp_store_bytes = 2 * stored_box_bytes;

template <class C>
inline constexpr bool fits_bulk_store = sizeof(C) == 2 || sizeof(C) == 4;

/// For a product that can_store_in_bulk().
inline backend::tensor_map map_output(const product_layout& product, source_location caller) {
  const strided_matrices& c = product.of[role_c];
  const auto size = static_cast<unsigned>(c.element_bytes);
  const auto element = size == 2 ? backend::bulk_element::bytes_2 : backend::bulk_element::bytes_4;
  return backend::map_array(
      {c.data, element, product.cols, product.rows, product.batches.reach(role_c) + 1,
       c.outer_stride * size, c.matrix_stride * size},
      line_bytes / size, patch_rows, caller);
}

/// The bias of a tile's `Cols` columns, shared among a warp's lanes. It is read before the tile is
/// multiplied, so that the stores do not wait for it. Each element is read as two halves, which are
/// the same if it has 16 bits: a choice between two loads would wait for the first.
template <class Output, unsigned Cols>
class tile_bias {
  using scale = typename decltype(Output::finish)::scale;

 public:
  __device__ GPUKIT_INLINE tile_bias(const Output& out, const work_item& item) {
    if (out.finish.bias != bias_format::absent) {
      const unsigned second = out.finish.bias == bias_format::scale ? 1 : 0;
      const bias_layout own{out.bias.at(0, item.col), 0, out.bias.col_stride};
      GPUKIT_UNROLL for (unsigned i = 0; i < Cols / warp_lanes; ++i) {
        const unsigned col = smaller(i * warp_lanes + threadIdx.x % warp_lanes, item.cols - 1);
        const auto* const halves = reinterpret_cast<const std::uint16_t*>(own.at(0, col));
        low_[i] = halves[0];
        high_[i] = halves[second];
      }
    }
  }

  /// The bias of each of a lane's `N` sums in the columns from `left` on. A whole warp calls it.
  template <unsigned N>
  [[nodiscard]] __device__ GPUKIT_INLINE pack<scale, N> from(const Output& out,
                                                             unsigned left) const {
    pack<scale, N> values;
    GPUKIT_UNROLL for (unsigned first = 0; first < N; first += 16) {
      const unsigned held = (left + 2 * first) / warp_lanes;
      const scale own = out.finish.widen_bias(same_bits<scale>(low_[held] | high_[held] << 16));
      GPUKIT_UNROLL for (unsigned i = 0; i < 8; ++i) {
        const auto holder = static_cast<int>(i / 2 * 8 + i % 2 + threadIdx.x % 4 * 2);
        const unsigned upper = first + i / 2 * 4 + i % 2;
        values[upper] = values[upper + 2] = __shfl_sync(~0U, own, holder);
      }
    }
    return values;
  }

 private:
  unsigned low_[Cols / warp_lanes] = {};
  unsigned high_[Cols / warp_lanes] = {};
};

class bulk_storer {
 public:
  /// `boxes` is the warp's own, and aligned to 1 KiB.
  __device__ GPUKIT_INLINE explicit bulk_storer(char* boxes) : boxes_(boxes) {}

  /// Stores a warp's 16 rows of sums, which start at `at`, as far as the first `cols` reach.
  template <class Output, unsigned Count>
  __device__ GPUKIT_INLINE void store(const Output& out, const backend::tensor_map& map,
                                      backend::box_origin at, unsigned cols,
                                      const typename Output::sum (&sums)[Count],
                                      const tile_bias<Output, 2 * Count>& bias) {
    using element = typename Output::element;
    constexpr unsigned box_cols = tile_depth<element>;
    constexpr unsigned each = box_cols / 2;
    const unsigned lane = threadIdx.x % warp_lanes;
    const unsigned own = swizzled(lane / 4, lane % 4 * 2 * sizeof(element));
    GPUKIT_UNROLL for (unsigned left = 0; left < 2 * Count; left += box_cols) {
      if (left >= cols) return;
      pack<typename Output::sum, each> part;
      GPUKIT_UNROLL for (unsigned i = 0; i < each; ++i)
        part[i] = sums[left / 2 + i];
      const pack<element, each> values = out.finish.template apply<false>(
          part, nullptr, [&] { return bias.template from<each>(out, left); });
      char* const box = boxes_ + turn_;
      turn_ ^= stored_box_bytes;
      if (lane == 0) backend::wait_for_stored_boxes<1>();
      __syncwarp();
      GPUKIT_UNROLL for (unsigned i = 0; i < each / 2; ++i) {
        pack<element, 2> pair;
        pair[0] = values[2 * i];
        pair[1] = values[2 * i + 1];
        pair.store(reinterpret_cast<element*>(box + (own ^ i / 2 * 8 * sizeof(element)) +
                                              i % 2 * 8 * line_bytes));
      }
      backend::fence_async_proxy();
      __syncwarp();
      if (lane == 0) {
        backend::store_box(map, {at.along + left, at.line, at.plane}, backend::shared_address(box));
      }
    }
  }

  /// Shared memory must last until the copies have read it.
  __device__ GPUKIT_INLINE static void finish() { backend::wait_for_stored_boxes<0>(); }

 private:
  char* boxes_;
  unsigned turn_ = 0;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
