/// \file
/// Copies one operand's tiles to shared memory with every thread's asynchronous copies.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/backend/special_hardware.hpp>
#include <gpukit/core/config.hpp>

#include <cstddef>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// Neighbouring threads copy a line, in words of `Word` bytes. Beyond the operand's edges they
/// write zeros. It has no branch, so that the compiler can spread the copies among the multiplies.
template <class T, unsigned Outer, unsigned Threads, bool OuterMajor, bool Swizzles, unsigned Word>
class async_loader {
  static constexpr unsigned depth = tile_depth<T>;
  static constexpr unsigned lanes = line_bytes / Word;
  static constexpr unsigned lines_at_once = Threads / lanes;
  static_assert(Outer % lines_at_once == 0 && (!OuterMajor || Outer % depth == 0));

 public:
  /// The tiles start at row or column `origin` and at step `k_first`, in `plane`.
  __device__ GPUKIT_INLINE async_loader(const planar_operand& from, std::size_t plane,
                                        std::size_t origin, std::size_t k_first)
      : from_(from),
        own_outer_left_(static_cast<int>(
            from.outer - origin - outer_at(threadIdx.x / lanes, threadIdx.x % lanes * Word))) {
    next_ = from.data + plane * from.plane_pitch + (OuterMajor ? k_first : origin) * from.pitch +
            (OuterMajor ? origin : k_first) * sizeof(T) + distance(threadIdx.x / lanes) +
            threadIdx.x % lanes * Word;
  }

  /// Starts copying the next tile of the `plane`th plane on. `k_left` steps remain, or none.
  __device__ GPUKIT_INLINE void copy(unsigned tile, unsigned plane, int k_left) const {
    const unsigned line = threadIdx.x / lanes;
    const unsigned byte = threadIdx.x % lanes * Word;
    const char* const first = next_ + plane * from_.plane_pitch;
    const int own_k_left = k_left - static_cast<int>(k_at(line, byte));
    GPUKIT_UNROLL for (unsigned i = 0; i < Outer; i += lines_at_once) {
      const bool exist = static_cast<int>(outer_at(i, 0)) < own_outer_left_ &&
                         static_cast<int>(k_at(i, 0)) < own_k_left;
      const unsigned near = line + i % 8;
      const unsigned to = tile + (Swizzles ? swizzled(near, byte) : near * line_bytes + byte);
      backend::start_copy<Word>(to + i / 8 * 8 * line_bytes, first + distance(i), exist);
    }
  }

  __device__ GPUKIT_INLINE void advance() {
    next_ += OuterMajor ? depth * from_.pitch : line_bytes;
  }

 private:
  /// How far a tile's `line` lies from its first, in global memory.
  [[nodiscard]] __device__ GPUKIT_INLINE std::size_t distance(unsigned line) const {
    return OuterMajor ? line % depth * from_.pitch + line / depth * line_bytes : line * from_.pitch;
  }

  /// What lies at this place in a tile.
  GPUKIT_FN static constexpr unsigned outer_at(unsigned line, unsigned byte) {
    return OuterMajor ? line / depth * depth + byte / unsigned{sizeof(T)} : line;
  }
  GPUKIT_FN static constexpr unsigned k_at(unsigned line, unsigned byte) {
    return OuterMajor ? line % depth : byte / unsigned{sizeof(T)};
  }

  const planar_operand& from_;
  int own_outer_left_;
  const char* next_;
};

/// Makes swizzled outer-major tiles of a k-major operand of 4-byte elements. A warp copies 8 steps
/// of k of 4 rows at a time, which are whole sectors of memory and have no bank conflicts.
template <unsigned Outer, unsigned Threads>
class transposing_loader {
  static constexpr unsigned depth = tile_depth<float>;
  static constexpr unsigned rows_at_once = Threads / 8;
  static_assert(depth % rows_at_once == 0);

 public:
  __device__ GPUKIT_INLINE transposing_loader(const planar_operand& from, std::size_t plane,
                                              std::size_t origin, std::size_t k_first)
      : pitch_(from.pitch),
        own_outer_left_(static_cast<int>(from.outer - origin - threadIdx.x / 8)),
        next_(from.data + plane * from.plane_pitch + (origin + threadIdx.x / 8) * from.pitch +
              (k_first + threadIdx.x % 8) * sizeof(float)) {}

  __device__ GPUKIT_INLINE void copy(unsigned tile, unsigned /*plane*/, int k_left) const {
    const int own_k_left = k_left - static_cast<int>(threadIdx.x % 8);
    GPUKIT_UNROLL for (unsigned i = 0; i < Outer; i += rows_at_once) {
      const unsigned to = tile + swizzled(threadIdx.x % 8, (threadIdx.x / 8 + i % depth) * 4);
      const int row_k_left = static_cast<int>(i) < own_outer_left_ ? own_k_left : 0;
      GPUKIT_UNROLL for (unsigned k = 0; k < depth; k += 8) {
        backend::start_copy<4>(to + (i / depth * depth + k) * line_bytes,
                               next_ + i * pitch_ + k * sizeof(float),
                               static_cast<int>(k) < row_k_left);
      }
    }
  }

  __device__ GPUKIT_INLINE void advance() { next_ += line_bytes; }

 private:
  std::size_t pitch_;
  int own_outer_left_;
  const char* next_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
