/// \file
/// A thread's place in its grid, in 64 bits.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>

namespace gpukit::inline GPUKIT_ABI {

/// `blockIdx.x * blockDim.x + threadIdx.x`, without overflow at 2^32 threads.
/// ```cpp
/// const std::size_t i = gk::global_index();
/// if (i >= angle.size()) return;
/// ```
__device__ GPUKIT_INLINE std::size_t global_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

namespace detail {

/// Steps through a grid_stride.
struct stride_iterator {
  std::size_t index;
  std::size_t step;  ///< The threads in the grid.

  __device__ std::size_t operator*() const { return index; }

  __device__ stride_iterator& operator++() {
    index += step;
    return *this;
  }

  __device__ bool operator!=(std::size_t end) const { return index < end; }
};

}  // namespace detail

/// The indices below `n` that belong to this thread, so that a grid of any size along x covers them
/// all once. A negative `n` gives none.
/// ```cpp
/// for (auto i : gk::grid_stride(x.size())) own += x[i] > limit ? 1 : 0;
/// ```
class grid_stride {
 public:
  /// The range for `n` elements.
  template <detail::integer I>
  __device__ explicit grid_stride(I n)
      : first_{global_index(), std::size_t{gridDim.x} * blockDim.x},
        end_(detail::is_negative(n) ? 0 : static_cast<std::size_t>(n)) {}

  /// For a range-based `for`: this thread's first index.
  [[nodiscard]] __device__ detail::stride_iterator begin() const { return first_; }
  /// For a range-based `for`: the bound.
  [[nodiscard]] __device__ std::size_t end() const { return end_; }

 private:
  detail::stride_iterator first_;
  std::size_t end_;
};

namespace detail {

struct row_and_col {
  std::size_t row, col;
};

/// Where a row-major `index` falls. A 32-bit division is several times faster than a 64-bit one.
GPUKIT_FN GPUKIT_INLINE row_and_col split_index(std::size_t index, std::size_t cols) {
  const std::size_t row = (index | cols) >> 32 == 0
                              ? static_cast<unsigned>(index) / static_cast<unsigned>(cols)
                              : index / cols;
  return {row, index - row * cols};
}

}  // namespace detail
}  // namespace gpukit::inline GPUKIT_ABI
