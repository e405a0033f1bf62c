// Misuse of what runs inside a kernel.
#include <gpukit/gpukit.hpp>

#include <complex>

namespace gk = gpukit;

struct pair {
  float x, y;
};

struct alignas(32) line {
  float values[8];
};

__global__ void use(int* cell, const int* fixed, pair* loose, std::complex<float>* z) {
  gk::atomic_add(cell, *gk::dynamic_shared<int>());
#if defined(CASE_atomic_on_const)
  // error: an atomic cannot change a const value
  gk::atomic_add(fixed, 1);
#elif defined(CASE_atomic_unaligned_type)
  // error: an atomic needs a type of 1, 2, 4 or 8 bytes
  gk::atomic_exchange(loose, pair{});
#elif defined(CASE_overaligned_shared)
  // error: dynamic shared memory is aligned to only 16 bytes
  gk::dynamic_shared<line>();
#elif defined(CASE_std_complex_collective)
  // error: use gpukit::complex
  *z = gk::warp_reduce(*z, [](auto a, auto b) { return a * b; });
#endif
}
