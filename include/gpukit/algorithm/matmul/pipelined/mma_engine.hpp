/// \file
/// A warp's share of a tile, multiplied by `mma.sync`.
///
/// An engine holds `Rows` x `Cols` sums, and two sets of operands: one is read from shared memory
/// while the other is multiplied. A stage takes it `rounds` rounds of `steps` steps.
#pragma once

#include <gpukit/algorithm/matmul/pipelined/patch_store.hpp>
#include <gpukit/algorithm/matmul/pipelined/schemes.hpp>
#include <gpukit/algorithm/matmul/pipelined/tile_layout.hpp>
#include <gpukit/backend/special_hardware.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/kernel/collective.hpp>
#include <gpukit/kernel/pack.hpp>

#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail {

template <class Scheme>
using fragment_for = std::conditional_t<Scheme::format == backend::mma_format::f64,
                                        backend::double_fragment, backend::fragment>;

/// Reads a warp's fragments from one operand's tiles.
template <class Scheme, bool OuterMajor>
class fragment_reader {
  using stored = typename Scheme::stored;
  static constexpr unsigned step_depth = tile_depth<stored> / 4;
  static constexpr bool doubles = sizeof(stored) == 8;
  /// The instruction that loads a fragment can transpose only 16-bit elements.
  static constexpr bool by_words = OuterMajor && sizeof(stored) == 4;

 public:
  /// The warp's rows or columns start at `first`.
  __device__ GPUKIT_INLINE explicit fragment_reader(unsigned first) {
    const unsigned lane = threadIdx.x % warp_lanes;
    if constexpr (doubles) {
      // Any order of k will do. In this one, a half-warp has no bank conflict in either direction.
      own_ = offset(first + lane / 4, lane % 2 * 0b0011 + lane / 2 % 2 * 0b1100);
    } else if constexpr (by_words) {
      own_ = offset(first + lane / 4, lane % 4);
    } else {
      own_ = offset(first + lane / 8 % 2 * 8 + (OuterMajor ? 0 : lane % 8),
                    lane / 16 * (step_depth / 2) + (OuterMajor ? lane % 8 : 0));
    }
  }

  /// The 16 rows or columns from `outer` on, for `step`.
  __device__ GPUKIT_INLINE fragment_for<Scheme> read(const char* tile, unsigned outer,
                                                     unsigned step) const {
    if constexpr (doubles) {
      return {{*reinterpret_cast<const double*>(place(tile, outer, 2 * step)),
               *reinterpret_cast<const double*>(place(tile, outer + 8, 2 * step))}};
    } else {
      backend::fragment f;
      if constexpr (by_words) {
        GPUKIT_UNROLL for (unsigned i = 0; i < 4; ++i) {
          f.words[i] = *reinterpret_cast<const std::uint32_t*>(
              place(tile, outer + i % 2 * 8, step * step_depth + i / 2 * 4));
        }
      } else {
        f = backend::load_fragment<OuterMajor>(
            backend::shared_address(place(tile, outer, step * step_depth)));
      }
      return f;
    }
  }

 private:
  __device__ GPUKIT_INLINE static unsigned offset(unsigned outer, unsigned k) {
    return tile_offset<stored, OuterMajor>(outer, k);
  }

  /// Offsets combine by exclusive or. Their high bits never overlap, so those are added instead,
  /// which the load's address does for free.
  __device__ GPUKIT_INLINE const char* place(const char* tile, unsigned outer, unsigned k) const {
    constexpr unsigned low = OuterMajor ? 2047 : 127;
    return tile + (own_ ^ (offset(outer, k) & low)) + (offset(outer, k) & ~low);
  }

  unsigned own_;
};

/// A fragment_reader for a direction that is known only when the kernel runs.
template <class Scheme>
class either_fragment_reader {
 public:
  __device__ GPUKIT_INLINE either_fragment_reader(unsigned first, bool outer_major)
      : along_k_(first), across_k_(first), outer_major_(outer_major) {}

  __device__ GPUKIT_INLINE fragment_for<Scheme> read(const char* tile, unsigned outer,
                                                     unsigned step) const {
    return outer_major_ ? across_k_.read(tile, outer, step) : along_k_.read(tile, outer, step);
  }

 private:
  fragment_reader<Scheme, false> along_k_;
  fragment_reader<Scheme, true> across_k_;
  bool outer_major_;
};

template <class Scheme, unsigned Rows, unsigned Cols>
class mma_engine {
  using sum = typename Scheme::sum;
  using fragment = fragment_for<Scheme>;

 public:
  static constexpr unsigned rows = Rows;
  static constexpr unsigned cols = Cols;
  static constexpr unsigned rounds = 1;
  static constexpr unsigned steps = 4;
  static constexpr bool swizzles_a = true;
  static constexpr bool swizzles_b = true;

  template <bool OuterMajor>
  using a_reader = fragment_reader<Scheme, OuterMajor>;
  template <bool OuterMajor>
  using b_reader = fragment_reader<Scheme, OuterMajor>;

  /// Each plane of the stage lies `PlaneBytes` after the last.
  template <unsigned PlaneBytes, class A, class B>
  __device__ GPUKIT_INLINE void read(const A& a, const char* a_tile, const B& b, const char* b_tile,
                                     unsigned step) {
    GPUKIT_UNROLL for (unsigned p = 0; p < Scheme::stage_planes; ++p) {
      GPUKIT_UNROLL for (unsigned i = 0; i < Rows / 16; ++i)
        a_[step % 2][i][p] = rounded(a.read(a_tile + p * PlaneBytes, 16 * i, step));
      GPUKIT_UNROLL for (unsigned j = 0; j < Cols / 16; ++j)
        b_[step % 2][j][p] = rounded(b.read(b_tile + p * PlaneBytes, 16 * j, step));
    }
  }

  __device__ GPUKIT_INLINE void multiply(unsigned step) {
    GPUKIT_UNROLL for (unsigned i = 0; i < Rows / 16; ++i) {
      GPUKIT_UNROLL for (unsigned rightward = 0; rightward < Cols / 8; ++rightward) {
        const unsigned j = i % 2 == 0 ? rightward : Cols / 8 - 1 - rightward;
        add_products(sums_ + (i * Cols / 8 + j) * 4, a_[step % 2][i], b_[step % 2][j / 2], j % 2);
      }
    }
  }

  __device__ GPUKIT_INLINE void shift_sums() {
    GPUKIT_UNROLL for (unsigned i = 0; i < Rows * Cols / warp_lanes; ++i)
      sums_[i] *= 256;
  }

  __device__ GPUKIT_INLINE void put(sum* patch, unsigned which) const {
    put_fragments(patch, sums_ + 16 * which);
  }

 private:
  __device__ GPUKIT_INLINE static fragment rounded(fragment values) {
    if constexpr (Scheme::format == backend::mma_format::tf32) {
      GPUKIT_UNROLL for (unsigned i = 0; i < 4; ++i)
        backend::round_to_tf32(values.words[i]);
    }
    return values;
  }

  __device__ GPUKIT_INLINE static void add_products(sum* sums, const fragment* a, const fragment* b,
                                                    unsigned half) {
    if constexpr (Scheme::stage_products == 1) {
      backend::warp_multiply<Scheme::format>(sums, *a, *b, half);
    } else {
      sum stretch[4] = {};
      GPUKIT_UNROLL for (unsigned p = 0; p < Scheme::stage_products; ++p) {
        const plane_pair planes = Scheme::stage_product(p);
        backend::warp_multiply<Scheme::format>(stretch, a[planes.a], b[planes.b], half);
      }
      GPUKIT_UNROLL for (unsigned i = 0; i < 4; ++i)
        sums[i] += stretch[i];
    }
  }

  sum sums_[Rows * Cols / warp_lanes] = {};
  fragment a_[2][Rows / 16][Scheme::stage_planes];
  fragment b_[2][Cols / 16][Scheme::stage_planes];
};

}  // namespace gpukit::inline GPUKIT_ABI::detail
#endif
