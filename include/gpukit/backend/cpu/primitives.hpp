/// \file
/// Kernel-side primitives on the virtual device.
#pragma once

#include <gpukit/backend/cpu/api/atomics.hpp>
#include <gpukit/backend/cpu/grid_job.hpp>
#include <gpukit/backend/cpu/running_block.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/element.hpp>
#include <gpukit/core/error.hpp>

#ifndef GPUKIT_LINKED_RUNTIME
#include <gpukit/backend/cpu/services.hpp>
#endif

#include <sched.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

/// Whether the calling code runs on the device.
GPUKIT_INLINE bool inside_kernel() { return running_block != nullptr; }

/// A failed check: a fault in a kernel, and a refusal on the host.
[[noreturn]] inline void fail_here(std::string reason) {
  if (running_block != nullptr) running_block->fail(std::move(reason));
  refuse({}, {reason});
}

template <class T>
GPUKIT_INLINE T reciprocal_root(T x) {
  return 1 / std::sqrt(x);
}

/// Call these after a collective's first wait, by when a thread that skips it has returned.
inline void require_whole_block(const char* user) {
  if (!running_block->is_whole())
    fail_here(text({user, " needs every thread of the block, but some have returned"}));
}

inline void require_whole_warp(const char* user) {
  if (!running_block->met_whole_warp())
    fail_here(text({user, " needs every thread of the warp, but some have returned"}));
}

GPUKIT_INLINE unsigned char* dynamic_shared_base() { return running_block_memory; }

/// The running block's `T` for the declaration that owns `key`.
template <class T>
T& shared_variable(const char& key) {
#ifdef GPUKIT_OBSERVED
  return *static_cast<T*>(gpukit_cpu::observer::shared_memory(&key, sizeof(T), alignof(T), ""));
#else
  const in_emulator unwatched;
  return *static_cast<T*>(this_block().variables().find_or_add(&key, sizeof(T), alignof(T)));
#endif
}

/// Reads an unsigned cell of 1 to 8 bytes that other threads change atomically.
template <class Bits>
Bits atomic_load(const Bits* cell) {
  const Bits value = __atomic_load_n(cell, __ATOMIC_ACQUIRE);
  gpukit_cpu::poll(cell, value);
  return value;
}

using gpukit_cpu::compare_exchange;

/// Writes and reads a whole word that another block or the host is watching.
// NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes it
inline void publish(std::uint64_t* word, std::uint64_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

inline std::uint64_t observe(const std::uint64_t* word) { return backend::atomic_load(word); }

/// A step of a wait for another block. If that block has failed, this one gives up.
inline void pause() {
  if (running_grid->has_failed()) running_block->fail("an earlier block failed");
  sched_yield();
}

/// Copies one aligned word of memory that may hold any type. The cast lets UBSan catch the
/// misalignment that would fault on a GPU.
template <class Word>
GPUKIT_INLINE Word load_word(const void* from) {
  GPUKIT_OBSERVE(access_word(from, sizeof(Word), false));
  GPUKIT_ACT_AS(emulator);
  Word word;
  __builtin_memcpy(&word, static_cast<const Word*>(from)->parts, sizeof word);
  return word;
}

template <class Word>
GPUKIT_INLINE void store_word(void* to, const Word& word) {
  GPUKIT_OBSERVE(access_word(to, sizeof(Word), true));
  GPUKIT_ACT_AS(emulator);
  __builtin_memcpy(static_cast<Word*>(to)->parts, &word, sizeof word);
}

template <class Word>
GPUKIT_INLINE void store_global_word(void* to, const Word& word) {
  store_word(to, word);
}

/// Copies one aligned word from global to shared memory. On a GPU, finish_fetches() completes it.
template <class Word>
GPUKIT_INLINE void start_fetch(void* to, const void* from) {
  store_word(to, load_word<Word>(from));
}

GPUKIT_INLINE void finish_fetches() {}

/// The larger of two numbers, or NaN if `x` is. `y` is not NaN.
GPUKIT_INLINE float larger_or_nan(float x, float y) { return x <= y ? y : x; }

/// Here a kernel starts only when the one before it has ended.
GPUKIT_INLINE void allow_follow_up() {}
GPUKIT_INLINE void await_earlier_kernel() {}

GPUKIT_INLINE void prefetch_to_l2(const void* /*address*/) {}

/// `first`, moved by `count * step` bytes.
template <class T>
GPUKIT_INLINE T* stepped(T* first, int count, int step) {
  return bytes_past(first, std::ptrdiff_t{count} * step);
}

/// Only a GPU has an instruction for this, so it is never called.
inline constexpr bool has_nan_extremes = false;
template <bool Greater>
float nan_extreme(float a, float b);

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
