// How the snippets check the values that the manual claims.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cmath>
#include <cstddef>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

namespace gk = gpukit;

inline void expect(bool holds, std::source_location caller = std::source_location::current()) {
  if (holds) return;
  throw std::logic_error(std::string(caller.file_name()) + ':' + std::to_string(caller.line()) +
                         ": this is not what the manual says");
}

template <class Array>
void expect_elements(const Array& actual, const std::vector<double>& expected, double tolerance = 0,
                     std::source_location caller = std::source_location::current()) {
  const auto values = actual.to_host();
  expect(values.size() == expected.size(), caller);
  for (std::size_t i = 0; i < values.size(); ++i) {
    expect(std::abs(static_cast<double>(values[i]) - expected[i]) <= tolerance, caller);
  }
}
