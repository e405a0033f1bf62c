// Expressions, and the other elementwise calls. Each expression that runs is another kernel to
// compile, so many names share one.
#pragma once

#include <cstdint>

#include "../expect.hpp"

namespace released {

template <class Node>
std::size_t size_of_expression(const gk::expression<Node>& e) {
  return e.size();
}

inline void use_operators() {
  gk::device_vector<int> x{6};
  const gk::device_vector<int> y{4};
  expect_elements((x + y) * (x - y) / y + x % y + -x + (x & y) + (x | y) + (x ^ y) + ~x, {6});
  expect_elements((x != y && x > y && x >= y) && !(x == y || x < y || x <= y), {1});
  x += y;
  x -= 1;
  x *= 3;
  x /= 2;
  x %= 7;
  x &= 3;
  x |= 8;
  x ^= 1;
  expect_elements(x, {11});
}

inline void use_maths() {
  const gk::device_vector<float> x{0.75F}, y{2};
  expect_elements(gk::fabs(-x) + gk::abs(-x) + gk::sqrt(x) + gk::cbrt(x) + gk::exp(x) +
                      gk::exp2(x) + gk::expm1(x) + gk::log(x) + gk::log2(x) + gk::log10(x) +
                      gk::log1p(x) + gk::erf(x) + gk::erfc(x) + gk::tgamma(x) + gk::lgamma(x),
                  {10.35103});
  expect_elements(gk::sin(x) + gk::cos(x) + gk::tan(x) + gk::asin(x) + gk::acos(x) + gk::atan(x) +
                      gk::sinh(x) + gk::cosh(x) + gk::tanh(x) + gk::asinh(x) + gk::acosh(y) +
                      gk::atanh(x),
                  {10.29443});
  expect_elements(gk::pow(x, y) + gk::atan2(x, y) + gk::hypot(x, y) + gk::fmod(y, x) +
                      gk::remainder(y, x) + gk::copysign(x, y) + gk::fmin(x, y) + gk::fmax(x, y) +
                      gk::fdim(y, x) + gk::nextafter(x, y) + gk::fma(x, y, x),
                  {11.05727});
  expect_elements(gk::where(gk::isfinite(x) && !(gk::isnan(x) || gk::isinf(x) || gk::signbit(x)),
                            gk::ceil(x) + gk::floor(x) + gk::trunc(x) + gk::round(x) + gk::rint(x) +
                                gk::nearbyint(x) + gk::logb(x),
                            0.0F),
                  {3});

  const gk::device_vector<gk::complex<float>> z{gk::complex<float>(3, 4)};
  expect_elements(gk::minimum(x, y) + gk::maximum(x, y) + gk::clamp(y, 0.0F, 1.5F) +
                      gk::cast<int>(y) + gk::real(z) + gk::imag(gk::conj(z)) + gk::abs2(z),
                  {30.25});
}

inline void use_generators() {
  expect_elements(gk::iota<float>(3, 1) + gk::linspace(0.0F, 1.0F, 3) + gk::full(3, 10.0F) +
                      gk::zeros(3) + gk::ones(3),
                  {12, 13.5, 15});
  static_assert(array_of<decltype(gk::iota(1)), std::size_t>);
  static_assert(array_of<decltype(gk::full(1, 2, 3)), int, 2>);
  static_assert(array_of<decltype(gk::zeros<int>(1, 2)), int, 2>);
  static_assert(array_of<decltype(gk::ones<int>(1, 2)), int, 2>);

  namespace random = gk::random;
  expect_elements(gk::floor(random::uniform(2, 1)) + 0 * random::normal(2, 1) +
                      random::integers(2, 1, 5, 6) / 5,
                  {1, 1});
  static_assert(array_of<decltype(random::uniform<double>(1, 2, 3)), double, 2>);
  static_assert(array_of<decltype(random::normal<double>(1, 2, 3)), double, 2>);
  static_assert(array_of<decltype(random::integers(1, 3)), int>);
  static_assert(array_of<decltype(random::integers<long>(1, 2, 3)), long, 2>);
  static_assert(array_of<decltype(random::integers(1, 2, 3, 0, 9)), int, 2>);
}

inline void use_rearranging() {
  const gk::device_vector<float> x{1, 2}, ten{10};
  const gk::device_vector<int> indices{1, 1};
  expect_elements(gk::reverse(x) + gk::gather(x, indices) + gk::scalar(ten), {14, 13});

  const auto table = gk::repeat_rows(x, 3) - gk::transpose(gk::repeat_cols(x, 3) * 2.0F);
  expect(table.rows() == 3 && table.cols() == 2 && size_of_expression(table) == 6);
  gk::device_matrix<float> m = gk::similar(table);
  table.evaluate_into(m);
  expect_elements(m, {-1, -2, -1, -2, -1, -2});
  expect_elements(gk::eval(x), {1, 2});
  expect_elements(gk::hcat(m.block(0, 0, 2, 1), x), {-1, 1, -1, 2});
  expect_elements(gk::vcat(m.block(0, 0, 1, 2), m.block(1, 0, 1, 2)), {-1, -2, -1, -2});
}

inline void use_callables() {
  gk::device_vector<float> x(2);
  gk::fill(x, 1);
  const auto twice = [] GPUKIT_FN(float a) { return 2 * a; };
  const auto add = [] GPUKIT_FN(float a, float b) { return a + b; };
  gk::transform(x, x, twice);
  gk::transform(x, x, x, add);
  gk::transform_async(x, x, twice);
  gk::transform_async(x, x, x, add);
  expect_elements(gk::elementwise(add, x, x), {32, 32});

  const auto cells = x.view();
  const auto at_index = [=] GPUKIT_FN(std::size_t i) { cells[i] += 1; };
  const auto at_cell = [=] GPUKIT_FN(std::size_t i, std::size_t j) { cells[i + j] *= 2; };
  gk::for_each_index(2, at_index);
  gk::for_each_index_async(1, at_index);
  gk::for_each_index(1, 2, at_cell);
  gk::for_each_index_async(1, 1, at_cell);
  expect_elements(x, {72, 34});
}

inline void use_expressions() {
  use_operators();
  use_maths();
  use_generators();
  use_rearranging();
  use_callables();
}

}  // namespace released
