#include <gpukit/gpukit.hpp>

namespace gk = gpukit;

#pragma GCC visibility push(default)

extern "C" void increment(gk::device_vector<int>* values) { *values += 1; }

extern "C" std::size_t live_bytes() { return gk::memory_stats().live_bytes; }

#pragma GCC visibility pop
