/// \file
/// The assertions that the tests share: on refusals, on whole arrays, and inside kernels.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace gk = gpukit;

namespace test {

template <class T>
__global__ void increment_first(T* cell) {
  ++*cell;
}

/// Whether an allocation, a launch and both copies succeed, with no error left for the user to
/// find.
inline bool next_call_works() {
  if (cudaGetLastError() != cudaSuccess) return false;
  int value = 41;
  gk::launch(increment_first<int>, gk::launch_config{}, gk::inout(value));
  return value == 42;
}

[[gnu::noinline]] inline void check_mentions(std::string_view text,
                                             std::initializer_list<std::string> fragments) {
  for (const std::string& fragment : fragments) {
    INFO("\"" << text << "\" should contain \"" << fragment << "\"");
    CHECK(text.find(fragment) != std::string_view::npos);
  }
}

inline void check_blames(const gk::error& thrown, gk::source_location caller) {
  CHECK(thrown.where().line() == caller.line());
  const std::string place =
      std::string(caller.file_name()) + ":" + std::to_string(caller.line()) + ": ";
  CHECK(std::string_view(thrown.what()).starts_with(place));
}

/// Any callable, so that check_refused() is compiled once for each kind of error.
struct any_call {
  template <class Call>
  any_call(const Call& call)
      : object(&call), run([](const void* own) { (*static_cast<const Call*>(own))(); }) {}
  void operator()() const { run(object); }

  const void* object;
  void (*run)(const void*);
};

template <class Error>
[[gnu::noinline]] void check_refused(any_call call, std::initializer_list<std::string> fragments,
                                     bool has_line, gk::source_location caller) {
  INFO("the refusal at " << caller.file_name() << ":" << caller.line());
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  try {
    call();
    FAIL_CHECK("nothing was thrown");
  } catch (const Error& thrown) {
    check_mentions(thrown.what(), fragments);
    if (has_line) {
      check_blames(thrown, caller);
    } else {
      CHECK(thrown.where().line() == 0);
    }
  }
  CHECK(gk::memory_stats().live_bytes == live_bytes);
  CHECK(next_call_works());
}

/// Compares bits, so that NaN equals NaN and -0 differs from +0. `T` must have no padding.
template <class T>
[[gnu::noinline]] std::string difference(const std::vector<T>& actual,
                                         const std::vector<T>& expected) {
  if (actual.size() != expected.size()) {
    return std::to_string(actual.size()) + " elements, not " + std::to_string(expected.size());
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const void* const found = &actual[i];
    const void* const wanted = &expected[i];
    if (std::memcmp(found, wanted, sizeof(T)) == 0) continue;
    return "element " + std::to_string(i) + " is " + Catch::Detail::stringify(actual[i]) +
           ", not " + Catch::Detail::stringify(expected[i]);
  }
  return {};
}

template <class Array>
std::string difference(const Array& actual,
                       const std::vector<typename Array::value_type>& expected) {
  return test::difference(actual.to_host(), expected);
}

/// Runs a kernel whose first parameter is `int* failed_line`, and returns what KERNEL_CHECK left.
template <class Kernel, class... Arguments>
int failed_line(Kernel kernel, const gk::launch_config& config, Arguments&&... arguments) {
  int line = 0;
  gk::launch(kernel, config, gk::inout(line), std::forward<Arguments>(arguments)...);
  return line;
}

}  // namespace test

/// `call` throws an `Error` that blames this line and mentions each of the remaining arguments. It
/// leaks no memory, and the next call works.
#define CHECK_REFUSED(Error, call, ...)                                             \
  test::check_refused<Error>([&] { static_cast<void>(call); }, {__VA_ARGS__}, true, \
                             gk::source_location::current())

/// The same for an operator or a variadic builder, which cannot know the line.
#define CHECK_REFUSED_WITHOUT_LINE(Error, call, ...)                                 \
  test::check_refused<Error>([&] { static_cast<void>(call); }, {__VA_ARGS__}, false, \
                             gk::source_location::current())

/// The first argument, a `std::vector` or any gpukit array, holds the bits of the second, a
/// `std::vector` or a braced list.
#define CHECK_ELEMENTS(...) CHECK(test::difference(__VA_ARGS__) == std::string())

/// Inside a kernel that test::failed_line() runs, records the last line whose condition is false.
#define KERNEL_CHECK(...) static_cast<void>((__VA_ARGS__) ? 0 : atomicMax(failed_line, __LINE__))
