// Misuse of a communicator.
// needs: distributed
#include <gpukit/distributed.hpp>

namespace gk = gpukit;

void use(const gk::communicator& world, gk::device_vector<float>& x,
         gk::device_vector<double>& wide) {
  world.all_gather(x, x);
#if defined(CASE_other_element_type)
  // error: a collective needs the same element type on both sides
  world.all_gather(x, wide);
#endif
}
