// A mistake: the lambda calls a function that has no GPUKIT_FN, so its kernel would write nothing.
#include <gpukit/core/config.hpp>

inline float twice(float x) { return 2 * x; }

template <class F>
__global__ void apply(F f, float* x) {
  *x = f(*x);
}

void run(float* x) {
  apply<<<1, 1>>>([] GPUKIT_FN(float value) { return twice(value); }, x);
}
