// Needs cuSPARSE, or nothing.
#include <gpukit/sparse.hpp>

#include <vector>

#include "../require.hpp"

namespace gk = gpukit;

int main() {
  const gk::csr_matrix<double> a(2, 3, {{0, 0, 1}, {1, 1, 3}, {0, 2, 2}});
  const gk::device_vector<double> x{1, 2, 3};
  require(gk::matmul(a, x).to_host() == std::vector<double>{7, 6}, "a sparse product is right");
}
