/// \file
/// Says where the functions that this folder declares are defined, and under which sanitizer.
///
/// The folder holds what a CUDA program sees of the CPU back end. It needs only C++14, and in part
/// only C, and includes little, so that such a program builds quickly and keeps its own names. The
/// definitions, one folder up, need C++20. They are either included too, or come from the runtime
/// library that the `gpukit` command links.
#pragma once

/// \cond
#if !defined(GPUKIT_LINKED_RUNTIME) && (!defined(__cplusplus) || __cplusplus < 202002L)
#define GPUKIT_LINKED_RUNTIME
#endif

// GPUKIT_CALL declares one of CUDA's runtime calls, and GPUKIT_RUNTIME defines it. It is never
// inlined, or the compiler would see that a failed one leaves its result unset, and warn about
// programs that it accepts with the real runtime. GPUKIT_SERVICE defines any other function.
#if defined(GPUKIT_LINKED_RUNTIME) && defined(__cplusplus)
#define GPUKIT_CALL extern "C"
#define GPUKIT_RUNTIME extern "C"
#define GPUKIT_SERVICE
#else
#define GPUKIT_CALL
#define GPUKIT_RUNTIME [[gnu::noinline]] inline
#define GPUKIT_SERVICE inline
#endif

#ifdef __cplusplus
#define GPUKIT_DEFAULT(value) = value
#define GPUKIT_ENUM(name) enum name : int
#else
#define GPUKIT_DEFAULT(value)
#define GPUKIT_ENUM(name) enum name
#endif

// The command looks for these names, to choose the flags of its next step.
#ifdef __clang__
struct gpukit_compiled_by_clang;
#if __clang_major__ >= 15
struct gpukit_compiled_by_clang_15_or_later;
#endif
#endif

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

#if defined(GPUKIT_ADDRESS_SANITIZER) || defined(GPUKIT_THREAD_SANITIZER)
#define GPUKIT_ANY_SANITIZER
#endif

// For a function that may never return: ThreadSanitizer's record of calls would overflow.
#ifndef GPUKIT_THREAD_SANITIZER
#define GPUKIT_UNTRACED
#elif defined(__clang__)
#define GPUKIT_UNTRACED __attribute__((disable_sanitizer_instrumentation))
#else
#define GPUKIT_UNTRACED __attribute__((no_sanitize("thread")))
#endif

#ifdef GPUKIT_NO_KERNEL_RACE_CHECK
#undef GPUKIT_THREAD_SANITIZER
#endif

// Declares a thread-local variable that shared libraries share, even with hidden visibility.
#define GPUKIT_THREAD_STATE __attribute__((visibility("default"))) inline thread_local
/// \endcond
