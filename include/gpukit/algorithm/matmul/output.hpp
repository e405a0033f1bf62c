/// \file
/// Where a matmul kernel puts its sums: in C, or in scratch if several blocks share the inner size.
#pragma once

#include <gpukit/algorithm/matmul/epilogue.hpp>
#include <gpukit/algorithm/matmul/layout.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit::inline GPUKIT_ABI::detail {

/// Lets an earlier kernel decide which of two queued kernels does the work. A kernel returns at
/// once unless `*flag` equals `opens_on`, or `flag` is null.
struct kernel_gate {
  const unsigned* flag = nullptr;
  unsigned opens_on = 0;

  [[nodiscard]] __device__ bool is_closed() const { return flag != nullptr && *flag != opens_on; }
};

template <class Sum, class Epilogue>
struct matmul_output {
  using sum = Sum;
  using element = typename Epilogue::element;

  Epilogue finish;
  element* c;
  std::size_t row_stride, col_stride, matrix_stride;
  std::size_t neighbour_stride;  ///< Between the matrices of one tile.
  bias_layout bias;
  bool is_column_major;
  tile_extents partial_tile;  ///< Of each slot of `partials`, which lies the way that C does.
  Sum* partials;
  kernel_gate gate;

  [[nodiscard]] GPUKIT_FN element* cell(std::size_t row, std::size_t col) const {
    return c + row * row_stride + col * col_stride;
  }
};

/// A place in a tile, or a step from one place to the next.
struct tile_place {
  unsigned row, col;
  unsigned matrix = 0;
};

/// Stores the sums of one work item, in runs whose places are one `step` apart along one axis. It
/// drops those that lie outside C.
template <class Output>
class tile_writer {
  using sum = typename Output::sum;
  using element = typename Output::element;
  using scale = typename decltype(Output::finish)::scale;

 public:
  __device__ GPUKIT_INLINE tile_writer(const Output& out, const work_item& item, tile_place step)
      : out_(out),
        present_{item.rows, item.cols, item.batch.matrices},
        step_(step),
        is_partial_(item.slot != work_item::all_of_k),
        bias_{out.bias.at(item.row, item.col), out.bias.row_stride, out.bias.col_stride} {
    if (is_partial_) {
      const tile_extents& tile = out.partial_tile;
      corner_ = reinterpret_cast<char*>(out.partials + item.slot * (tile.rows * tile.cols));
      row_bytes_ = sizeof(sum) * (out.is_column_major ? 1 : tile.cols);
      col_bytes_ = sizeof(sum) * (out.is_column_major ? tile.rows : 1);
    } else {
      corner_ = reinterpret_cast<char*>(out.cell(item.row, item.col) +
                                        item.batch.steps[role_c] * out.matrix_stride);
      row_bytes_ = sizeof(element) * out.row_stride;
      col_bytes_ = sizeof(element) * out.col_stride;
    }
    step_bytes_ = bytes_to(step);
  }

  [[nodiscard]] __device__ GPUKIT_INLINE bool holds(tile_place at) const {
    return at.row < present_.row && at.col < present_.col && at.matrix < present_.matrix;
  }

  template <unsigned N>
  __device__ GPUKIT_INLINE void store(tile_place first, const pack<sum, N>& sums) const {
    if (!holds(first)) return;
    const unsigned other_room =
        step_.col != 0 ? present_.col - first.col : present_.matrix - first.matrix;
    const run places{step_.row + step_.col + step_.matrix,
                     step_.row != 0 ? present_.row - first.row : other_room};
    char* const start = corner_ + bytes_to(first);
    if (is_partial_) return places.write(start, step_bytes_, sums);
    const auto olds = [&] {
      return places.template read<element, N>(
          start, step_bytes_, [](const char* at) { return *reinterpret_cast<const element*>(at); });
    };
    const auto biases = [&] {
      auto values = places.template read<scale, N>(
          bias_.at(first.row, first.col),
          step_.row * bias_.row_stride + step_.col * bias_.col_stride,
          [&](const char* at) { return out_.finish.load_bias(at); });
      GPUKIT_UNROLL for (unsigned i = 0; i < N; ++i)
        values[i] = out_.finish.widen_bias(values[i]);
      return values;
    };
    places.write(start, step_bytes_, out_.finish.template apply<true>(sums, olds, biases));
  }

 private:
  /// Places that are `step` apart on an axis that ends `room` after the first.
  struct run {
    unsigned step, room;

    /// A place past the end repeats the last, so that a user's arithmetic sees real elements.
    template <class T, unsigned N, class Stride, class Load>
    __device__ GPUKIT_INLINE pack<T, N> read(const char* from, Stride stride,
                                             const Load& load) const {
      pack<T, N> values;
      GPUKIT_UNROLL for (unsigned i = 0; i < N; ++i) {
        if (i != 0 && i * step < room) from += stride;
        values[i] = load(from);
      }
      return values;
    }

    template <class T, unsigned N>
    __device__ GPUKIT_INLINE void write(char* to, std::size_t stride,
                                        const pack<T, N>& values) const {
      // A long run is worth a second copy of the stores, for when they need no checks.
      if (N >= 8 && (N - 1) * step < room && stride <= UINT32_MAX) {
        GPUKIT_UNROLL for (unsigned i = 0; i < N; ++i) {
          *reinterpret_cast<T*>(to + std::uint64_t{static_cast<std::uint32_t>(stride)} * i) =
              values[i];
        }
        return;
      }
      GPUKIT_UNROLL for (unsigned i = 0; i < N; ++i, to += stride) {
        if (i == 0 || i * step < room) *reinterpret_cast<T*>(to) = values[i];
      }
    }
  };

  [[nodiscard]] __device__ GPUKIT_INLINE std::size_t bytes_to(tile_place at) const {
    return at.row * row_bytes_ + at.col * col_bytes_ +
           at.matrix * (sizeof(element) * out_.neighbour_stride);
  }

  const Output& out_;
  tile_place present_, step_;
  bool is_partial_;
  bias_layout bias_;
  char* corner_;
  std::size_t row_bytes_, col_bytes_, step_bytes_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
