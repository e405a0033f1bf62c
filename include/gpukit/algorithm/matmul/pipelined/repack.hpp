/// \file
/// Copies an operand of any strides into aligned planes of a scheme's pieces.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/source.hpp>
#include <gpukit/algorithm/matmul/work_grid.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>
#include <gpukit/launch/enqueue.hpp>

#include <cstddef>
#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr unsigned repack_threads = 256;

/// The elements that a thread writes at once.
inline constexpr unsigned repack_length = 4;

/// Raises `*most` to the greatest `own` in the warp. A whole warp calls it.
__device__ GPUKIT_INLINE void warp_atomic_max(unsigned* most, unsigned own) {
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
  bool is_k;
  bool is_doubled;  ///< Each complex number along it is two real ones.

  /// How far the `place`th real number along it lies from the first, in elements.
  [[nodiscard]] __device__ GPUKIT_INLINE std::size_t offset(std::size_t place) const {
    return (is_doubled ? place / 2 : place) * stride;
  }
};

/// Fills `square`, with zeros where there is nothing, and gives this thread's values. Neighbouring
/// threads follow `near`.
template <class T>
__device__ GPUKIT_INLINE pack<real_part<T>, repack_each> load_square(real_part<T>* square,
                                                                     const T* from,
                                                                     square_axis near,
                                                                     square_axis far) {
  using real = real_part<T>;
  constexpr unsigned apart = repack_threads / repack_side;
  const unsigned x = threadIdx.x % repack_side;
  const unsigned y = threadIdx.x / repack_side;
  const unsigned end = x < near.present ? far.present : 0;
  const bool odd_k = (near.is_k ? x : y) % 2 != 0;
  const bool odd_outer = (near.is_k ? y : x) % 2 != 0;
  const bool is_block = near.is_doubled && far.is_doubled;
  const real* const first = reinterpret_cast<const real*>(from + near.offset(x) + far.offset(y)) +
                            (complex_number<T> && odd_k != (is_block && odd_outer) ? 1 : 0);
  const std::size_t step = far.offset(apart) * (complex_number<T> ? 2 : 1);
  pack<real, repack_each> values;
  GPUKIT_UNROLL for (unsigned i = 0; i < repack_each; ++i) {
    values[i] = y + i * apart < end ? first[i * step] : real{};
    if constexpr (complex_number<T>) {
      if (is_block && odd_k && !odd_outer) values[i] = -values[i];
    }
  }
  GPUKIT_UNROLL for (unsigned i = 0; i < repack_each; ++i) {
    square[x * near.shared_stride + (y + i * apart) * far.shared_stride] = values[i];
  }
  return values;
}

template <class Scheme, class T>
__device__ GPUKIT_INLINE void record_magnitudes(operand_magnitudes* magnitudes,
                                                const pack<T, repack_each>& values) {
  operand_magnitudes own{};
  GPUKIT_UNROLL for (unsigned i = 0; i < repack_each; ++i) {
    own.largest = larger(own.largest, Scheme::magnitude(values[i]));
    own.negated_smallest = larger(own.negated_smallest, 0 - Scheme::magnitude(values[i]));
  }
  warp_atomic_max(&magnitudes->largest, own.largest);
  if constexpr (std::is_floating_point_v<T>)
    warp_atomic_max(&magnitudes->negated_smallest, own.negated_smallest);
}

template <class T>
struct repack_source {
  const T* data;
  std::size_t line_stride, step_stride, matrix_stride;
  bool doubles_outer;
  index_digit across, down;  ///< The squares of one matrix.
  batch_walk matrices;
};

/// Reads a square along whichever direction is contiguous, and writes it along the target's lines.
template <class Scheme, class T>
__global__ void __launch_bounds__(repack_threads)
    repack_kernel(const planar_operand to, operand_magnitudes* magnitudes, const kernel_gate gate,
                  const repack_source<T> from) {
  using stored = typename Scheme::stored;
  constexpr unsigned pitch = repack_pitch<real_part<T>>;
  GPUKIT_SHARED_VARIABLE(square, shared_array<real_part<T>, std::size_t{repack_side} * pitch>);
  backend::allow_follow_up();
  unsigned number = blockIdx.x;
  const std::size_t left = std::size_t{from.across.take(number)} * repack_side;
  const std::size_t top = std::size_t{from.down.take(number)} * repack_side;
  const batch_walk::place matrix = from.matrices[number];
  const auto height = static_cast<unsigned>(smaller<std::size_t>(to.lines() - top, repack_side));
  const auto width_within = [left](std::size_t end) {
    return static_cast<unsigned>(smaller<std::size_t>(larger(end, left) - left, repack_side));
  };

  const auto axis = [&](unsigned present, std::size_t stride, unsigned shared_stride, bool is_k) {
    return square_axis{present, stride, shared_stride, is_k,
                       complex_number<T> && (is_k || from.doubles_outer)};
  };
  const square_axis lengthwise =
      axis(width_within(to.length()), from.step_stride, 1, !to.outer_major);
  const square_axis down = axis(height, from.line_stride, pitch, to.outer_major);
  const bool by_lines = from.step_stride <= from.line_stride;
  const T* const corner =
      from.data + matrix.steps[0] * from.matrix_stride + down.offset(top) + lengthwise.offset(left);
  backend::await_earlier_kernel();
  if (gate.is_closed()) return;
  [[maybe_unused]] const auto values = load_square(
      square.data(), corner, by_lines ? lengthwise : down, by_lines ? down : lengthwise);
  if constexpr (Scheme::cuts_values) record_magnitudes<Scheme>(magnitudes, values);
  __syncthreads();

  constexpr unsigned across = repack_side / repack_length;
  const unsigned col = threadIdx.x % across * repack_length;
  GPUKIT_UNROLL for (unsigned i = 0; i < repack_each / repack_length; ++i) {
    const unsigned line = threadIdx.x / across + i * (repack_threads / across);
    if (line >= height + to.zero_lines || col >= width_within(to.padded_length())) return;
    pack<stored, repack_length> planes[Scheme::planes];
    GPUKIT_UNROLL for (unsigned j = 0; j < repack_length; ++j) {
      const auto pieces = Scheme::pieces(square[line * pitch + col + j]);
      GPUKIT_UNROLL for (unsigned p = 0; p < Scheme::planes; ++p)
        planes[p][j] = pieces[p];
    }
    char* const start = const_cast<char*>(to.data) +
                        matrix.steps[1] * Scheme::planes * to.plane_pitch + (top + line) * to.pitch;
    GPUKIT_UNROLL for (unsigned p = 0; p < Scheme::planes; ++p) {
      planes[p].store(reinterpret_cast<stored*>(start + p * to.plane_pitch) + left + col);
    }
  }
}

/// Queues the repacking of one operand. It also records the operand's magnitudes, if the scheme
/// cuts its values.
template <class Scheme, class T>
void enqueue_repack(const repack_job& job) {
  const planar_operand& to = job.to;
  const strided_matrices& from = job.from;
  const std::size_t across = divide_up(to.padded_length(), repack_side);
  const std::size_t down = divide_up(to.lines(), repack_side);
  enqueue_follow_up(job.call, job.is_follow_up, repack_kernel<Scheme, T>,
                    down * across * job.matrices.count(), repack_threads, to, job.magnitudes,
                    job.gate,
                    {static_cast<const T*>(static_cast<const void*>(from.data)),
                     to.outer_major ? from.inner_stride : from.outer_stride,
                     to.outer_major ? from.outer_stride : from.inner_stride, from.matrix_stride,
                     job.doubles_outer, index_digit::of(across), index_digit::of(down),
                     batch_walk::over(job.matrices)});
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
