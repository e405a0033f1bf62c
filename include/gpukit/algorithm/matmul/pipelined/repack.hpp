/// \file
/// Copies an operand of any strides into aligned planes of a scheme's pieces.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/algorithm/matmul/problem.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// A block moves a square of this side.
inline constexpr unsigned repack_side = 64;
inline constexpr unsigned repack_threads = 256;

/// The elements that a thread writes at once.
inline constexpr unsigned repack_length = 4;

/// A whole warp calls it.
__device__ GPUKIT_INLINE void raise_to(unsigned* most, unsigned own) {
  GPUKIT_UNROLL for (unsigned lanes = 16; lanes > 0; lanes /= 2)
    own = larger(own, __shfl_xor_sync(~0U, own, static_cast<int>(lanes)));
  if (threadIdx.x % warp_lanes == 0 && own > *static_cast<volatile unsigned*>(most))
    atomicMax(most, own);
}

inline constexpr unsigned repack_each = repack_side * repack_side / repack_threads;

/// A square's lines in shared memory. The padding lets it be walked both ways.
template <class T>
inline constexpr unsigned repack_pitch = repack_side + larger<unsigned>(4 / sizeof(T), 1);

/// One of a square's two directions.
struct square_axis {
  unsigned present;
  std::size_t stride;
  unsigned shared_stride;
};

/// Fills `square`, with zeros where there is nothing, and gives this thread's values. Neighbouring
/// threads follow `near`.
template <class T>
__device__ GPUKIT_INLINE pack<T, repack_each> load_square(T* square, const T* from,
                                                          square_axis near, square_axis far) {
  constexpr unsigned apart = repack_threads / repack_side;
  const unsigned x = threadIdx.x % repack_side;
  const unsigned y = threadIdx.x / repack_side;
  const unsigned end = x < near.present ? far.present : 0;
  const T* const first = from + x * near.stride + y * far.stride;
  pack<T, repack_each> values;
  GPUKIT_UNROLL for (unsigned i = 0; i < repack_each; ++i) {
    values[i] = y + i * apart < end ? first[i * (apart * far.stride)] : T{};
  }
  GPUKIT_UNROLL for (unsigned i = 0; i < repack_each; ++i) {
    square[x * near.shared_stride + (y + i * apart) * far.shared_stride] = values[i];
  }
  return values;
}

template <class Scheme, class T>
__device__ GPUKIT_INLINE void add_to_survey(operand_survey* survey,
                                            const pack<T, repack_each>& values) {
  operand_survey own{};
  GPUKIT_UNROLL for (unsigned i = 0; i < repack_each; ++i) {
    own.largest = larger(own.largest, Scheme::magnitude(values[i]));
    own.negated_smallest = larger(own.negated_smallest, 0 - Scheme::magnitude(values[i]));
  }
  raise_to(&survey->largest, own.largest);
  if constexpr (std::is_floating_point_v<T>)
    raise_to(&survey->negated_smallest, own.negated_smallest);
}

/// Reads a square along whichever direction is contiguous, and writes it along the target's lines.
template <class Scheme, class T>
__global__ void __launch_bounds__(repack_threads)
    repack_kernel(const T* from, std::size_t line_stride, std::size_t step_stride,
                  const aligned_operand to, unsigned squares_across, operand_survey* survey) {
  using stored = typename Scheme::stored;
  constexpr unsigned pitch = repack_pitch<T>;
  GPUKIT_SHARED_VARIABLE(square, shared_array<T, std::size_t{repack_side} * pitch>);
  const std::size_t top = std::size_t{blockIdx.x / squares_across} * repack_side;
  const std::size_t left = std::size_t{blockIdx.x % squares_across} * repack_side;
  const auto height = static_cast<unsigned>(smaller<std::size_t>(to.lines() - top, repack_side));
  const auto width = static_cast<unsigned>(smaller<std::size_t>(to.length() - left, repack_side));

  const square_axis lengthwise{width, step_stride, 1};
  const square_axis down{height, line_stride, pitch};
  const bool by_lines = step_stride <= line_stride;
  [[maybe_unused]] const auto values =
      load_square(square.data(), from + top * line_stride + left * step_stride,
                  by_lines ? lengthwise : down, by_lines ? down : lengthwise);
  if constexpr (Scheme::cuts_values) add_to_survey<Scheme>(survey, values);
  __syncthreads();

  constexpr unsigned across = repack_side / repack_length;
  const unsigned col = threadIdx.x % across * repack_length;
  GPUKIT_UNROLL for (unsigned i = 0; i < repack_each / repack_length; ++i) {
    const unsigned line = threadIdx.x / across + i * (repack_threads / across);
    if (line >= height || col >= round_up(width, 16 / sizeof(stored))) return;
    pack<stored, repack_length> planes[Scheme::planes];
    GPUKIT_UNROLL for (unsigned j = 0; j < repack_length; ++j) {
      const auto pieces = Scheme::pieces(square[line * pitch + col + j]);
      GPUKIT_UNROLL for (unsigned p = 0; p < Scheme::planes; ++p)
        planes[p][j] = pieces[p];
    }
    char* const start = const_cast<char*>(to.data) + (top + line) * to.pitch;
    GPUKIT_UNROLL for (unsigned p = 0; p < Scheme::planes; ++p) {
      planes[p].store(reinterpret_cast<stored*>(start + p * to.plane_pitch) + left + col);
    }
  }
}

/// Fills `to`, and surveys `from` if the scheme cuts its values.
template <class Scheme, class T>
void enqueue_repack(const operation& call, const matmul_operand<T>& from, const aligned_operand& to,
                    operand_survey* survey) {
  const std::size_t across = divide_up(to.length(), repack_side);
  enqueue(call, repack_kernel<Scheme, T>, divide_up(to.lines(), repack_side) * across,
          repack_threads, from.data, to.outer_major ? from.k_stride : from.outer_stride,
          to.outer_major ? from.outer_stride : from.k_stride, to, static_cast<unsigned>(across),
          survey);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
