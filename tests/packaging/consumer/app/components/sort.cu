// Needs CUB, or nothing.
#include <gpukit/sort.hpp>

#include <vector>

#include "../require.hpp"

namespace gk = gpukit;

int main() {
  gk::device_vector<int> keys{3, -1, 2};
  gk::sort(keys);
  require(keys.to_host() == std::vector<int>{-1, 2, 3}, "keys are sorted");
}
