/// \file
/// Names the emulated thread when one ends the process: by overflowing its stack, or by an access
/// that AddressSanitizer reports. In a plain or an observed launch, a fault ends only the grid, as
/// on a GPU.
#pragma once

#include <gpukit/backend/cpu/running_block.hpp>
#include <gpukit/backend/cpu/sanitizers.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/immovable.hpp>
#include <gpukit/core/lock.hpp>
#include <gpukit/core/process_state.hpp>

#include <signal.h>  // NOLINT(modernize-deprecated-headers): POSIX's names
#include <unistd.h>

#include <cstddef>
#include <cstdio>

#ifdef __APPLE__
extern "C" int __sigreturn(void*, int, void*);
#endif

namespace gpukit::inline GPUKIT_ABI::detail::backend {

inline void report_running_thread(const char* what) {
  char message[1024];
  const int length = std::snprintf(
      message, sizeof message,
      "%.600s:%u: gpukit: in block (%u, %u, %u), thread (%u, %u, %u) of this launch %s\n",
      running_block->launch().site.file, running_block->launch().site.line, blockIdx.x, blockIdx.y,
      blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, what);
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, message, static_cast<std::size_t>(length));
}

/// Gives an OS thread a signal stack, so that a fiber's overflow can be reported. A fault that does
/// not end a grid is passed to the handler that the process had before.
class fault_watch : immovable {
 public:
  GPUKIT_SHARED_STATE static void keep_on_this_thread() { thread_local const fault_watch watch; }

 private:
  static constexpr std::size_t handler_stack_bytes = std::size_t{128} * 1024;

  fault_watch() {
    install_handler();
    stack_t present{};
    if (sigaltstack(nullptr, &present) != 0 || (present.ss_flags & SS_DISABLE) == 0) return;
    own_stack_.ss_sp = new char[handler_stack_bytes];
    own_stack_.ss_size = handler_stack_bytes;
    sigaltstack(&own_stack_, nullptr);
  }

  ~fault_watch() {
    stack_t present{};
    if (own_stack_.ss_sp != nullptr && sigaltstack(nullptr, &present) == 0 &&
        present.ss_sp == own_stack_.ss_sp) {
      present.ss_flags = SS_DISABLE;
      sigaltstack(&present, nullptr);
    }
    delete[] static_cast<char*>(own_stack_.ss_sp);
  }

  /// The lock keeps a fork out of the first call of earlier_handlers().
  GPUKIT_SHARED_STATE static void install_handler() {
    static process_mutex guard;
    const lock held(guard);
    earlier_handlers();
  }

  struct handlers {
    struct sigaction of_address, of_protection, of_arithmetic;

    [[nodiscard]] const struct sigaction& of(int signal) const {
      if (signal == SIGFPE) return of_arithmetic;
      return signal == SIGBUS ? of_protection : of_address;
    }
  };

  /// The process's previous signal handlers. The first call replaces them with on_fault().
  GPUKIT_SHARED_STATE static const handlers& earlier_handlers() {
    static const handlers earlier = [] {
      struct sigaction ours{};
      ours.sa_sigaction = on_fault;
      ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
      handlers replaced{};
      sigaction(SIGSEGV, &ours, &replaced.of_address);
#ifdef __APPLE__
      sigaction(SIGBUS, &ours, &replaced.of_protection);  // macOS raises it for a guard page.
#endif
      sigaction(SIGFPE, &ours, &replaced.of_arithmetic);
      return replaced;
    }();
    return earlier;
  }

  static constexpr const char* overflow_words =
      "overflowed its stack of 600 KiB. A GPU thread has at most 512 KiB, and by default 1 KiB for "
      "recursion: use smaller local arrays, or a loop";

  /// It leaves the handler for good, so it unblocks the signal first.
  [[noreturn]] static void end_grid(int signal, const void* address) {
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, signal);
    pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
#ifdef __APPLE__
    // As longjmp does there, this tells the system that the handler's stack is free again.
    constexpr unsigned reset_alternate_stack = 0x8000'0000;
    __sigreturn(nullptr, static_cast<int>(reset_alternate_stack), nullptr);
#endif
    if (signal == SIGFPE)
      running_block->fail("an integer was divided by zero, which on a GPU gives garbage");
    if (running_block->is_below_stack(address))
      running_block->fail(text({"it ", overflow_words}), cudaErrorIllegalAddress);
    char words[64];
    std::snprintf(words, sizeof words, "there is no memory for it at address 0x%zx",
                  reinterpret_cast<std::size_t>(address));
    running_block->fail(words, cudaErrorIllegalAddress);
  }

  static void on_fault(int signal, siginfo_t* fault, void* state) {
    if (running_block != nullptr) {
      if (running_block->launch().kind != launch_kind::checked || is_observed)
        end_grid(signal, fault->si_addr);
      if (running_block->is_below_stack(fault->si_addr)) report_running_thread(overflow_words);
    }
    const struct sigaction& earlier = earlier_handlers().of(signal);
    if ((static_cast<unsigned>(earlier.sa_flags) & SA_RESETHAND) != 0)
      static_cast<void>(::signal(signal, SIG_DFL));
    if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
      sigaction(signal, &earlier, nullptr);
      static_cast<void>(raise(signal));
    } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
      earlier.sa_sigaction(signal, fault, state);
    } else {
      earlier.sa_handler(signal);
    }
  }

  stack_t own_stack_{};
};

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend

/// \cond
#ifdef GPUKIT_ADDRESS_SANITIZER
// AddressSanitizer calls it before its report. A program's own definition replaces this one.
// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak
extern "C" [[gnu::weak, gnu::visibility("default")]] void __asan_on_error() {
  namespace cpu = gpukit::detail::backend;
  if (cpu::running_block != nullptr) cpu::report_running_thread("made the access below");
}
#endif
/// \endcond
