// Containers with static storage are made before main() and destroyed after it, when the CUDA
// runtime may already have shut down.
#include <gpukit/gpukit.hpp>

#include <cstdlib>

namespace gk = gpukit;

namespace {

// NOLINTBEGIN(bugprone-throwing-static-initialization): that is what is tested.
// Made before the runtime starts, so destroyed after it ends.
gk::device_vector<int> filled_later;
gk::managed_buffer<int> managed_later;

const gk::device_vector<int> made_early(1000, 2);
const gk::timer stopwatch;
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace

int main() {
  static const gk::device_matrix<int> local(2, 500, 1);
  filled_later = made_early + local;
  managed_later = filled_later;
  const bool right = gk::sum(managed_later) == 3000 && stopwatch.seconds() >= 0;
  filled_later += 1;  // Still queued at exit.
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
