/// \file
/// Switches between stacks. On x86-64 and AArch64 that saves only the registers that a call must
/// keep, which is twenty times faster than `swapcontext` with its system call for the signal mask.
#pragma once

#include <gpukit/core/config.hpp>

#include <cstddef>
#include <cstdint>

/// \cond
#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(GPUKIT_USE_UCONTEXT)

// Each translation unit emits a copy, and the linker keeps one. Where link-time optimisation joins
// the units, `.ifndef` does.
#define GPUKIT_ASSEMBLY(switch_body, start_body)                                              \
  asm(".ifndef gpukit_switch_stack\n"                                                         \
      ".pushsection .text.gpukit_switch_stack,\"axG\",%progbits,gpukit_switch_stack,comdat\n" \
      ".weak gpukit_switch_stack, gpukit_start_stack\n"                                       \
      ".hidden gpukit_switch_stack, gpukit_start_stack\n"                                     \
      ".type gpukit_switch_stack,%function\n"                                                 \
      ".type gpukit_start_stack,%function\n"                                                  \
      ".p2align 4\n"                                                                          \
      "gpukit_switch_stack:\n" switch_body "gpukit_start_stack:\n.cfi_startproc\n" start_body \
      ".cfi_endproc\n.popsection\n.endif\n")

#ifdef __x86_64__
// A jump, because the return predictor would guess the barrier that the last thread reached.
GPUKIT_ASSEMBLY(
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi)\n"
    "mov (%rsi), %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "pop %rax; notrack jmp *%rax\n",
    ".cfi_undefined rip\n"
    "mov %r15, %rdi; call *%r14; ud2\n");
#else
// The hint is "bti c", without which a linker's long-branch stub could not jump here.
GPUKIT_ASSEMBLY(
    "hint #34\n"
    "sub sp, sp, #160\n"
    "stp x19, x20, [sp]; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
    "stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]; stp d8, d9, [sp, #80]\n"
    "stp d10, d11, [sp, #96]; stp d12, d13, [sp, #112]; stp d14, d15, [sp, #128]\n"
    "stp x29, x30, [sp, #144]\n"
    "mov x2, sp; str x2, [x0]\n"
    "ldr x2, [x1]; mov sp, x2\n"
    "ldp x19, x20, [sp]; ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]\n"
    "ldp x25, x26, [sp, #48]; ldp x27, x28, [sp, #64]; ldp d8, d9, [sp, #80]\n"
    "ldp d10, d11, [sp, #96]; ldp d12, d13, [sp, #112]; ldp d14, d15, [sp, #128]\n"
    "ldp x29, x30, [sp, #144]\n"
    "add sp, sp, #160; ret\n",
    ".cfi_undefined x30\n"
    "mov x0, x19; blr x20; brk #0\n");
#endif
#undef GPUKIT_ASSEMBLY

namespace gpukit::inline GPUKIT_ABI::detail::backend {

struct context {
  void* stack_pointer = nullptr;
};

/// Saves the running code in `from` and resumes `to`.
[[gnu::visibility("hidden")]] void switch_context(context& from, context& to) noexcept
    asm("gpukit_switch_stack");
[[gnu::visibility("hidden")]] void start_context() noexcept asm("gpukit_start_stack");

/// Makes `fresh` run `entry(argument)` on a stack. That must never return.
inline void prepare_context(context& fresh, char* stack_memory, std::size_t bytes,
                            void (*entry)(void*), void* argument) noexcept {
#ifdef __x86_64__
  constexpr std::size_t saved_words = 7;
#else
  constexpr std::size_t saved_words = 20;
#endif
  // The frame that a switch restores: two registers first, the frame pointer and the address last.
  std::uintptr_t* const frame =
      reinterpret_cast<std::uintptr_t*>(stack_memory + bytes) - saved_words;
  frame[0] = reinterpret_cast<std::uintptr_t>(argument);
  frame[1] = reinterpret_cast<std::uintptr_t>(entry);
  frame[saved_words - 2] = 0;
  frame[saved_words - 1] = reinterpret_cast<std::uintptr_t>(&start_context);
  fresh.stack_pointer = frame;
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend

#else
#include <ucontext.h>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

struct context {
  ucontext_t state{};
  void (*entry)(void*) = nullptr;
  void* argument = nullptr;
};

/// `makecontext` passes only integers, so a starting context finds itself here.
GPUKIT_SHARED_STATE inline constinit thread_local context* entered_context = nullptr;

inline void switch_context(context& from, context& to) noexcept {
  entered_context = &to;
  swapcontext(&from.state, &to.state);
}

inline void start_context() noexcept { entered_context->entry(entered_context->argument); }

inline void prepare_context(context& fresh, char* stack_memory, std::size_t bytes,
                            void (*entry)(void*), void* argument) noexcept {
  fresh.entry = entry;
  fresh.argument = argument;
  getcontext(&fresh.state);
  fresh.state.uc_stack.ss_sp = stack_memory;
  fresh.state.uc_stack.ss_size = bytes;
  makecontext(&fresh.state, start_context, 0);
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
#endif
/// \endcond
