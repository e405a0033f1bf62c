/// \file
/// Checks inside kernels: GPUKIT_ASSERT, and the indices of views and windows under
/// `GPUKIT_CHECK_BOUNDS`.
#pragma once

#include <gpukit/backend/language.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/error.hpp>
#include <gpukit/core/size.hpp>

#include <cstddef>
#include <cstdint>

/// In a kernel, a false condition is a kernel_fault, also in release builds. On the host it throws
/// argument_error.
///
/// On a GPU, CUDA writes the line, block and thread to standard error, and the process must
/// restart.
/// ```cpp
/// GPUKIT_ASSERT(by != 0);  // also in release builds
/// ```
#define GPUKIT_ASSERT(...)        \
  (static_cast<bool>(__VA_ARGS__) \
       ? void()                   \
       : ::gpukit::detail::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__))

namespace gpukit::inline GPUKIT_ABI::detail {

/// A template, so that only a program that asserts compiles it.
template <class Text>
[[gnu::cold]] GPUKIT_FN void fail_assertion(const Text* condition, const Text* file,
                                            unsigned line) {
#ifdef __CUDA_ARCH__
  backend::fail_kernel(condition, file, line);
#else
  backend::fail_here(text({"GPUKIT_ASSERT(", condition, ") failed at ", file, ":", line}));
#endif
}

/// Writes `value` at `to`, and returns the end.
template <class Text>
GPUKIT_FN Text* append_number(Text* to, std::uint64_t value) {
  std::uint64_t unit = 1;
  while (value / unit >= 10) unit *= 10;
  for (; unit != 0; unit /= 10) *to++ = static_cast<Text>('0' + value / unit % 10);
  return to;
}

template <class Text>
GPUKIT_FN Text* append_text(Text* to, const Text* words) {
  while (*words != 0) *to++ = *words++;
  return to;
}

template <class Text>
[[gnu::cold, gnu::noinline]] GPUKIT_FN void fail_index(const Text* what, std::uint64_t index,
                                                       bool negative, const Text* rule,
                                                       std::size_t limit) {
  Text message[128] = {};
  Text* end = append_text(append_text(message, what), negative ? " -" : " ");
  end = append_number(end, negative ? 0 - index : index);
  append_number(append_text(end, rule), limit);
#ifdef __CUDA_ARCH__
  backend::fail_kernel(message, "GPUKIT_CHECK_BOUNDS", 0);
#else
  backend::fail_here(message);
#endif
}

template <integer I>
GPUKIT_FN GPUKIT_ALWAYS_INLINE void check_bounds([[maybe_unused]] const char* what,
                                                 [[maybe_unused]] I index,
                                                 [[maybe_unused]] std::size_t size) {
#ifdef GPUKIT_CHECK_BOUNDS
  const auto place = static_cast<std::uint64_t>(index);
  if (place >= size)
    fail_index(what, place, is_negative(index), " is out of range: it must be from 0 and below ",
               size);
#endif
}

template <integer I>
GPUKIT_FN GPUKIT_ALWAYS_INLINE void check_offset([[maybe_unused]] I offset,
                                                 [[maybe_unused]] std::size_t radius) {
#ifdef GPUKIT_CHECK_BOUNDS
  const auto place = static_cast<std::uint64_t>(offset);
  if ((is_negative(offset) ? 0 - place : place) > radius) {
    fail_index("offset", place, is_negative(offset), " is outside the window, whose radius is ",
               radius);
  }
#endif
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
