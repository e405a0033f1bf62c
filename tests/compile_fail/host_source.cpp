// In a CUDA build, a plain .cpp file can make, copy and pass containers, but runs no algorithm.
#include <gpukit/gpukit.hpp>

#include <functional>
#include <vector>

namespace gk = gpukit;

gk::device_vector<float> use(const std::vector<float>& host) {
  gk::device_matrix<float> m(2, 2, host);
  gk::device_vector<float> v(2, 1.5F);
  gk::copy(m.col(1), v);
  m = gk::transpose(m);
  v.resize(3);
#if defined(CASE_fill)
  // error: move it to a .cu file
  // backend: cuda
  gk::fill(v, 0);
#elif defined(CASE_expression)
  // error: move it to a .cu file
  // backend: cuda
  v = v + 1;
#elif defined(CASE_transform)
  // error: move it to a .cu file
  // backend: cuda
  gk::transform(v, v, std::negate<>{});
#elif defined(CASE_for_each_index)
  // error: move it to a .cu file
  // backend: cuda
  gk::for_each_index(1, [](std::size_t) {});
#elif defined(CASE_sum)
  // error: move it to a .cu file
  // backend: cuda
  v.set(0, gk::sum(v));
#elif defined(CASE_matmul)
  // error: move it to a .cu file
  // backend: cuda
  gk::matmul(m, m, m);
#endif
  return v;
}
