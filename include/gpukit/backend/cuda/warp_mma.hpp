/// \file
/// The tensor-core instructions of one warp: sm_80 and newer.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstdint>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail::backend {

// NOLINTBEGIN(bugprone-branch-clone, readability-non-const-parameter): it cannot read assembly

/// The types that tensor cores multiply.
enum class mma_format : std::uint8_t { f16, bf16, tf32, s8, f64 };

/// A warp's 16 rows of A, or columns of B, by 32 bytes of k. Lane 4g + t has word t of line g, of
/// line g + 8, and then the same of the second 16 bytes.
struct fragment {
  std::uint32_t words[4];
};

/// Lanes 8i to 8i + 7 give the addresses of the 16-byte lines of the `i`th word's 8 x 8 matrix.
template <bool Transpose>
__device__ GPUKIT_INLINE fragment load_fragment(unsigned line) {
  fragment f;
  if constexpr (Transpose) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])
                 : "r"(line)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])
                 : "r"(line)
                 : "memory");
  }
  return f;
}

/// Rounds a `float` to `tf32`. Without this, tensor cores would truncate it.
__device__ GPUKIT_INLINE void round_to_tf32(std::uint32_t& bits) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  // Hopper has an instruction for this rounding, and takes three for the other.
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
#else
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
#endif
}

/// \cond
#define GPUKIT_MMA(shape_and_types, kind)                                                       \
  asm("mma.sync.aligned." shape_and_types                                                       \
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                        \
      : kind(sums[0]), kind(sums[1]), kind(sums[2]), kind(sums[3])                              \
      : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b.words[half]), \
        "r"(b.words[half + 2]))
/// \endcond

/// Adds `a` times the first or second 8 columns of `b` to 16 x 8 sums. Lane 4g + t has columns 2t
/// and 2t + 1 of row g, and then of row g + 8. Integers wrap.
template <mma_format Format, class Sum>
__device__ GPUKIT_INLINE void warp_multiply(Sum* sums, const fragment& a, const fragment& b,
                                            unsigned half) {
  if constexpr (Format == mma_format::f16) {
    GPUKIT_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
  } else if constexpr (Format == mma_format::bf16) {
    GPUKIT_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
  } else if constexpr (Format == mma_format::tf32) {
    GPUKIT_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
  } else {
    static_assert(Format == mma_format::s8);
    GPUKIT_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
  }
}

#undef GPUKIT_MMA

/// A fragment of `double`s, over 4 steps of k: a lane has one k of both its lines. Held as 32-bit
/// words, it would cost four register moves for each multiply.
struct double_fragment {
  double values[2];
};

template <mma_format Format>
__device__ GPUKIT_INLINE void warp_multiply(double* sums, const double_fragment& a,
                                            const double_fragment& b, unsigned half) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  // Hopper runs the older shape at half the rate.
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a.values[0]), "d"(a.values[1]), "d"(b.values[half]));
#else
  GPUKIT_UNROLL for (unsigned i = 0; i < 2; ++i) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[2 * i]), "+d"(sums[2 * i + 1])
        : "d"(a.values[i]), "d"(b.values[half]));
  }
#endif
}

// NOLINTEND(bugprone-branch-clone, readability-non-const-parameter)

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
#endif
