/// \file
/// The epilogue for an aligned output that is not read: bulk copies write it while the warp goes on
/// to its next tile.
#pragma once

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

template <class Output>
bool can_store_in_bulk(const Output& out) {
  constexpr std::size_t size = sizeof(typename Output::element);
  return fits_bulk_store<typename Output::element> && out.partials == nullptr &&
         !out.finish.has_beta && out.col_stride == 1 && out.row_stride * size >> 40 == 0 &&
         (reinterpret_cast<std::uintptr_t>(out.c) | out.row_stride * size | out.cols * size) % 16 ==
             0;
}

template <class Output>
backend::tensor_map map_output(const Output& out, source_location caller) {
  constexpr unsigned size = sizeof(typename Output::element);
  const auto element = size == 2 ? backend::bulk_element::bytes_2 : backend::bulk_element::bytes_4;
  const backend::bulk_array array{
      out.c, element, out.cols, out.rows, 1, out.row_stride * size, out.row_stride * size};
  return backend::map_array(array, line_bytes / size, patch_rows, caller);
}

class bulk_storer {
 public:
  /// `boxes` is the warp's own, and aligned to 1 KiB.
  __device__ GPUKIT_INLINE explicit bulk_storer(char* boxes) : boxes_(boxes) {}

  /// Stores a warp's 16 rows of sums, which start at `at`.
  template <class Output, unsigned Count>
  __device__ GPUKIT_INLINE void store(const Output& out, const backend::tensor_map& map,
                                      const work_item& at,
                                      const typename Output::sum (&sums)[Count]) {
    using element = typename Output::element;
    constexpr unsigned box_cols = tile_depth<element>;
    const unsigned lane = threadIdx.x % warp_lanes;
    const unsigned own = swizzled(lane / 4, lane % 4 * 2 * sizeof(element));
    GPUKIT_UNROLL for (unsigned left = 0; left < 2 * Count; left += box_cols) {
      char* const box = boxes_ + turn_;
      turn_ ^= stored_box_bytes;
      if (lane == 0) backend::wait_for_stored_boxes<1>();
      __syncwarp();
      GPUKIT_UNROLL for (unsigned i = 0; i < box_cols / 4; ++i) {
        pack<element, 2> pair;
        pair[0] = out.finish(sums[left / 2 + 2 * i], nullptr);
        pair[1] = out.finish(sums[left / 2 + 2 * i + 1], nullptr);
        pair.store(reinterpret_cast<element*>(box + (own ^ i / 2 * 8 * sizeof(element)) +
                                              i % 2 * 8 * line_bytes));
      }
      backend::show_to_copy_engine();
      __syncwarp();
      if (lane == 0) {
        backend::store_box(map,
                           {static_cast<unsigned>(at.col) + left, static_cast<unsigned>(at.row), 0},
                           backend::shared_address(box));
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
