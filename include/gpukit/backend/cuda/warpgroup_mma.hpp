/// \file
/// The tensor-core instructions of a warpgroup, four warps that read both operands from shared
/// memory while they go on: sm_90a only.
#pragma once

#include <gpukit/backend/cuda/warp_mma.hpp>
#include <gpukit/core/config.hpp>

#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail::backend {

// NOLINTBEGIN(bugprone-branch-clone): it cannot read assembly

/// Whether the code being compiled may use this file.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
inline constexpr bool has_warpgroup_mma = true;
#else
inline constexpr bool has_warpgroup_mma = false;
#endif

/// Every thread of a warpgroup calls it, to give back its registers but `Count`.
template <unsigned Count>
__device__ GPUKIT_INLINE void release_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

/// Every thread of a warpgroup calls it, and waits until others have given back enough registers
/// for it to have `Count`.
template <unsigned Count>
__device__ GPUKIT_INLINE void claim_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

/// Describes an operand of 128-byte swizzled lines at `address`. Groups of 8 lines lie 1 KiB apart.
/// If the lines run across k, each further 64 rows or columns lie 8 KiB on.
__device__ GPUKIT_INLINE std::uint64_t describe_operand(unsigned address) {
  constexpr std::uint64_t swizzle_128 = std::uint64_t{1} << 62;
  return swizzle_128 | std::uint64_t{1024 / 16} << 32 | std::uint64_t{8192 / 16} << 16 |
         (address & 0x3ffffU) / 16;
}

/// The description of `operand`, moved `bytes` further on.
__device__ GPUKIT_INLINE std::uint64_t advance_operand(std::uint64_t operand, unsigned bytes) {
  return operand + bytes / 16;
}

/// Keeps the compiler from moving a use of `sums` across this point. With a range-based loop here,
/// nvcc moves them to local memory.
template <class Sum, unsigned Count>
__device__ GPUKIT_INLINE void pin_registers(Sum (&sums)[Count]) {
  GPUKIT_UNROLL for (unsigned i = 0; i < Count; ++i) {
    if constexpr (std::is_same_v<Sum, float>) {
      asm volatile("" : "+f"(sums[i])::"memory");
    } else {
      asm volatile("" : "+r"(sums[i])::"memory");
    }
  }
}

template <class Sum, unsigned Count>
__device__ GPUKIT_INLINE void begin_multiplies(Sum (&sums)[Count]) {
  pin_registers(sums);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ GPUKIT_INLINE void end_multiplies() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits for all groups of multiplies but the `Pending` newest.
template <unsigned Pending, class Sum, unsigned Count>
__device__ GPUKIT_INLINE void wait_for_multiplies(Sum (&sums)[Count]) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
  pin_registers(sums);
}

/// \cond
// An instruction names each register, so the lists of 32, 64 and 128 sums are spelled out.
// clang-format off
#define GPUKIT_NAMES_32 \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
  "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define GPUKIT_NAMES_64 GPUKIT_NAMES_32 ", " \
  "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
  "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define GPUKIT_NAMES_128 GPUKIT_NAMES_64 ", " \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
  "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, " \
  "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
  "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define GPUKIT_SUMS_4(kind, i) kind(sums[i]), kind(sums[(i) + 1]), kind(sums[(i) + 2]), kind(sums[(i) + 3])
#define GPUKIT_SUMS_16(kind, i) \
  GPUKIT_SUMS_4(kind, i), GPUKIT_SUMS_4(kind, (i) + 4), GPUKIT_SUMS_4(kind, (i) + 8), GPUKIT_SUMS_4(kind, (i) + 12)
#define GPUKIT_SUMS_32(kind, i) GPUKIT_SUMS_16(kind, i), GPUKIT_SUMS_16(kind, (i) + 16)
#define GPUKIT_SUMS_64(kind, i) GPUKIT_SUMS_32(kind, i), GPUKIT_SUMS_32(kind, (i) + 32)
#define GPUKIT_SUMS_128(kind, i) GPUKIT_SUMS_64(kind, i), GPUKIT_SUMS_64(kind, (i) + 64)

#define GPUKIT_WGMMA(count, shape, types, kind, operands, keep, rest)                              \
  asm volatile("{ .reg .pred keep; setp.ne.b32 keep, " keep ", 0; wgmma.mma_async.sync.aligned."   \
               shape types " {" GPUKIT_NAMES_##count "}, " operands ", keep" rest "; }"            \
               : GPUKIT_SUMS_##count(kind, 0)                                                      \
               : "l"(a), "l"(b), "r"(int{accumulate}), "n"(int{TransposeA}), "n"(int{TransposeB}))

#define GPUKIT_WGMMA_FROM_REGISTERS(count, shape, operands)                                        \
  asm volatile("wgmma.mma_async.sync.aligned." shape "k8.f32.tf32.tf32 {" GPUKIT_NAMES_##count     \
               "}, " operands ", 1, 1, 1;"                                                         \
               : GPUKIT_SUMS_##count("+f", 0)                                                      \
               : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "l"(b))

#define GPUKIT_WGMMA_IN_FORMAT(count, shape, operands, keep, transposes)                           \
  if constexpr (Format == mma_format::f16) {                                                       \
    GPUKIT_WGMMA(count, shape, "k16.f32.f16.f16", "+f", operands, keep, ", 1, 1, " transposes);    \
  } else if constexpr (Format == mma_format::bf16) {                                               \
    GPUKIT_WGMMA(count, shape, "k16.f32.bf16.bf16", "+f", operands, keep, ", 1, 1, " transposes);  \
  } else if constexpr (Format == mma_format::tf32) {                                               \
    GPUKIT_WGMMA(count, shape, "k8.f32.tf32.tf32", "+f", operands, keep, ", 1, 1");                \
  } else {                                                                                         \
    GPUKIT_WGMMA(count, shape, "k32.s32.s8.s8", "+r", operands, keep, "");                         \
  }
// clang-format on
/// \endcond

/// Starts multiplying 64 rows of A by `2 * Count` columns of B, over 32 bytes of k. Each warp has
/// 16 rows of sums, each 8 columns of them laid out as for warp_multiply(). Integers wrap.
template <mma_format Format, bool TransposeA, bool TransposeB, class Sum, unsigned Count>
__device__ GPUKIT_INLINE void warpgroup_multiply(Sum (&sums)[Count], std::uint64_t a,
                                                 std::uint64_t b, bool accumulate) {
  static_assert(Format != mma_format::f64, "a warpgroup cannot multiply doubles");
  static_assert(
      Format == mma_format::f16 || Format == mma_format::bf16 || !(TransposeA || TransposeB),
      "only 16-bit operands may have lines that run across k");
  if constexpr (Count == 32) {
    GPUKIT_WGMMA_IN_FORMAT(32, "m64n64", "%32, %33", "%34", "%35, %36")
  } else if constexpr (Count == 64) {
    GPUKIT_WGMMA_IN_FORMAT(64, "m64n128", "%64, %65", "%66", "%67, %68")
  } else {
    static_assert(Count == 128, "a tile has 64, 128 or 256 columns");
    GPUKIT_WGMMA_IN_FORMAT(128, "m64n256", "%128, %129", "%130", "%131, %132")
  }
}

/// As warpgroup_multiply(), for `tf32` and with each warp's 16 rows of A in registers. Those must
/// not change until the multiply has ended.
template <unsigned Count>
__device__ GPUKIT_INLINE void warpgroup_multiply_tf32(float (&sums)[Count], const fragment& a,
                                                      std::uint64_t b) {
  if constexpr (Count == 32) {
    GPUKIT_WGMMA_FROM_REGISTERS(32, "m64n64", "{%32, %33, %34, %35}, %36");
  } else {
    static_assert(Count == 128, "a tile has 64 or 256 columns");
    GPUKIT_WGMMA_FROM_REGISTERS(128, "m64n256", "{%128, %129, %130, %131}, %132");
  }
}

#undef GPUKIT_NAMES_32
#undef GPUKIT_NAMES_64
#undef GPUKIT_NAMES_128
#undef GPUKIT_SUMS_4
#undef GPUKIT_SUMS_16
#undef GPUKIT_SUMS_32
#undef GPUKIT_SUMS_64
#undef GPUKIT_SUMS_128
#undef GPUKIT_WGMMA
#undef GPUKIT_WGMMA_FROM_REGISTERS
#undef GPUKIT_WGMMA_IN_FORMAT

// NOLINTEND(bugprone-branch-clone)

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
#endif
