#include "kernels.hpp"

namespace gk = gpukit;

float doubled_sum(gk::device_vector<float>& values) {
  gk::transform(values, values, [] GPUKIT_FN(float x) { return 2 * x; });
  return gk::sum(values);
}

gk::device_vector<int> squares(int n) { return gk::iota<int>(n) * gk::iota<int>(n); }

bool transposes_by_kernel(gk::device_matrix<int>& from, gk::device_matrix<int>& to) {
  // A copy through the host cannot be recorded.
  gk::graph::record([&] { gk::copy(gk::transpose(from), to); }).run();
  return to.get(0, 1) == from.get(1, 0);
}
