/// \file
/// What a program's own code tells the observer behind `gpukit check` and `gpukit profile`.
///
/// Both commands compile with GPUKIT_OBSERVED, insert these calls, and link their definitions from
/// tools/observer/. In any other build GPUKIT_OBSERVE and GPUKIT_ACT_AS do nothing.
#pragma once

#include <gpukit/backend/cpu/api/linkage.hpp>

#include <cstddef>
#include <type_traits>

/// \cond
#ifndef GPUKIT_OBSERVED
#ifdef GPUKIT_NEEDS_OBSERVER
#error "gpukit: this target links one with CHECK all or PROFILE, so it needs the same option"
#endif
#define GPUKIT_OBSERVE(...) static_cast<void>(0)
#define GPUKIT_ACT_AS(who) static_cast<void>(0)
#else
#define GPUKIT_OBSERVE(...) ::gpukit_cpu::observer::__VA_ARGS__
#define GPUKIT_ACT_AS(who) \
  const ::gpukit_cpu::observer::acting_as gpukit_actor(::gpukit_cpu::observer::actor::who)

// GCC expands the `__builtin_memmove` of `std::copy` in place, where nothing observes it.
#if defined(GPUKIT_REWRITTEN) && !defined(__clang__)
extern "C" void* gpukit_memmove(void* to, const void* from, std::size_t bytes) noexcept
    __asm__("memmove");
#define __builtin_memmove gpukit_memmove
#endif

namespace gpukit_cpu::observer {

/// Whose accesses an OS thread is making.
enum class actor : unsigned char {
  host,
  kernel,
  emulator,  ///< The emulator's own code, which is not observed.
  library,   ///< Host code that stands in for a vendor's kernels, once the device is idle.
  stream,    ///< Host code that does a stream's work, such as a copy.
};

actor exchange_actor(actor next);

class acting_as {
 public:
  __attribute__((always_inline)) explicit acting_as(actor who) : earlier_(exchange_actor(who)) {}
  __attribute__((always_inline)) ~acting_as() { exchange_actor(earlier_); }
  acting_as(const acting_as&) = delete;
  acting_as& operator=(const acting_as&) = delete;

 private:
  actor earlier_;
};

/// While it lives, host accesses count as actor::library. Any other actor is left unchanged.
class library_scope {
 public:
  __attribute__((always_inline)) library_scope() : earlier_(exchange_actor(actor::library)) {
    if (earlier_ != actor::host) exchange_actor(earlier_);
  }
  __attribute__((always_inline)) ~library_scope() { exchange_actor(earlier_); }
  library_scope(const library_scope&) = delete;
  library_scope& operator=(const library_scope&) = delete;

 private:
  actor earlier_;
};

/// Starts observing a thread. False if its block is unwatched, or a kernel was called as a
/// function.
bool begin_thread(const char* name, const char* signature);
void end_thread();

/// The first statement of every kernel. The arguments have been copied by then.
class kernel_scope {
 public:
  __attribute__((always_inline)) kernel_scope(const char* name, const char* signature)
      : is_outermost_(begin_thread(name, signature)) {}
  __attribute__((always_inline)) ~kernel_scope() {
    if (is_outermost_) end_thread();
  }
  kernel_scope(const kernel_scope&) = delete;
  kernel_scope& operator=(const kernel_scope&) = delete;

 private:
  bool is_outermost_;
};

enum class space : unsigned char { device, managed, pinned, constant, shared, heap };

/// This OS thread's memory for the `__shared__` variable that `key` identifies. A null key
/// allocates a new variable each time.
void* shared_memory(const void* key, std::size_t bytes, std::size_t alignment, const char* name);

template <class Reference>
Reference shared_variable(const char* name) {
  return *static_cast<
      typename std::remove_reference<Reference>::type*>(  // NOLINT(modernize-type-traits):
                                                          // it is C++14
      shared_memory(nullptr, sizeof(Reference), alignof(Reference), name));
}

/// Makes a variable, or registered host memory, count as memory of the kind `where`.
bool adopt(const volatile void* data, std::size_t bytes, space where, const char* name,
           std::size_t alignment = 0);

/// The program has device variables that adopt() will not be told of.
bool expect_unknown_variables();

/// Records that a kernel accesses `data` as a type of this `alignment`, and returns `data`.
__attribute__((const)) void* with_alignment(const volatile void* data, std::size_t alignment);

/// The alignment of `T`, or 1 for `void` and for an incomplete type.
template <class T>
constexpr auto alignment_of(T* /*data*/, int /*preferred*/) -> decltype(sizeof(T[1])) {
  return alignof(T);
}
constexpr std::size_t alignment_of(const volatile void* /*data*/, long /*otherwise*/) { return 1; }

template <class T>
T* seen_as(T* data) {
  return static_cast<T*>(with_alignment(data, alignment_of(data, 0)));
}

/// The rewriter turns `(T*)p` into `(T*)(cast_to<T>)p`, so that the observer learns the alignment.
template <class T>
struct cast_to {
  T* data;

  template <class From>
  explicit cast_to(From from) : data(seen_as((T*)from)) {}  // NOLINT(modernize-avoid-c-style-cast)
  explicit operator T*() const { return data; }
};

void note_argument(const volatile void* data, std::size_t alignment);

/// Notes the type of the memory that a kernel's argument points to, if it is a pointer or a view.
template <class T>
auto note_type(T* data, int /*preferred*/) -> decltype(note_argument(data, sizeof(T[1]))) {
  note_argument(data, alignof(T));
}
template <class View, class = typename View::value_type>
auto note_type(const View& view, int /*preferred*/) -> decltype(note_type(view.data(), 0)) {
  note_type(view.data(), 0);
}
template <class Other>
void note_type(const Other& /*other*/, long /*otherwise*/) {}

template <class... Arguments>
void note_types(const Arguments&... arguments) {
  const int in_turn[] = {(note_type(arguments, 0), 0)..., 0};
  static_cast<void>(in_turn);
}

/// An access that a GPU makes with one instruction.
void access_word(const void* address, std::size_t bytes, bool writes);

void fence(bool is_for_block);

/// What a shuffle gets from a lane that takes no part.
unsigned long long absent_value(unsigned lane);

}  // namespace gpukit_cpu::observer
#endif
/// \endcond
