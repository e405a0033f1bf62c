// How these programs check a result. A failure prints its line, and ends the program.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <source_location>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace released {

namespace gk = gpukit;

using place = std::source_location;

inline void expect(bool holds, place caller = place::current()) {
  if (holds) return;
  throw std::logic_error(std::string(caller.file_name()) + ':' + std::to_string(caller.line()) +
                         ": this held in gpukit 1.0");
}

GPUKIT_FN inline bool near(double actual, double expected) {
  return std::fabs(actual - expected) <= 1e-4 * (1 + std::fabs(expected));
}

template <class Array>
void expect_elements(const Array& actual, const std::vector<double>& expected,
                     place caller = place::current()) {
  const auto values = actual.to_host();
  expect(values.size() == expected.size(), caller);
  for (std::size_t i = 0; i < values.size(); ++i) {
    expect(near(static_cast<double>(values[i]), expected[i]), caller);
  }
}

template <class Error, class Call>
void expect_throw(const Call& call, place caller = place::current()) {
  try {
    call();
  } catch (const Error&) {
    return;
  }
  expect(false, caller);
}

template <class T>
bool prints(const T& value) {
  std::ostringstream stream;
  stream << value;
  return !stream.str().empty();
}

template <class Array, class T, int Rank = 1>
concept array_of = std::same_as<typename Array::value_type, T> && Array::rank == Rank;

/// For kernels, which cannot throw: keeps the first line whose check failed in `*failed_line`.
#define EXPECT_IN_KERNEL(...) ((__VA_ARGS__) ? 0 : atomicCAS(failed_line, 0, __LINE__))

/// Runs a kernel of EXPECT_IN_KERNEL checks.
inline void expect_kernel(void (*kernel)(int*), const gk::launch_config& config,
                          place caller = place::current()) {
  int failed_line = 0;
  gk::launch(kernel, config, gk::inout(failed_line));
  if (failed_line == 0) return;
  throw std::logic_error(std::string(caller.file_name()) + ':' + std::to_string(failed_line) +
                         ": this held in gpukit 1.0");
}

}  // namespace released
