/// \file
/// How an operand lies in global and shared memory for the pipelined kernels.
///
/// A tile is one 128-byte line for each of its rows or columns. In a k-major tile, a line is one
/// row or column. An outer-major tile is the same with each square transposed, so that a line is
/// one k. The 16-byte pieces of a line are permuted by its number, so that reads down the tile meet
/// all banks.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

inline constexpr unsigned line_bytes = 128;

/// The steps of k in a tile of `T`.
template <class T>
inline constexpr unsigned tile_depth = line_bytes / sizeof(T);

/// Each bit of the result is an exclusive or of bits of the arguments.
GPUKIT_FN constexpr unsigned swizzled(unsigned line, unsigned byte) {
  return line * line_bytes + (byte ^ line % 8 * 16);
}

template <class T, bool OuterMajor>
GPUKIT_FN constexpr unsigned tile_offset(unsigned outer, unsigned k) {
  constexpr unsigned depth = tile_depth<T>;
  constexpr unsigned size = sizeof(T);
  return OuterMajor ? swizzled(outer / depth * depth + k, outer % depth * size)
                    : swizzled(outer, k * size);
}

/// An operand as a pipeline can copy it: its address and pitches, in bytes, are multiples of 16.
/// A repacked line is padded with zeros to such a multiple.
struct aligned_operand {
  const char* data;
  std::size_t outer, k;
  std::size_t pitch, plane_pitch;
  bool outer_major;

  [[nodiscard]] GPUKIT_FN std::size_t lines() const { return outer_major ? k : outer; }
  [[nodiscard]] GPUKIT_FN std::size_t length() const { return outer_major ? outer : k; }
};

/// Calls `work(a, b)` with the two directions as `std::bool_constant`s, of those that `Scheme`
/// takes.
template <class Scheme, class Work>
__device__ GPUKIT_INLINE void with_majors(bool a_outer, bool b_outer, Work work) {
  if constexpr (Scheme::takes_k_major && Scheme::takes_outer_major) {
    if (a_outer) {
      b_outer ? work(std::true_type{}, std::true_type{})
              : work(std::true_type{}, std::false_type{});
    } else {
      b_outer ? work(std::false_type{}, std::true_type{})
              : work(std::false_type{}, std::false_type{});
    }
  } else {
    const std::bool_constant<Scheme::takes_outer_major> only;
    work(only, only);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
