// The manual's code for the opt-in headers on NVIDIA's libraries.
#include <gpukit/fft.hpp>
#include <gpukit/linalg.hpp>
#include <gpukit/sort.hpp>
#include <gpukit/sparse.hpp>

#include <functional>

#include "expect.hpp"

void linear_systems() {
  // docs: linalg.md
  gk::device_matrix<double> a{{4, 2}, {2, 3}};
  gk::device_vector<double> b{8, 8};

  auto x = gk::solve(a, b);  // {1, 2}

  auto factors = gk::cholesky(a);  // or gk::lu(a)
  auto y = factors.solve(b);
  factors.solve(b, b);  // overwrites b
  // docs: end
  for (const auto& solution : {x, y, b}) expect_elements(solution, {1, 2}, 1e-12);
}

void transforms() {
  // docs: fft.md
  gk::device_vector<float> x{1, 2, 0, 0};
  auto spectrum = gk::rfft(x);                           // 3 complex<float>
  auto autocorrelation = gk::irfft(gk::abs2(spectrum));  // {5, 2, 0, 2}
  // docs: end
  expect(spectrum.size() == 3);
  expect_elements(autocorrelation, {5, 2, 0, 2}, 1e-5);

  // docs: fft.md
  const gk::fft_plan<float> plan(x.size());
  plan.forward(x, spectrum);
  auto again = plan.inverse(spectrum);
  // docs: end
  expect_elements(again, {1, 2, 0, 0}, 1e-5);
}

void sparse_products() {
  // docs: sparse.md
  gk::csr_matrix<double> a(3, 4, {{0, 0, 1}, {2, 1, 3}, {0, 2, 2}});  // row, column, value
  gk::device_vector<double> x{1, 1, 1, 1};

  auto y = gk::matmul(a, x);                                    // {3, 0, 3}
  gk::matmul(gk::transpose(a), y, x, {.alpha = 2, .beta = 1});  // x = 2 a'y + x
  // docs: end
  expect_elements(y, {3, 0, 3});
  expect_elements(x, {7, 19, 13, 1});
}

void sorting() {
  // docs: sorting.md
  gk::device_vector<float> score{0.5f, 2.0f, -1.0f};
  gk::device_vector<int> id{10, 11, 12};

  auto order = gk::argsort(score);               // {2, 0, 1}
  gk::sort_by_key(score, id, std::greater<>{});  // id is {11, 10, 12}
  auto high = gk::copy_if(score, [] GPUKIT_FN(float x) { return x > 0; });
  // docs: end
  expect_elements(order, {2, 0, 1});
  expect_elements(id, {11, 10, 12});
  expect_elements(high, {2, 0.5});
}

int main() {
  linear_systems();
  transforms();
  sparse_products();
  sorting();
}
