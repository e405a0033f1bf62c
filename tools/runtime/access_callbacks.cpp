// The functions that ThreadSanitizer's instrumentation calls before each access, in the place of
// that sanitizer's library.
//
// They keep a warp's lanes in step wherever they touch `volatile` memory, and let a spin on it end.
// The command instruments any file that uses `volatile`, and every file of an observed program.

#include <gpukit/backend/cpu/grid_job.hpp>
#include <gpukit/backend/cpu/running_block.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

// NOLINTBEGIN(bugprone-macro-parentheses): these take names.
#ifdef GPUKIT_OBSERVED
#include "../observer/accesses.hpp"

#define OBSERVE(address, bytes, kind, form)                              \
  gpukit_tools::observe(address, bytes, gpukit_tools::access_kind::kind, \
                        gpukit_tools::access_form::form, __builtin_return_address(0))
#define OBSERVE_ATOMIC(kind)                                                               \
  gpukit_tools::observe_atomic(cell, sizeof *cell, gpukit_tools::access_kind::kind, order, \
                               __builtin_return_address(0))
#else
#define OBSERVE(address, bytes, kind, form) static_cast<void>(address), static_cast<void>(bytes)
#define OBSERVE_ATOMIC(kind) static_cast<void>(order)
#endif
// NOLINTEND(bugprone-macro-parentheses)

namespace {

namespace backend = gpukit::detail::backend;

// Diverged lanes reconverge if the one that is furthest behind always goes first:
// the one in the deepest call, and among those the one at the lowest address.
void wait_for_warp(backend::block_runner& block, const void* code, const void* frame) {
  GPUKIT_ACT_AS(emulator);
  constexpr unsigned code_bits = 44;
  const std::uint64_t height = backend::fiber_pool::stack_bytes - block.depth_of(frame);
  block.must_wait_for_warp = false;
  block.keep_in_step(height << code_bits |
                     reinterpret_cast<std::uintptr_t>(code) % (std::uint64_t{1} << code_bits));
}

[[gnu::noinline]] void before_volatile(const void* address, std::size_t bytes, bool writes,
                                       const void* code, const void* frame) {
  GPUKIT_ACT_AS(emulator);
  backend::block_runner* const block = backend::running_block;
  if (block == nullptr || block->depth_of(address) <= backend::fiber_pool::stack_bytes) return;
  if (gpukit_cpu::ends_turn()) {
    std::uint64_t value = 0;
    std::memcpy(&value, address, bytes < sizeof value ? bytes : sizeof value);
    if (block->is_stalled(gpukit_cpu::poll_hash(address, value)))
      backend::running_grid->wait_for_other_blocks();
  }
  wait_for_warp(*block, code, frame);
  block->must_wait_for_warp = writes;
}

// After a `volatile` write, a lane waits for its warp: its next access may read another's write.
[[gnu::always_inline]] inline void before_plain(const void* code, const void* frame) {
  backend::block_runner* const block = backend::running_block;
  if (block != nullptr && block->must_wait_for_warp) wait_for_warp(*block, code, frame);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-named-parameter): the compilers' interface.
#define HERE __builtin_return_address(0), __builtin_frame_address(0)

#define ACCESSES(alignment, bytes, form)                                \
  void __tsan_##alignment##read##bytes(const void* address) {           \
    before_plain(HERE);                                                 \
    OBSERVE(address, bytes, read, form);                                \
  }                                                                     \
  void __tsan_##alignment##write##bytes(const void* address) {          \
    before_plain(HERE);                                                 \
    OBSERVE(address, bytes, write, form);                               \
  }                                                                     \
  void __tsan_##alignment##volatile_read##bytes(const void* address) {  \
    before_volatile(address, bytes, false, HERE);                       \
    OBSERVE(address, bytes, volatile_read, form);                       \
  }                                                                     \
  void __tsan_##alignment##volatile_write##bytes(const void* address) { \
    before_volatile(address, bytes, true, HERE);                        \
    OBSERVE(address, bytes, volatile_write, form);                      \
  }

#define FETCH(bits, name)                                                                        \
  std::uint##bits##_t __tsan_atomic##bits##_fetch_##name(std::uint##bits##_t* cell,              \
                                                         std::uint##bits##_t value, int order) { \
    OBSERVE_ATOMIC(atomic_update);                                                               \
    return __atomic_fetch_##name(cell, value, __ATOMIC_SEQ_CST);                                 \
  }

#define EXCHANGE_IF(bits, strength)                                                        \
  bool __tsan_atomic##bits##_compare_exchange_##strength(                                  \
      std::uint##bits##_t* cell, std::uint##bits##_t* expected, std::uint##bits##_t value, \
      int order, int) {                                                                    \
    OBSERVE_ATOMIC(atomic_update);                                                         \
    return __atomic_compare_exchange_n(cell, expected, value, false, __ATOMIC_SEQ_CST,     \
                                       __ATOMIC_SEQ_CST);                                  \
  }

#define ATOMICS(bits)                                                                          \
  std::uint##bits##_t __tsan_atomic##bits##_load(const std::uint##bits##_t* cell, int order) { \
    OBSERVE_ATOMIC(atomic_read);                                                               \
    return __atomic_load_n(cell, __ATOMIC_SEQ_CST);                                            \
  }                                                                                            \
  void __tsan_atomic##bits##_store(std::uint##bits##_t* cell, std::uint##bits##_t value,       \
                                   int order) {                                                \
    OBSERVE_ATOMIC(atomic_write);                                                              \
    __atomic_store_n(cell, value, __ATOMIC_SEQ_CST);                                           \
  }                                                                                            \
  std::uint##bits##_t __tsan_atomic##bits##_exchange(std::uint##bits##_t* cell,                \
                                                     std::uint##bits##_t value, int order) {   \
    OBSERVE_ATOMIC(atomic_update);                                                             \
    return __atomic_exchange_n(cell, value, __ATOMIC_SEQ_CST);                                 \
  }                                                                                            \
  std::uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                              \
      std::uint##bits##_t* cell, std::uint##bits##_t expected, std::uint##bits##_t value,      \
      int order, int) {                                                                        \
    OBSERVE_ATOMIC(atomic_update);                                                             \
    return __sync_val_compare_and_swap(cell, expected, value);                                 \
  }                                                                                            \
  FETCH(bits, add)                                                                             \
  FETCH(bits, sub)                                                                             \
  FETCH(bits, and)                                                                             \
  FETCH(bits, or)                                                                              \
  FETCH(bits, xor) FETCH(bits, nand) EXCHANGE_IF(bits, strong) EXCHANGE_IF(bits, weak)

extern "C" {
// clang-format off
ACCESSES(, 1, aligned) ACCESSES(, 2, aligned) ACCESSES(, 4, aligned) ACCESSES(, 8, aligned)
ACCESSES(, 16, aligned) ACCESSES(unaligned_, 2, range) ACCESSES(unaligned_, 4, range)
ACCESSES(unaligned_, 8, range) ACCESSES(unaligned_, 16, range)
ATOMICS(8) ATOMICS(16) ATOMICS(32) ATOMICS(64)  // NOLINT(readability-non-const-parameter)

void __tsan_atomic_thread_fence(int) {
  // clang-format on
  GPUKIT_OBSERVE(fence(false));
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
void __tsan_atomic_signal_fence(int) {}
void __tsan_read_range(const void* address, std::size_t bytes) {
  before_plain(HERE);
  OBSERVE(address, bytes, read, range);
}
void __tsan_write_range(const void* address, std::size_t bytes) {
  before_plain(HERE);
  OBSERVE(address, bytes, write, range);
}
void __tsan_vptr_read(const void*) {}
void __tsan_vptr_update(const void*, const void*) {}
// Each instrumented file calls it before its globals are made. macOS orders constructors only
// within a file, so this is what starts the observer first there.
void __tsan_init() {
#ifdef GPUKIT_OBSERVED
  const gpukit_tools::entry first;
#endif
}
}
// NOLINTEND(bugprone-macro-parentheses, readability-named-parameter)
