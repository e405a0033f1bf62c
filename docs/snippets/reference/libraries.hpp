// Calls that the comments on the opt-in headers show.
#pragma once

#include <gpukit/fft.hpp>
#include <gpukit/linalg.hpp>
#include <gpukit/sort.hpp>

#include <cmath>
#include <vector>

#include "../expect.hpp"

inline void linalg_in_comments() {
  const gk::device_matrix<float> a{{4, 2}, {2, 3}};
  auto inverted = gk::inverse(a);  // {{0.375, -0.25}, {-0.25, 0.5}}
  float det = gk::determinant(a);  // 8
  expect_elements(inverted, {0.375, -0.25, -0.25, 0.5}, 1e-5);
  expect(std::abs(det - 8) < 1e-4f);

  auto [u, s, vh] = gk::svd(a);
  expect_elements(s, {5.561553, 1.438447}, 1e-4);

  auto [q, r] = gk::qr(a);
  expect_elements(gk::eval(gk::abs(r)), {4.472136, 3.130495, 0, 1.788854}, 1e-4);

  const gk::device_matrix<float> design{{1, 0}, {1, 1}, {1, 2}};
  const gk::device_vector<float> y{1, 3, 5};
  auto line = gk::least_squares(design, y);  // {1, 2}
  expect_elements(line, {1, 2}, 1e-4);
}

inline void fft_in_comments() {
  const gk::device_vector<float> x{1, 2, 0, 0};
  auto spectrum = gk::fft(x);  // {3, 1 - 2i, -1, 1 + 2i}
  auto again = gk::ifft(spectrum);
  expect_elements(gk::eval(gk::imag(spectrum)), {0, -2, 0, 2}, 1e-5);
  expect_elements(gk::eval(gk::real(spectrum)), {3, 1, -1, 1}, 1e-5);
  expect_elements(gk::eval(gk::real(again)), {1, 2, 0, 0}, 1e-5);

  const gk::device_vector<float> hertz = gk::fftfreq<float>(4, 0.25);  // {0, 1, -2, -1}
  const gk::device_vector<float> centred = gk::fftshift(hertz);        // {-2, -1, 0, 1}
  expect_elements(hertz, {0, 1, -2, -1});
  expect_elements(centred, {-2, -1, 0, 1});
}

inline void sort_in_comments() {
  gk::device_vector<float> x{3, 0, 3, 1};
  gk::sort(x);  // {0, 1, 3, 3}
  expect_elements(x, {0, 1, 3, 3});

  auto distinct = gk::unique(x);  // of {0, 1, 3, 3}: {0, 1, 3}
  expect_elements(distinct, {0, 1, 3});

  float quartile = gk::quantile(x, 0.25);  // of {0, 1, 3, 3}: 0.75
  expect(quartile == 0.75f);

  auto places = gk::nonzero(x > 2);  // of {0, 1, 3, 3}: {2, 3}
  expect_elements(places, {2, 3});

  const gk::device_vector<float> queries{1, 2};
  auto counts = gk::eval(gk::lower_bound(x, queries));  // in {0, 1, 3, 3}: {1, 2}
  expect_elements(counts, {1, 2});

  gk::device_vector<float> out(4);
  const gk::device_vector<float> values{7, 8};
  gk::scatter(values, std::vector{2, 0}, out);  // {8, 0, 7, 0}
  expect_elements(out, {8, 0, 7, 0});
}

inline void libraries_in_comments() {
  linalg_in_comments();
  fft_in_comments();
  sort_in_comments();
}
