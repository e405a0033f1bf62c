// The manual's code for tensors, fusion, stencils, and batches and layers of products.
#include <gpukit/gpukit.hpp>

#include <array>
#include <cstddef>

#include "expect.hpp"

void broadcasting() {
  // docs: tensors.md
  gk::device_tensor<float, 3> u({2, 2, 3}, gk::iota(12));
  gk::device_tensor<float, 1> gain({3}, {1, 10, 100});

  u *= gain;                                                         // along the last axis
  gk::fill(gk::slice(u, gk::all, 0), 0);                             // u[:, 0] = 0
  gk::device_tensor<float, 1> means = gk::mean(u, gk::along(0, 1));  // {3, 35, 400}
  // docs: end
  expect_elements(means, {3, 35, 400});
}

void heat_step() {
  // docs: tensors.md
  gk::device_tensor<float, 3> u({4, 4, 4}), next(u.shape());
  u.set({0, 0, 0}, 8);

  auto from = u.view(), to = next.view();
  gk::for_each_index(u.shape(), [=] GPUKIT_FN(long z, long y, long x) {
    to(z, y, x) = (from(z, y, x) + from(z, y, (x + 1) % 4)) / 2;
  });
  u = (u + gk::shift(u, {0, 0, -1}, gk::boundary::wrap)) / 2;  // the same, in place
  // docs: end
  expect(u.to_host() == next.to_host() && u.get({0, 0, 3}) == 4);
}

void fused_rows() {
  gk::device_tensor<float, 2> x({2, 4}, 1), y(x.shape());
  // docs: fusion.md
  auto last = gk::along(-1).keep();
  auto e = gk::exp(x - gk::max(x, last));
  auto kernels = gk::kernel_count([&] { y = e / gk::sum(e, last); });  // 1, which reads x once
  // docs: end
  expect(kernels == 1 && y.get({1, 3}) == 0.25F);
}

void readme_softmax() {
  gk::device_tensor<float, 2> x({2, 4}, 1), y(x.shape());
  // docs: README.md
  auto last = gk::along(-1).keep();
  auto e = gk::exp(x - gk::max(x, last));
  y = e / gk::sum(e, last);  // softmax, in one kernel
  // docs: end
  expect(y.get({1, 3}) == 0.25F);
}

void zips() {
  // docs: fusion.md
  gk::device_vector<float> position{0, 1}, speed{2, 4};
  gk::copy(gk::zip(position + speed, speed - position), gk::zip(position, speed));  // one kernel
  auto [furthest, fastest] = gk::max(gk::zip(position, speed));  // 5 and 3, from one pass
  // docs: end
  expect(furthest == 5 && fastest == 3);
}

void stencils() {
  // docs: stencils.md
  gk::device_tensor<float, 2> u({4, 4}), next(u.shape());
  u.set({1, 1}, 8);
  auto average = [] GPUKIT_FN(const gk::window<float, 2>& w) {
    return (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1)) / 4;
  };

  next = gk::stencil(u, average, gk::boundary::constant(0));
  // docs: end
  expect(next.get({0, 1}) == 2 && next.get({1, 1}) == 0);
}

void batches() {
  // docs: matmul.md
  gk::device_tensor<float, 4> turns({5, 1, 3, 3}, 1);  // 5 matrices
  gk::device_tensor<float, 3> points({7, 3, 2}, 2);    // 7 matrices

  auto turned = gk::matmul(turns, points);  // 5 x 7 x 3 x 2: every pair
  // docs: end
  expect(turned.shape() == std::array<std::size_t, 4>{5, 7, 3, 2} && turned.get({4, 6, 2, 1}) == 6);
}

void layer() {
  // docs: matmul.md
  gk::device_matrix<float> x{{1, 2}, {3, 4}}, w{{1, -1}, {1, -1}};
  gk::device_vector<float> bias{10, 5};

  auto h = gk::matmul(x, w, {.bias = bias, .activation = gk::activation::relu});  // 13 2, 17 0
  // docs: end
  expect_elements(h, {13, 2, 17, 0});
}

int main() {
  broadcasting();
  heat_step();
  fused_rows();
  readme_softmax();
  zips();
  stencils();
  batches();
  layer();
  return 0;
}
