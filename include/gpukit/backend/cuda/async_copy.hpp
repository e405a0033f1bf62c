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

/// The reverse of shared_address().
template <class T>
__device__ GPUKIT_INLINE T* shared_pointer(unsigned address) {
  return static_cast<T*>(__cvta_shared_to_generic(address));
}

// NOLINTBEGIN(bugprone-branch-clone): it cannot read assembly

/// Copies a word of 4, 8 or 16 aligned bytes if it `exists`, and otherwise writes zeros. Only a
/// 16-byte copy can bypass the L1 cache.
template <unsigned Bytes>
__device__ GPUKIT_INLINE void start_copy(unsigned to, const void* from, bool exists) {
  if constexpr (Bytes == 16) {
    asm volatile(
        "{ .reg .pred absent; setp.eq.b32 absent, %2, 0;"
        " cp.async.cg.shared.global.L2::128B [%0], [%1], 16, absent; }" ::"r"(to),
        "l"(from), "r"(int{exists}));
  } else {
    asm volatile(
        "{ .reg .pred absent; setp.eq.b32 absent, %2, 0;"
        " cp.async.ca.shared.global.L2::128B [%0], [%1], %3, absent; }" ::"r"(to),
        "l"(from), "r"(int{exists}), "n"(Bytes));
  }
}

// NOLINTEND(bugprone-branch-clone)

/// Copies the first `present` of 16 aligned bytes, and writes zeros for the rest.
__device__ GPUKIT_INLINE void start_partial_copy(unsigned to, const void* from, unsigned present) {
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
               "r"(present));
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
