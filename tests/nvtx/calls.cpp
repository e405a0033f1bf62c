// Makes the calls whose ranges CMakeLists.txt lists, in that order, on the CPU back end.
#include <gpukit/gpukit.hpp>

#include <vector>

namespace gk = gpukit;

namespace {

__global__ void increment(int* cell) {
  if (gk::global_index() == 0) ++*cell;
}

template <class T>
void drop(const T& /*result*/) {}

}  // namespace

int main() {
  std::vector<int> host(4, 1);
  gk::device_vector<int> v(4);
  gk::copy(host, v);
  gk::copy_async(v, v);
  v = v + 1;
  v += 1;
  drop(gk::eval(v + 1));
  gk::fill(v, 1);
  gk::transform(host, v, [](int x) { return x; });
  gk::for_each_index(1, [](std::size_t) {});
  gk::launch(increment, {1, 1}, host);
  gk::launch_async(increment, {1, 1}, v);
  gk::synchronize();
  v.set(0, v.get(1));
  drop(v.to_host());
  v.resize(9);

  drop(gk::sum(v));
  drop(gk::dot(v, v));
  drop(gk::any_of(v));
  drop(gk::find(v, 1));
  gk::inclusive_scan(v, v);
  drop(gk::histogram(v, 2, 0, 9));
  drop(gk::matmul(gk::as_matrix(v, 3, 3), gk::as_matrix(v, 3, 3)));

  // A refused call closes its range, and hides no later one.
  try {
    gk::copy(host, v);
    return 1;
  } catch (const gk::argument_error&) {
    gk::tune(increment, 1, {32}, v);
  }
  gk::graph::record([&] { gk::fill(v, 1); }).run();
  gk::benchmark([&] { return gk::sum(v); }, {.warm_up = 0, .repeats = 1});
}
