// Calls that NumPy or <algorithm> would take.
#include <gpukit/gpukit.hpp>

namespace gk = gpukit;

// The user's own overloads win over the explanations.
float max(gk::device_span<const float> values, double least);

template <class Array>
float sum(const Array& values, int stride);

float use(gk::device_vector<float>& v, [[maybe_unused]] gk::device_matrix<float>& m) {
#if defined(CASE_max_of_array_and_number)
  // error: write minimum.x, y. or maximum.x, y.
  v = gk::max(v, 0);
#elif defined(CASE_min_of_number_and_array)
  // error: write minimum.x, y. or maximum.x, y.
  v = gk::min(1.5, v * 2);
#elif defined(CASE_numbered_axis)
  // error: an axis is not a number
  v = gk::sum(m, 0);
#endif
  return max(v, 0) + sum(v, 2);
}
