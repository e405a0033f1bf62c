/// \file
/// Copies one operand's tiles to shared memory with every thread's asynchronous copies.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/backend/special_hardware.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// Eight neighbouring threads copy a line. Beyond the operand's edges they write zeros.
template <class T, unsigned Outer, unsigned Threads, bool OuterMajor, bool Swizzles>
class async_loader {
  static constexpr unsigned depth = tile_depth<T>;
  static constexpr unsigned lines_at_once = Threads / 8;
  static_assert(Outer % lines_at_once == 0 && (!OuterMajor || Outer % depth == 0));

 public:
  /// The tiles start at row or column `origin` and at step `k_first`, in `plane`.
  __device__ GPUKIT_INLINE async_loader(const aligned_operand& from, unsigned plane,
                                        std::size_t origin, std::size_t k_first)
      : from_(from),
        present_(static_cast<unsigned>(smaller<std::size_t>(from.outer - origin, Outer))) {
    next_ = from.data + plane * from.plane_pitch + (OuterMajor ? k_first : origin) * from.pitch +
            (OuterMajor ? origin : k_first) * sizeof(T) + distance(threadIdx.x / 8) +
            threadIdx.x % 8 * 16;
  }

  /// Starts copying the next tile of the `plane`th plane on, of which `k_left` steps exist.
  __device__ GPUKIT_INLINE void copy(unsigned tile, unsigned plane, unsigned k_left) const {
    const unsigned line = threadIdx.x / 8;
    const unsigned byte = threadIdx.x % 8 * 16;
    const unsigned to = tile + (Swizzles ? swizzled(line, byte) : line * line_bytes + byte);
    const char* const first = next_ + plane * from_.plane_pitch;
    if (present_ == Outer && k_left >= depth) {
      GPUKIT_UNROLL for (unsigned i = 0; i < Outer; i += lines_at_once)
        backend::start_copy(to + i * line_bytes, first + distance(i));
      return;
    }
    GPUKIT_UNROLL for (unsigned i = 0; i < Outer; i += lines_at_once) {
      const unsigned bytes = bytes_inside(line + i, byte, smaller(k_left, depth + 0));
      backend::start_copy(to + i * line_bytes, bytes != 0 ? first + distance(i) : from_.data,
                          bytes);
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

  [[nodiscard]] __device__ GPUKIT_INLINE unsigned bytes_inside(unsigned line, unsigned byte,
                                                               unsigned k_left) const {
    const bool line_exists = OuterMajor ? line % depth < k_left : line < present_;
    const unsigned start = OuterMajor ? line / depth * line_bytes + byte : byte;
    const unsigned end = (OuterMajor ? present_ : k_left) * unsigned{sizeof(T)};
    return line_exists && start < end ? smaller(end - start, 16U) : 0;
  }

  const aligned_operand& from_;
  unsigned present_;
  const char* next_;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
