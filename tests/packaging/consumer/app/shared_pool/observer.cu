#include <gpukit/gpukit.hpp>

#include <memory>

#include "libraries.hpp"

namespace gk = gpukit;

long long observer::consume_vector(void* vector) {
  const std::unique_ptr<gk::device_vector<int>> owned(static_cast<gk::device_vector<int>*>(vector));
  return gk::sum(*owned);
}

std::size_t observer::live_bytes() { return gk::memory_stats().live_bytes; }

bool observer::catches_argument_error(void (*call)()) {
  try {
    call();
  } catch (const gk::argument_error&) {
    return true;
  }
  return false;
}
