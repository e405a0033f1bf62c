/// \file
/// How an operand lies in global and shared memory for the pipelined kernels.
///
/// A tile is one 128-byte line for each of its rows or columns. In a k-major tile, a line is one
/// row or column. An outer-major tile is the same with each square transposed, so that a line is
/// one k. The 16-byte pieces of a line are permuted by its number, so that reads down the tile have
/// no bank conflicts.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/planar_operand.hpp>
#include <gpukit/core/config.hpp>

#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

/// The steps of k in a tile of `T`.
template <class T>
inline constexpr unsigned tile_depth = line_bytes / sizeof(T);

/// The offset in a tile of `byte` of `line`. Each bit of the result is an exclusive or of bits of
/// the arguments.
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

/// Calls `work` with `outer_major` as a `std::bool_constant`, of those that `Taken` allows.
template <directions Taken, class Work>
__device__ GPUKIT_INLINE void with_major(bool outer_major, Work work) {
  if constexpr (Taken == directions::either) {
    outer_major ? work(std::true_type{}) : work(std::false_type{});
  } else {
    work(std::bool_constant<Taken == directions::across_k>{});
  }
}

/// Calls `work(a, b)` with the directions of both operands, of those that `Design` takes.
template <class Design, class Work>
__device__ GPUKIT_INLINE void with_majors(bool a_outer, bool b_outer, Work work) {
  with_major<Design::a_directions>(a_outer, [&](auto a) {
    with_major<Design::b_directions>(b_outer, [&](auto b) { work(a, b); });
  });
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
