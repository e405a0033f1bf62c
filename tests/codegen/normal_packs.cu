// Makes four normal numbers at once, so that the PTX shows how many square roots they take.
#include <gpukit/elementwise/random.hpp>

namespace detail = gpukit::detail;

__global__ void four_normals(detail::generated_reader<float, detail::normal_at<float>> in,
                             detail::pack<float, 4>* out, std::size_t first) {
  *out = in.load<4>(first);
}
