/// \file
/// Where the compiler's instrumentation enters the observer. Most accesses are to a thread's own
/// memory, and go no further.
#pragma once

#include "observer.hpp"

#include <gpukit/backend/cpu/fiber_pool.hpp>

#include <cstddef>
#include <cstdint>

namespace gpukit_tools {

[[gnu::always_inline]] inline bool is_of_interest(const volatile void* data) {
  const auto address = reinterpret_cast<std::uintptr_t>(data);
  if (current_actor == actor::emulator) return false;
  if (arena.has(address)) return true;
  if (current_actor != actor::kernel) return adopted_span.has(address);
  const address_range own_stack{reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)),
                                gpukit::detail::backend::fiber_pool::stack_bytes};
  return !own_thread_locals.has(address) && !own_stack.has(address);
}

void pass_on(const volatile void* data, std::size_t bytes, access_kind kind, access_form form,
             const void* code);

/// `code` is the address that the instrumentation's call returns to.
[[gnu::always_inline]] inline void observe(const volatile void* data, std::size_t bytes,
                                           access_kind kind, access_form form, const void* code) {
  if (is_of_interest(data)) pass_on(data, bytes, kind, form, code);
}

/// `order` is one of the `__ATOMIC_` constants.
void observe_atomic(const volatile void* data, std::size_t bytes, access_kind kind, int order,
                    const void* code);

}  // namespace gpukit_tools
