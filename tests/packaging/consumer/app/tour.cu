// Instantiates something from each layer of gpukit, under the consumer's warning flags.
#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "require.hpp"

namespace gk = gpukit;

__global__ void add_up(gk::device_span<const int> values, int* total) {
  int own = 0;
  for (const auto i : gk::grid_stride(values.size())) own += values[i];
  own = gk::block_reduce(own, std::plus<>{});
  if (threadIdx.x == 0) gk::atomic_add(total, own);
}

void kernels() {
  const std::vector<int> values(1000, 3);
  int total = 0;
  gk::launch(add_up, gk::launch_config::cover(values.size()), values, gk::out(total));
  require(total == 3000, "a kernel reads a host vector and writes a host variable");
}

void containers() {
  gk::managed_buffer<std::int16_t> managed{1, 2, 3};
  gk::pinned_buffer<std::int16_t> pinned(3);
  gk::copy(managed, pinned);
  require(pinned[2] == 3, "managed memory is copied to pinned");

  const gk::device_matrix<double> matrix{{1, 2}, {3, 4}};
  std::vector<double> column(2);
  gk::copy(matrix.col(1), column);
  require(column == std::vector<double>{2, 4}, "a column is copied to the host");

  std::ostringstream text;
  text << gk::device_vector<int>{7, 8};
  require(text.str().find("7, 8") != std::string::npos, "a vector prints its elements");
}

void expressions() {
  const gk::device_vector<float> x{1, 4, 9};
  const gk::device_vector<float> y = gk::where(x > 2, 0.5 * gk::sqrt(x), -x);
  require(y.to_host() == std::vector<float>{-1, 1, 1.5f}, "an expression is evaluated");

  const gk::device_vector<gk::half> narrow = gk::cast<gk::half>(x);
  require(static_cast<float>(narrow.get(2)) == 9, "floats become halves");

  const gk::device_vector<gk::complex<float>> z(2, gk::complex<float>(3, 4));
  require(gk::sum(gk::abs2(z)) == 50, "complex numbers are reduced");

  const auto draws = gk::eval(gk::random::uniform<float>(100, 1)).to_host();
  require(draws[0] != draws[1] && draws[0] >= 0 && draws[0] < 1, "random numbers are drawn");
}

void algorithms() {
  gk::device_vector<int> x(4);
  const auto view = x.view();
  gk::for_each_index(x.size(), [=] GPUKIT_FN(std::size_t i) { view[i] = static_cast<int>(i); });
  gk::inclusive_scan(x, x);
  require(x.to_host() == std::vector<int>{0, 1, 3, 6}, "a scan runs in place");
  require(gk::argmax(x) == 3, "the greatest element is found");
  require(gk::find(x, 3) == 2U, "a value is found");
  require(gk::histogram(x, 2, 0, 8).get(0) == 3, "elements are counted into bins");
}

void matrices() {
  const gk::device_matrix<float> a{{1, 2}, {3, 4}};
  const auto product = gk::matmul(a, gk::transpose(a));
  require(product.to_host() == std::vector<float>{5, 11, 11, 25}, "matrices are multiplied");
  require(gk::sum(a, gk::per_row).to_host() == std::vector<float>{3, 7}, "rows are summed");
}

void streams() {
  gk::device_vector<int> from{1, 2}, to(2);
  const auto step = gk::graph::record([&] { gk::copy(from, to); });
  const gk::stream own;
  const gk::stream_scope scope(own);
  const auto timing = gk::benchmark([&] { step.run(); }, {.repeats = 3});
  require(timing.runs == 3, "a graph is timed on a stream");
  require(to.to_host() == std::vector<int>{1, 2}, "it did its work");
}

int main() {
  kernels();
  containers();
  expressions();
  algorithms();
  matrices();
  streams();
  std::puts(gk::describe().c_str());
}
