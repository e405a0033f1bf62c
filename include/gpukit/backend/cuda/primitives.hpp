/// \file
/// Kernel-side primitives on CUDA.
#pragma once

#include <gpukit/backend/cuda/host_only.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <string>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// Whether the calling code runs on the device.
GPUKIT_FN GPUKIT_INLINE bool inside_kernel() {
#ifdef __CUDA_ARCH__
  return true;
#else
  return false;
#endif
}

/// Throws argument_error for a GPUKIT_ASSERT or a bounds check that failed in host code.
[[noreturn]] inline void fail_here(const std::string& reason) { refuse({}, {reason}); }

#ifdef __CUDA_ARCH__
/// Ends the kernel as a failed `assert` would. Only the first thread to fail prints a message,
/// since thousands may fail.
template <class Text>
__device__ __noinline__ void fail_kernel(const Text* reason, const Text* file, unsigned line) {
  static unsigned reported = 0;
  constexpr unsigned room = 256;
  static Text kept[room];  // The driver reads it after the thread has gone.
  if (atomicExch(&reported, 1U) == 0) {
    for (unsigned i = 0; i + 1 < room && reason[i] != 0; ++i) kept[i] = reason[i];
    __threadfence_system();
    __assert_fail(kept, file, line, "gpukit");
  }
  asm volatile("exit;");
}
#endif

/// A template, since a plain `.cpp` file has no `rsqrt` to call.
template <class T>
__device__ GPUKIT_INLINE T reciprocal_root(T x) {
  return rsqrt(x);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_nan_extremes = true;
#else
inline constexpr bool has_nan_extremes = false;
#endif

/// The greater or the lesser of `a` and `b`; it needs has_nan_extremes. A NaN in either gives NaN,
/// and -0 is below +0.
template <bool Greater>
__device__ GPUKIT_INLINE float nan_extreme(float a, [[maybe_unused]] float b) {
#ifdef __CUDA_ARCH__
  if constexpr (Greater) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  } else {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  }
#endif
  return a;
}

/// Starts to copy one aligned word from global to shared memory. It has arrived once this thread
/// has called finish_fetches().
template <class Word>
__device__ GPUKIT_INLINE void start_fetch(void* to, const void* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto place = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if constexpr (sizeof(Word) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(from) : "memory");
  } else if constexpr (sizeof(Word) >= 4) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(place), "l"(from),
                 "n"(sizeof(Word))
                 : "memory");
  } else {
    *static_cast<Word*>(to) = *static_cast<const Word*>(from);
  }
#else
  *static_cast<Word*>(to) = *static_cast<const Word*>(from);
#endif
}

__device__ GPUKIT_INLINE void finish_fetches() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Asks for the 128 bytes around `address` to be brought to the L2 cache, and does not wait.
__device__ GPUKIT_INLINE void prefetch_to_l2([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
#endif
}

/// These check, on the CPU back end only, that every thread joined a collective. A GPU cannot tell.
__device__ GPUKIT_INLINE void require_whole_block(const char* /*user*/) {}
__device__ GPUKIT_INLINE void require_whole_warp(const char* /*user*/) {}

__device__ GPUKIT_INLINE unsigned char* dynamic_shared_base() {
  extern __shared__ __align__(16) unsigned char gpukit_dynamic_shared[];
  return gpukit_dynamic_shared;
}

/// `first`, moved by `count * step` bytes, in one instruction. In a loop the compiler takes six.
template <class T>
__device__ GPUKIT_INLINE T* stepped(T* first, int count, int step) {
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(first) : "r"(count), "r"(step));
  return first;
}

/// The aligned word that holds an atomic cell of one or two bytes, and the cell's place in it.
struct enclosing_word {
  unsigned* word;
  unsigned shift;
};

__device__ GPUKIT_INLINE enclosing_word enclose(void* cell) {
  const auto offset = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(cell) % 4);
  return {reinterpret_cast<unsigned*>(static_cast<char*>(cell) - offset), offset * 8};
}

/// Reads an unsigned cell of 1 to 8 bytes that other threads change atomically.
template <class Bits>
__device__ GPUKIT_INLINE Bits atomic_load(Bits* cell) {
  if constexpr (sizeof(Bits) < 4) {
    const enclosing_word around = enclose(cell);
    return static_cast<Bits>(atomic_load(around.word) >> around.shift);
  } else {
    // A race checker accepts only an atomic beside other atomics in shared memory.
    return __isShared(cell) != 0 ? atomicOr(cell, Bits{0}) : *static_cast<volatile Bits*>(cell);
  }
}

/// `atomicCAS` for an unsigned cell of 1 to 8 bytes.
template <class Bits>
__device__ GPUKIT_INLINE Bits compare_exchange(Bits* cell, Bits expected, Bits desired) {
  if constexpr (sizeof(Bits) < 4) {
    const enclosing_word around = enclose(cell);
    const unsigned change = static_cast<unsigned>(expected ^ desired) << around.shift;
    unsigned seen = atomic_load(around.word);
    while (static_cast<Bits>(seen >> around.shift) == expected) {
      const unsigned before = atomicCAS(around.word, seen, seen ^ change);
      if (before == seen) break;
      seen = before;
    }
    return static_cast<Bits>(seen >> around.shift);
  } else {
    return atomicCAS(cell, expected, desired);
  }
}

/// Writes a whole word that another block or the host is polling.
__device__ GPUKIT_INLINE void publish(std::uint64_t* word, std::uint64_t value) {
  *static_cast<volatile std::uint64_t*>(word) = value;
}

/// Reads a word that another block writes with publish().
__device__ GPUKIT_INLINE std::uint64_t observe(const std::uint64_t* word) {
  return *static_cast<const volatile std::uint64_t*>(word);
}

/// Sleeps briefly, in a loop that waits for another block.
__device__ GPUKIT_INLINE void pause() { __nanosleep(100); }

/// Copies one aligned word of memory that may hold any type.
template <class Word>
__device__ GPUKIT_INLINE Word load_word(const void* from) {
  return *static_cast<const Word*>(from);
}

/// The larger of two numbers, or NaN if `x` is. `y` is not NaN.
__device__ GPUKIT_INLINE float larger_or_nan(float x, float y) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
#else
  return x <= y ? y : x;
#endif
}

/// Lets the next kernel start, if it is a follow-up, once every block of this one has called it.
__device__ GPUKIT_INLINE void allow_follow_up() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// In a follow-up, waits until the kernel before it has ended and its writes can be seen.
__device__ GPUKIT_INLINE void await_earlier_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

template <class Word>
__device__ GPUKIT_INLINE void store_word(void* to, const Word& word) {
  *static_cast<Word*>(to) = word;
}

/// store_word() to global memory, in one instruction. Left to itself, nvcc splits a wide store
/// into its elements if another branch stores single ones.
template <class Word>
__device__ GPUKIT_INLINE void store_global_word(void* to, const Word& word) {
  if constexpr (sizeof(Word) == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(word.parts[0]),
                 "r"(word.parts[1]), "r"(word.parts[2]), "r"(word.parts[3])
                 : "memory");
  } else {
    store_word(to, word);
  }
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
