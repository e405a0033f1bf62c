/// \file
/// Where a kernel finds element `i` of an array, counting row after row.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/divider.hpp>
#include <gpukit/kernel/index.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/memory/region.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace gpukit::inline GPUKIT_ABI::detail {

/// An element, and how many lie side by side from it on. That may reach past the array's end.
template <class T>
struct place_in_run {
  T* address;
  std::size_t onward;
};

/// Elements side by side.
template <class T>
struct linear_layout {
  T* data;

  static linear_layout of(const region& r) { return {r.data_as<T>()}; }
  __device__ T* address(std::size_t i) const { return data + i; }
  [[nodiscard]] __device__ place_in_run<T> locate(std::size_t i) const {
    return {data + i, SIZE_MAX};
  }
  [[nodiscard]] GPUKIT_FN std::size_t run_length() const { return SIZE_MAX; }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    return pack<T, N>::is_aligned(data);
  }
};

/// Elements of any view. With a width of 1 it need not split an index.
template <class T>
struct strided_layout {
  T* data;
  divider width;
  std::size_t row_stride, col_stride;

  static strided_layout of(const region& r) {
    if (r.contiguous()) return {r.data_as<T>(), divider::by(1), 1, 0};
    if (r.dims.rows == 1) return {r.data_as<T>(), divider::by(1), r.col_stride, 0};
    return {r.data_as<T>(), divider::by(r.dims.cols), r.row_stride, r.col_stride};
  }
  __device__ GPUKIT_INLINE T* address(std::size_t i) const {
    if (width.cols == 1) return data + i * row_stride;
    const row_and_col at = width.split(i);
    return data + at.row * row_stride + at.col * col_stride;
  }
  [[nodiscard]] __device__ GPUKIT_INLINE place_in_run<T> locate(std::size_t i) const {
    if (run_length() == 1) return {address(i), 1};
    if (width.cols == 1) return {data + i, SIZE_MAX};
    const row_and_col at = width.split(i);
    return {data + at.row * row_stride + at.col, width.cols - at.col};
  }
  [[nodiscard]] GPUKIT_FN std::size_t run_length() const {
    if (width.cols == 1) return row_stride == 1 ? SIZE_MAX : 1;
    return col_stride == 1 ? width.cols : 1;
  }
  template <unsigned N>
  [[nodiscard]] GPUKIT_FN bool can_pack() const {
    const bool whole_packs_in_rows = col_stride == 1 && width.cols % N == 0 &&
                                     row_stride * sizeof(T) % pack<T, N>::alignment == 0;
    return pack<T, N>::is_aligned(data) &&
           (width.cols == 1 ? row_stride == 1 : whole_packs_in_rows);
  }
};

template <class T, bool Strided>
using layout = std::conditional_t<Strided, strided_layout<T>, linear_layout<T>>;

}  // namespace gpukit::inline GPUKIT_ABI::detail
