// The manual's code for the opt-in headers on NVIDIA's libraries.
#include <gpukit/dlpack.hpp>
#include <gpukit/fft.hpp>
#include <gpukit/linalg.hpp>
#include <gpukit/npy.hpp>
#include <gpukit/sort.hpp>
#include <gpukit/sparse.hpp>

#include <functional>
#include <vector>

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
  auto high = gk::copy_if(score, score > 0);     // {2, 0.5}
  auto [best, places] = gk::top_k(score, 2);
  float middle = gk::median(score);  // 0.5
  // docs: end
  expect_elements(best, {2, 0.5});
  expect_elements(places, {0, 1});
  expect(middle == 0.5);
  expect_elements(order, {2, 0, 1});
  expect_elements(id, {11, 10, 12});
  expect_elements(high, {2, 0.5});
}

void by_key() {
  // docs: groups.md
  gk::device_vector<int> station{7, 3, 7, 3, 9};
  gk::device_vector<float> rain{1, 2, 5, 4, 8};

  auto groups = gk::group_by(station);  // groups.keys() is {3, 7, 9}
  auto means = gk::mean(rain, groups);  // {3, 3, 8}

  gk::segments weeks(std::vector{0, 2, 2, 5});
  auto totals = gk::sum(rain, weeks);  // {3, 0, 17}
  // docs: end
  expect_elements(groups.keys(), {3, 7, 9});
  expect_elements(means, {3, 3, 8});
  expect_elements(totals, {3, 0, 17});
}

void files() {
  // docs: files.md
  gk::save_npy("table.npy", gk::device_matrix<float>{{1, 2, 3}, {4, 5, 6}});

  auto info = gk::npy_info("table.npy");  // dtype is "float32", and shape {2, 3}
  auto table = gk::load_npy<gk::device_matrix<double>>("table.npy");
  // docs: end
  expect(info.dtype == "float32" && info.shape == std::vector<std::size_t>{2, 3});
  expect_elements(table, {1, 2, 3, 4, 5, 6});
}

void sharing() {
  // docs: dlpack.md
  gk::device_matrix<float> m{{1, 2, 3}, {4, 5, 6}};
  auto tensor = gk::to_dlpack(std::move(m));  // tensor.release() hands it over

  auto theirs = gk::from_dlpack<float, 2>(std::move(tensor));
  theirs *= 2;  // in the same memory
  // docs: end
  expect_elements(theirs, {2, 4, 6, 8, 10, 12});
}

int main() {
  linear_systems();
  transforms();
  by_key();
  files();
  sharing();
  sparse_products();
  sorting();
  return 0;
}
