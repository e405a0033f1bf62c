// All that the two shared libraries export. It names no gpukit type, so each has its own hidden
// copy of gpukit's code.
#pragma once

#include <cstddef>

#pragma GCC visibility push(default)

namespace producer {
// A new device_vector<int> that holds 0, 1, ..., n - 1.
void* make_vector(int n);
std::size_t live_bytes();
// Throws gpukit::argument_error.
void misuse();
}  // namespace producer

namespace observer {
// Sums and deletes a vector from make_vector.
long long consume_vector(void* vector);
std::size_t live_bytes();
bool catches_argument_error(void (*call)());
}  // namespace observer

#pragma GCC visibility pop
