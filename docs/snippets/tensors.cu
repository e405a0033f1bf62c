// The manual's code for tensors.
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

int main() {
  broadcasting();
  heat_step();
}
