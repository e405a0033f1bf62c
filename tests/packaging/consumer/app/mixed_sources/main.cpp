// A plain C++ file makes, copies, passes and frees containers that a .cu file computes on.
#include <gpukit/gpukit.hpp>

#include <iostream>
#include <vector>

#include "../require.hpp"
#include "kernels.hpp"

namespace gk = gpukit;

int main() {
  {
    gk::device_vector<float> values{1, 2, 3};
    const gk::device_vector<float> before = values;
    require(doubled_sum(values) == 12, "the .cu file reads a vector made here");
    require(values.to_host() == std::vector<float>{2, 4, 6}, "its changes are seen here");
    require(before.to_host() == std::vector<float>{1, 2, 3}, "a copy made here is deep");

    gk::device_vector<float> filled(1000, 0.5f);
    require(doubled_sum(filled) == 1000, "a vector is filled here with no kernel");
    require(squares(4).to_host() == std::vector<int>{0, 1, 4, 9}, "a vector made there works here");

    gk::device_matrix<int> square{{1, 2}, {3, 4}}, turned(2, 2);
    require(transposes_by_kernel(square, turned), "this file's copy() does not replace that one's");
    gk::copy(gk::transpose(turned), square);
    require(square.to_host() == std::vector<int>{1, 2, 3, 4}, "a transpose is copied here too");
  }
  require(gk::memory_stats().live_bytes == 0, "both files use one pool");
  std::cout << gk::backend_name << " back end\n";
}
