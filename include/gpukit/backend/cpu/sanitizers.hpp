/// \file
/// Declares what the emulator tells the sanitizer, or the observer, that the program is built with.
#pragma once

#include <gpukit/backend/cpu/api/linkage.hpp>
#include <gpukit/backend/cpu/observer.hpp>
#include <gpukit/core/config.hpp>

/// \cond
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

GPUKIT_INLINE void enter_emulator() {
  GPUKIT_OBSERVE(exchange_actor(gpukit_cpu::observer::actor::emulator));
}
GPUKIT_INLINE void leave_emulator() {}
#endif

#ifdef GPUKIT_OBSERVED
struct in_emulator : gpukit_cpu::observer::acting_as {
  GPUKIT_INLINE in_emulator() : acting_as(gpukit_cpu::observer::actor::emulator) {}
};
#else
struct in_emulator {
  GPUKIT_INLINE in_emulator() { enter_emulator(); }
  GPUKIT_INLINE ~in_emulator() { leave_emulator(); }
  in_emulator(const in_emulator&) = delete;
  in_emulator& operator=(const in_emulator&) = delete;
};
#endif

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
