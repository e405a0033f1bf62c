// Operands of the wrong type or rank for expressions and the algorithms on them.
#include <gpukit/gpukit.hpp>

namespace gk = gpukit;

void use(gk::device_vector<float>& v, gk::device_vector<gk::complex<float>>& z) {
  v.resize(z.size());
#if defined(CASE_gather_real_indices)
  // error: indices must be integers
  v = gk::gather(v, v);
#elif defined(CASE_bitwise_on_reals)
  // error: does not accept these element types
  v = v & v;
#elif defined(CASE_axis_of_vector)
  // error: per_row and per_col need a matrix
  v = gk::sum(v, gk::per_row);
#elif defined(CASE_transposed_vector)
  // error: transpose needs a matrix($|[^;])
  v = gk::transpose(v + v);
#elif defined(CASE_complex_histogram)
  // error: histogram needs integer or real elements
  auto counts = gk::histogram(z, 4, 0, 1);
#endif
}
