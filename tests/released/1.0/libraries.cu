// Uses each public name of the opt-in headers for sorting, transforms, solvers and sparse matrices.
#include <gpukit/fft.hpp>
#include <gpukit/linalg.hpp>
#include <gpukit/sort.hpp>
#include <gpukit/sparse.hpp>

#include <functional>
#include <utility>

#include "expect.hpp"

namespace released {
namespace {

using vector = gk::device_vector<float>;
using matrix = gk::device_matrix<float>;
using number = gk::complex<float>;

struct is_odd {
  GPUKIT_FN bool operator()(int x) const { return x % 2 != 0; }
};

void use_sort() {
  gk::device_vector<int> x{3, 1, 2}, out(3);
  expect_elements(gk::copy_if(x, is_odd{}), {3, 1});
  expect(gk::copy_if(x, out, is_odd{}) == 2 && out.get(1) == 1);
  expect_elements(gk::argsort<int>(x), {1, 2, 0});
  gk::device_vector<int> keys = x;
  gk::sort_by_key(keys, out);
  expect_elements(out, {1, 0, 3});
  gk::sort(x);
  expect_elements(x, {1, 2, 3});
  static_assert(requires(std::greater<> order) {
    gk::sort(x, order);
    gk::sort_by_key(x, out, order);
    { gk::argsort(x, order) } -> std::same_as<gk::device_vector<std::size_t>>;
  });
}

template <class Array>
void expect_real(const Array& actual, const std::vector<double>& expected,
                 place caller = place::current()) {
  const std::vector<number> values = actual.to_host();
  expect(values.size() == expected.size(), caller);
  for (std::size_t i = 0; i < values.size(); ++i) {
    expect(near(values[i].real(), expected[i]) && near(values[i].imag(), 0), caller);
  }
}

void use_fft() {
  const vector x{3, 1};
  const gk::device_vector<number> spectrum = gk::fft(x);
  expect_real(spectrum, {4, 2});
  expect_real(gk::ifft(spectrum), {3, 1});
  expect_real(gk::rfft(x), {4, 2});
  expect_elements(gk::irfft(spectrum), {3, 1});
  expect_elements(gk::irfft(spectrum, 2), {3, 1});
  gk::device_matrix<number> m = gk::fft2(matrix{{1, 2}, {3, 4}});
  expect_real(m, {10, -2, -4, 0});
  expect_real(gk::ifft2(m), {1, 2, 3, 4});
  static_assert(requires(matrix real) {
    gk::fft(m, m);
    gk::ifft(m, m);
    gk::rfft(real, m);
    gk::irfft(m, real);
    gk::fft2(m, m);
    gk::ifft2(m, m);
  });

  using plan = gk::fft_plan<float>;
  static_assert(std::same_as<plan::value_type, float> && std::same_as<plan::spectrum_type, number>);
  plan made(2), moved;
  moved = plan(std::move(made));
  expect(moved.rows() == 1 && moved.length() == 2 && plan(3, 8).bins() == 5);
  expect_real(moved.forward(x), {4, 2});
  expect_elements(moved.inverse(spectrum), {3, 1});
  static_assert(requires(vector signal, gk::device_vector<number> bins) {
    moved.forward(signal, bins);
    moved.inverse(bins, signal);
  });
  expect_real(gk::fft_plan<number>::two_dimensional(2, 2).inverse(m), {1, 2, 3, 4});
}

template <class Factors>
void use_factors(const Factors& factors, const matrix& a, const vector& b) {
  static_assert(std::same_as<typename Factors::value_type, float>);
  expect(factors.size() == 2 && Factors().size() == 0);
  expect_elements(factors.solve(b), {1, 2});
  vector x(2);
  Factors(a).solve(b, x);
  expect_elements(x, {1, 2});
}

void use_linalg() {
  const matrix a{{4, 2}, {2, 3}};
  const vector b{8, 8};
  expect_elements(gk::solve(a, b), {1, 2});
  expect_elements(gk::least_squares(a, b), {1, 2});
  use_factors<gk::lu_factorization<float>>(gk::lu(a), a, b);
  use_factors<gk::cholesky_factorization<float>>(gk::cholesky(a), a, b);
  expect_throw<gk::numerical_error>([] { (void)gk::lu(matrix{{1, 2}, {2, 4}}); });
}

void use_sparse() {
  using csr = gk::csr_matrix<float>;
  static_assert(std::same_as<csr::value_type, float> &&
                std::same_as<csr::index_type, std::int32_t>);
  const gk::triplet<float> entry(0, 1, 2);
  static_assert(std::same_as<gk::triplet<float>::value_type, float>);
  expect(entry.row == 0 && entry.col == 1 && entry.value == 2 && gk::triplet<float>().value == 0);

  const csr a(2, 2, {entry, {1, 1, 3}});
  expect(a.rows() == 2 && a.cols() == 2 && a.nonzeros() == 2 && csr(2, 3).nonzeros() == 0);
  expect_elements(a.row_offsets(), {0, 1, 2});
  expect_elements(a.col_indices(), {1, 1});
  expect_elements(a.values(), {2, 3});
  expect_elements(csr::from_triplets(2, 2, {0, 1}, {1, 1}, {2, 3}).to_dense(), {0, 2, 0, 3});
  expect_elements(csr(2, 2, {0, 1, 2}, {1, 1}, {2, 3}).to_dense(), {0, 2, 0, 3});
  csr b(a.to_dense()), c;
  c.swap(b);
  b = csr(c);
  c = b;
  c.values().set(0, 5);
  expect_elements(c.to_dense(), {0, 5, 0, 3});

  const vector x{1, 1};
  vector y(2);
  gk::matmul(a, x, y);
  gk::matmul(a, x, y, {.alpha = 2, .beta = 1});
  expect_elements(y, {6, 9});
  expect_elements(gk::matmul(a, x, {.alpha = 2}), {4, 6});
  const gk::transposed_csr_view<float> turned = gk::transpose(a);
  static_assert(std::same_as<gk::transposed_csr_view<float>::value_type, float>);
  expect(turned.rows() == 2 && turned.cols() == 2 && &gk::transpose(turned) == &a);
  expect(&gk::transposed_csr_view<float>(a).original() == &a);
  expect_elements(gk::matmul(turned, x), {0, 5});
}

}  // namespace
}  // namespace released

int main() {
  released::use_sort();
  released::use_fft();
  released::use_linalg();
  released::use_sparse();
}
