// Works out which allocation an access is for and where in the code it is, and passes it on.
//
// The instrumentation misses what the C library does, so the linker sends the program's calls of
// some of its functions here first.

#include "accesses.hpp"

#include <gpukit/backend/cpu/grid_job.hpp>
#include <gpukit/backend/cpu/running_block.hpp>

#ifdef __APPLE__
#include <dlfcn.h>
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>

namespace gpukit_tools {
namespace {

namespace backend = gpukit::detail::backend;

// Deeper calls are not recorded, or recursion would grow the call tree without bound.
constexpr unsigned deepest_call = 24;

// An access this close to a variable, or to what a kernel has from `malloc` or `new`, has run off
// it.
constexpr std::size_t variable_reach = memory_map::variable_gap / 4, heap_reach = 16;

worker::position& own_position() { return own_worker->threads[gpukit_cpu::thread_rank()]; }

access described(const entry& in, const volatile void* data, std::size_t bytes, access_kind kind,
                 access_form form, const void* code) {
  const auto address = reinterpret_cast<std::uintptr_t>(data);
  const frame_id callers = in.by == actor::kernel ? own_position().calls : 0;
  allocation* const memory = in->memory.find(address);
  return {address, bytes, kind, form, in.by, in->tree.child(callers, code), memory};
}

template <class T>
bool is_inside(const T* object, std::uintptr_t address) {
  return address - reinterpret_cast<std::uintptr_t>(object) < sizeof(T);
}

// Whether a kernel may have this address, which is in no allocation. If it has run off a variable
// or the device's heap, that becomes its allocation.
bool is_excused(const entry& in, access& made) {
  if (is_inside(backend::running_block, made.address) ||
      is_inside(backend::running_grid, made.address)) {
    return true;
  }
  for (const module& each : in->modules) {
    if (!is_in_any(each.loaded, made.address)) continue;
    // The guard of a function's `static` is read like this.
    if (made.kind == access_kind::atomic_read && made.bytes == 1) return true;
    if (is_in_any(each.read_only, made.address) || in->has_unknown_variables) return true;
    // One of the host's globals may lie right after a variable.
    const auto leads_here = [&](std::uintptr_t argument) {
      return made.address - argument < variable_reach;
    };
    if (std::ranges::none_of(in->host_arguments, leads_here))
      made.memory = in->memory.find(made.address, variable_reach);
    return false;
  }
  allocation* const near = in->memory.find(made.address, heap_reach);
  if (near != nullptr && near->where == space::heap) made.memory = near;
  return false;
}

[[gnu::noinline]] void pass_on_copy(void* to, const void* from, std::size_t bytes,
                                    const void* code) {
  const entry in;
  const access written = described(in, to, bytes, access_kind::write, access_form::range, code);
  const access read = described(in, from, bytes, access_kind::read, access_form::range, code);
  in->sink->copied(written, from != nullptr ? &read : nullptr);
}

// Reports a copy, or a fill if `from` is null.
void observe_copy(void* to, const void* from, std::size_t bytes, const void* code) {
  if (bytes == 0) return;
  if (current_actor == actor::stream) {
    if (is_of_interest(to) || is_of_interest(from)) pass_on_copy(to, from, bytes, code);
    return;
  }
  if (from != nullptr) observe(from, bytes, access_kind::read, access_form::range, code);
  observe(to, bytes, access_kind::write, access_form::range, code);
}

void* from_device_heap(void* data, std::size_t bytes) {
  if (current_actor == actor::kernel && data != nullptr)
    gpukit_cpu::observer::adopt(data, bytes, space::heap, "");
  return data;
}

// Checks a pointer passed to free() or delete. Returns it, or null if it must not be freed.
void* to_device_heap(void* data) {
  if (current_actor != actor::emulator && arena.has(reinterpret_cast<std::uintptr_t>(data))) {
    gpukit_cpu::observer::refuse_call(
        "free() and delete cannot free memory from CUDA's calls; use cudaFree() or cudaFreeHost()",
        data);
    const entry in;
    // That it is then never freed is not a second mistake.
    if (allocation* const memory = in->memory.find(reinterpret_cast<std::uintptr_t>(data)))
      memory->is_users = false;
    return nullptr;
  }
  if (current_actor != actor::emulator && adopted_span.has(reinterpret_cast<std::uintptr_t>(data)))
    gpukit_cpu::observer::disown(data);
  return data;
}

}  // namespace

void pass_on(const volatile void* data, std::size_t bytes, access_kind kind, access_form form,
             const void* code) {
  const entry in;
  access made = described(in, data, bytes, kind, form, code);
  if (made.memory == nullptr && (in.by != actor::kernel || is_excused(in, made))) return;
  if (bytes != 0) in->sink->accessed(made);
}

void observe_atomic(const volatile void* data, std::size_t bytes, access_kind kind, int order,
                    const void* code) {
  const bool is_in_kernel = current_actor == actor::kernel;
  if (is_in_kernel && writes(kind) && (order & 7) >= __ATOMIC_RELEASE)
    gpukit_cpu::observer::fence(false);
  if (is_of_interest(data)) {
    pass_on(data, bytes, kind, access_form::word, code);
  } else if (is_in_kernel && order != __ATOMIC_RELAXED) {
    const entry in;
    in->sink->signalled(described(in, data, bytes, kind, access_form::word, code));
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the compilers' and the linker's interfaces.
#define CALLER __builtin_return_address(0)
#ifdef __APPLE__
// There is no --wrap, but a hidden definition takes the program's own calls and no library's.
#define WRAP(Result, name, parameters)                                          \
  [[gnu::visibility("hidden")]] Result __wrap_##name parameters asm("_" #name); \
  Result __wrap_##name parameters
#define REAL(name)                                                                                \
  [] {                                                                                            \
    static const auto real = reinterpret_cast<decltype(&__wrap_##name)>(dlsym(RTLD_NEXT, #name)); \
    return real;                                                                                  \
  }()
#else
#define WRAP(Result, name, parameters) \
  Result __real_##name parameters;     \
  Result __wrap_##name parameters
#define REAL(name) __real_##name
#endif
#define WRAP_COPY(name)                                                \
  WRAP(void*, name, (void* to, const void* from, std::size_t bytes)) { \
    observe_copy(to, from, bytes, CALLER);                             \
    return REAL(name)(to, from, bytes);                                \
  }                                                                    \
  void* __tsan_##name(void* to, const void* from, std::size_t bytes) { \
    observe_copy(to, from, bytes, CALLER);                             \
    return REAL(name)(to, from, bytes);                                \
  }
#define WRAP_NEW(name) \
  WRAP(void*, name, (std::size_t bytes)) { return from_device_heap(REAL(name)(bytes), bytes); }
#define WRAP_DELETE(name) \
  WRAP(void, name, (void* data)) { REAL(name)(to_device_heap(data)); }
#define WRAP_SIZED_DELETE(name) \
  WRAP(void, name, (void* data, std::size_t bytes)) { REAL(name)(to_device_heap(data), bytes); }

extern "C" {
// clang-format off
WRAP_COPY(memcpy) WRAP_COPY(memmove)
WRAP_NEW(malloc) WRAP_NEW(_Znwm) WRAP_NEW(_Znam)
WRAP_DELETE(free) WRAP_DELETE(_ZdlPv) WRAP_DELETE(_ZdaPv)
WRAP_SIZED_DELETE(_ZdlPvm) WRAP_SIZED_DELETE(_ZdaPvm)

WRAP(void*, memset, (void* to, int value, std::size_t bytes)) {
  // clang-format on
  observe_copy(to, nullptr, bytes, CALLER);
  return REAL(memset)(to, value, bytes);
}

void* __tsan_memset(void* to, int value, std::size_t bytes) {
  observe_copy(to, nullptr, bytes, CALLER);
  return REAL(memset)(to, value, bytes);
}

WRAP(std::size_t, fread, (void* to, std::size_t size, std::size_t count, std::FILE* file)) {
  const std::size_t read = REAL(fread)(to, size, count, file);
  observe(to, size * read, access_kind::write, access_form::range, CALLER);
  return read;
}

WRAP(std::size_t, fwrite,
     (const void* from, std::size_t size, std::size_t count, std::FILE* file)) {
  observe(from, size * count, access_kind::read, access_form::range, CALLER);
  return REAL(fwrite)(from, size, count, file);
}

void __tsan_func_entry(const void* caller) {
  if (current_actor != actor::kernel) return;
  const entry in;
  worker::position& own = own_position();
  if (++own.depth <= deepest_call) own.calls = in->tree.child(own.calls, caller);
}

void __tsan_func_exit() {
  if (current_actor != actor::kernel) return;
  const entry in;
  worker::position& own = own_position();
  if (own.depth == 0) return;
  if (own.depth-- <= deepest_call) own.calls = in->tree[own.calls].caller;
}

void __sanitizer_cov_trace_pc() {
  if (current_actor != actor::kernel) return;
  const entry in;
  in->sink->reached_code(in->tree.child(own_position().calls, CALLER));
}

// UndefinedBehaviorSanitizer's test of alignment calls it.
void __ubsan_handle_type_mismatch_v1(const void* facts, const void* data) {
  struct layout {
    const char* file;
    std::uint32_t line, column;
    const void* type;
    unsigned char log_of_alignment;
  };
  if (current_actor != actor::kernel || !is_of_interest(data)) return;
  const entry in;
  const std::size_t alignment = std::size_t{1}
                                << static_cast<const layout*>(facts)->log_of_alignment;
  in->sink->misaligned(
      described(in, data, alignment, access_kind::read, access_form::word, CALLER));
}
}
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace gpukit_tools

void gpukit_cpu::observer::access_word(const void* address, std::size_t bytes, bool writes) {
  using namespace gpukit_tools;
  observe(address, bytes, writes ? access_kind::write : access_kind::read, access_form::word,
          CALLER);
}
