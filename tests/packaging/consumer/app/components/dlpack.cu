// Needs DLPack's header.
#include <gpukit/dlpack.hpp>

#include <vector>

#include "../require.hpp"

namespace gk = gpukit;

int main() {
  const std::vector<int> values{3, -1, 2};
  const auto back = gk::from_dlpack<int, 1>(gk::to_dlpack(gk::device_vector<int>(values)));
  require(back.to_host() == values, "it comes back");
}
