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
#ifdef __APPLE__
#define GPUKIT_SECTION "__TEXT,__text,regular,pure_instructions"
#define GPUKIT_LABEL(name) \
  ".globl " name "\n.weak_definition " name "\n.private_extern " name "\n" name ":\n"
#else
#define GPUKIT_SECTION ".text.gpukit_switch_stack,\"axG\",%progbits,gpukit_switch_stack,comdat"
#define GPUKIT_LABEL(name) ".weak " name "\n.hidden " name "\n.type " name ",%function\n" name ":\n"
#endif
// clang-format off
#define GPUKIT_ASSEMBLY(switch_body, start_body)                                      \
  asm(".ifndef gpukit_switch_stack\n.pushsection " GPUKIT_SECTION "\n.p2align 4\n"    \
      GPUKIT_LABEL("gpukit_switch_stack") switch_body                                 \
      GPUKIT_LABEL("gpukit_start_stack") ".cfi_startproc\n" start_body ".cfi_endproc\n" \
      ".popsection\n.endif\n")
// clang-format on

#ifdef __x86_64__
// It ends in a jump: the processor would predict a `ret` from the stack that was just left.
GPUKIT_ASSEMBLY(
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi)\n"
    "mov (%rsi), %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "pop %rax; notrack jmp *%rax\n",
    ".cfi_undefined rip\n"
    "mov %r15, %rdi; call *%r14; ud2\n");
#else
// The hint is "bti c", without which a linker's long-branch stub could not jump here. To Apple's
// assembler, a semicolon would start a comment.
GPUKIT_ASSEMBLY(
    "hint #34\n"
    "sub sp, sp, #160\n"
    "stp x19, x20, [sp]\n stp x21, x22, [sp, #16]\n stp x23, x24, [sp, #32]\n"
    "stp x25, x26, [sp, #48]\n stp x27, x28, [sp, #64]\n stp d8, d9, [sp, #80]\n"
    "stp d10, d11, [sp, #96]\n stp d12, d13, [sp, #112]\n stp d14, d15, [sp, #128]\n"
    "stp x29, x30, [sp, #144]\n"
    "mov x2, sp\n str x2, [x0]\n"
    "ldr x2, [x1]\n mov sp, x2\n"
    "ldp x19, x20, [sp]\n ldp x21, x22, [sp, #16]\n ldp x23, x24, [sp, #32]\n"
    "ldp x25, x26, [sp, #48]\n ldp x27, x28, [sp, #64]\n ldp d8, d9, [sp, #80]\n"
    "ldp d10, d11, [sp, #96]\n ldp d12, d13, [sp, #112]\n ldp d14, d15, [sp, #128]\n"
    "ldp x29, x30, [sp, #144]\n"
    "add sp, sp, #160\n ret\n",
    ".cfi_undefined x30\n"
    "mov x0, x19\n blr x20\n brk #0\n");
#endif
#undef GPUKIT_LABEL
#undef GPUKIT_SECTION
#undef GPUKIT_ASSEMBLY

namespace gpukit::inline GPUKIT_ABI::detail::backend {

struct context {
  void* stack_pointer = nullptr;
};

/// Saves the running code in `from` and resumes `to`.
[[gnu::visibility("hidden")]] void switch_context(context& from, context& to) noexcept
    asm("gpukit_switch_stack");
[[gnu::visibility("hidden")]] void start_context() noexcept asm("gpukit_start_stack");

/// Makes `fresh` run `entry(argument)` on the given stack. `entry` must never return.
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
