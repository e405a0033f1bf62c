// Needs cuSOLVER and cuBLAS, or Eigen.
#include <gpukit/linalg.hpp>

#include <cmath>

#include "../require.hpp"

namespace gk = gpukit;

int main() {
  const gk::device_matrix<double> a{{4, 2}, {2, 3}};
  const gk::device_vector<double> b{8, 8};
  const auto x = gk::solve(a, b).to_host();
  require(std::abs(x[0] - 1) < 1e-12 && std::abs(x[1] - 2) < 1e-12, "a system is solved");
}
