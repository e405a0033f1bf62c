// Warns where a kernel does arithmetic that C++ leaves undefined and a GPU does not, so that its
// result may differ here.
//
// The command compiles with UndefinedBehaviorSanitizer's tests for these. This takes the place of
// that sanitizer's library.

#include <gpukit/toolkit/detail/launch.hpp>

#include <cstdint>
#include <cstdio>

namespace {

// The layouts are those that GCC and Clang emit.
struct number_type {
  std::uint16_t kind;
  std::uint16_t width;  // Of an integer: twice the logarithm of its bits, plus 1 if it is signed.
};

struct operation {
  const char* file;
  std::uint32_t line, column;
  const number_type *first, *second;
};

void warn_once(operation& where, const char* what) {
  constexpr std::uint32_t reported = UINT32_MAX;
  if (__atomic_load_n(&where.column, __ATOMIC_RELAXED) == reported || !gpukit_cpu::is_on_device())
    return;
  if (__atomic_exchange_n(&where.column, reported, __ATOMIC_RELAXED) == reported) return;
  static_cast<void>(std::fprintf(
      stderr,
      "%s:%u: gpukit: warning: %s, which a GPU would saturate; the result here may differ\n",
      where.file, where.line, what));
}

}  // namespace

extern "C" {

void __ubsan_handle_shift_out_of_bounds(operation* where, void* /*value*/, void* /*count*/) {
  warn_once(*where, "this shift is by the width of its type or more");
}

// A GPU converts to a narrow integer by way of 32 bits, as a CPU does.
void __ubsan_handle_float_cast_overflow(operation* where, void* /*value*/) {
  if (where->second->width / 2 >= 5)
    warn_once(*where, "this conversion to an integer is out of range");
}

// GCC is given this test only because it then lets a function end without its `return`.
[[noreturn]] void __ubsan_handle_builtin_unreachable(operation* /*where*/) { __builtin_trap(); }
}
