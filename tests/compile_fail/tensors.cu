// Tensors with the wrong number of axes, and slices, fields and casts that cannot be made.
#include <gpukit/gpukit.hpp>

namespace gk = gpukit;

struct body {
  float mass;
};

void use(gk::device_tensor<float, 3>& t, gk::device_vector<gk::complex<float>>& z) {
  z.resize(t.size());
#if defined(CASE_nine_axes)
  // error: a tensor has from 1 to 8 axes
  const gk::device_tensor<float, 9> wide;
#elif defined(CASE_other_rank)
  // error: this array has the wrong number of axes
  const gk::device_tensor<float, 2> flat = t + t;
#elif defined(CASE_two_indices)
  // error: give one number for each axis
  t.set({1, 2}, 0);
#elif defined(CASE_too_many_parts)
  // error: this slice has more parts than the array has axes
  gk::fill(gk::slice(t, 0, 0, 0, gk::all), 0);
#elif defined(CASE_other_mistakes)
  // backend: cpu
  // error: along names more axes than the array has
  auto totals = gk::sum(t, gk::along(0, 1, 2, 3));
  // error: works along one axis at a time
  gk::inclusive_scan(t, t, gk::along(0, 1));
  // error: a device_tensor cannot be indexed
  t(0, 0, 0) = 1;
  // error: each part of a slice is an integer, all
  auto picked = gk::slice(t, 0.5);
  // error: field needs a data member
  auto masses = gk::field(t, &body::mass);
  // error: logsumexp needs integer or real elements
  auto level = gk::logsumexp(z);
  // error: saturate_cast converts to an integer or real type
  auto bodies = gk::saturate_cast<body>(t);
  // error: calls f with an index for each axis
  gk::for_each_index(t.shape(), [](long, long) {});
#endif
}
