/// \file
/// Finds out which sanitizer the program is built with, and declares what the emulator tells it.
#pragma once

#include <gpukit/core/config.hpp>

/// \cond
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define GPUKIT_ADDRESS_SANITIZER
#elif __has_feature(thread_sanitizer)
#define GPUKIT_THREAD_SANITIZER
#endif
#endif
#ifdef __SANITIZE_ADDRESS__
#define GPUKIT_ADDRESS_SANITIZER
#elif defined(__SANITIZE_THREAD__)
#define GPUKIT_THREAD_SANITIZER
#endif

#ifdef GPUKIT_NO_KERNEL_RACE_CHECK
#undef GPUKIT_THREAD_SANITIZER
#endif

#ifdef GPUKIT_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

#ifdef GPUKIT_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
extern "C" void __tsan_ignore_thread_begin();
extern "C" void __tsan_ignore_thread_end();
#endif
/// \endcond

namespace gpukit::inline GPUKIT_ABI::detail::backend {

#ifdef GPUKIT_THREAD_SANITIZER
inline constexpr bool checks_races = true;

/// All emulated threads share the emulator's own state, so ThreadSanitizer must not watch it.
GPUKIT_INLINE void enter_emulator() { __tsan_ignore_thread_begin(); }
GPUKIT_INLINE void leave_emulator() { __tsan_ignore_thread_end(); }
#else
inline constexpr bool checks_races = false;

GPUKIT_INLINE void enter_emulator() {}
GPUKIT_INLINE void leave_emulator() {}
#endif

struct in_emulator {
  GPUKIT_INLINE in_emulator() { enter_emulator(); }
  GPUKIT_INLINE ~in_emulator() { leave_emulator(); }
  in_emulator(const in_emulator&) = delete;
  in_emulator& operator=(const in_emulator&) = delete;
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
