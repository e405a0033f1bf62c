// The user's loop must be vectorised, whatever call comes before it. GCC would optimise it for size
// if a call always reached a function that is marked cold.
#include <gpukit/gpukit.hpp>
#include <gpukit/npy.hpp>

#include <ostream>

namespace gk = gpukit;

[[gnu::flatten]] void loop_after_calls(gk::device_matrix<int>& m, std::ostream& out, int* values) {
  const gk::device_vector<int> x(m.cols());
  m = gk::matmul(m, m);
  out << gk::plan_matmul(m, m) << gk::sum(gk::matmul(m, x)) << x << gk::describe();
  out << gk::benchmark([&] { m += 1; });
  gk::save_npy("m.npy", m);
  for (int i = 0; i < 1024; ++i) values[i] += i;
}
