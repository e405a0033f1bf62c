#include "kernels.hpp"

namespace gk = gpukit;

float doubled_sum(gk::device_vector<float>& values) {
  gk::transform(values, values, [] GPUKIT_FN(float x) { return 2 * x; });
  return gk::sum(values);
}

gk::device_vector<int> squares(int n) { return gk::iota<int>(n) * gk::iota<int>(n); }
