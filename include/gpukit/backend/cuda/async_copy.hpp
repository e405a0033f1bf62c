/// \file
/// Copies from global to shared memory that a thread starts, and waits for later: sm_80 and newer.
#pragma once

#include <gpukit/core/config.hpp>

#ifdef __CUDACC__
namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// Whether the code being compiled may use this file and `mma.sync`.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_async_copy = true;
#else
inline constexpr bool has_async_copy = false;
#endif

/// The form in which these instructions name shared memory.
__device__ GPUKIT_INLINE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Copies 16 aligned bytes if they exist, and otherwise writes zeros.
__device__ GPUKIT_INLINE void start_copy(unsigned to, const void* from, bool exist) {
  asm volatile(
      "{ .reg .pred absent; setp.eq.b32 absent, %2, 0;"
      " cp.async.cg.shared.global.L2::128B [%0], [%1], 16, absent; }" ::"r"(to),
      "l"(from), "r"(int{exist}));
}

/// Makes one group of the copies that this thread has started since the last.
__device__ GPUKIT_INLINE void end_copy_group() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

/// Waits for all of this thread's groups but the `Pending` newest.
template <unsigned Pending>
__device__ GPUKIT_INLINE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
#endif
