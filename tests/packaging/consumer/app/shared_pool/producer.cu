#include <gpukit/gpukit.hpp>

#include "libraries.hpp"

namespace gk = gpukit;

void* producer::make_vector(int n) { return new gk::device_vector<int>(gk::iota<int>(n)); }

std::size_t producer::live_bytes() { return gk::memory_stats().live_bytes; }

void producer::misuse() { const gk::device_vector<int> negative(-1); }
