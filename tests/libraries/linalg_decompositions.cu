// eigh, svd and qr by the products of their factors, and determinants. tests/numpy holds the values
// to NumPy.
#include <catch2/catch_template_test_macros.hpp>
#include <gpukit/linalg.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <vector>

#include "support/checks.hpp"
#include "support/data.hpp"

namespace {

// A matrix on the host, for plain loops.
struct plain_matrix {
  std::size_t rows, cols;
  std::vector<std::complex<double>> cells = std::vector<std::complex<double>>(rows * cols);

  template <class T>
  static plain_matrix of(const gk::device_matrix<T>& m) {
    plain_matrix copy{m.rows(), m.cols(), {}};
    for (const T& x : m.to_host())
      copy.cells.push_back(gk::detail::convert<gk::complex<double>>(x));
    return copy;
  }

  template <class Real>
  static plain_matrix diagonal(const std::vector<Real>& values) {
    plain_matrix made{values.size(), values.size()};
    for (std::size_t i = 0; i < made.rows; ++i) made.cells[i * (made.cols + 1)] = values[i];
    return made;
  }

  [[nodiscard]] plain_matrix adjoint() const {
    plain_matrix turned{cols, rows};
    for (std::size_t i = 0; i < cells.size(); ++i)
      turned.cells[i % cols * rows + i / cols] = std::conj(cells[i]);
    return turned;
  }

  plain_matrix operator*(const plain_matrix& right) const {
    if (cols != right.rows) throw std::length_error("the factors do not fit");
    plain_matrix product{rows, right.cols};
    for (std::size_t i = 0; i < product.cells.size(); ++i) {
      for (std::size_t k = 0; k < cols; ++k) {
        product.cells[i] +=
            cells[i / right.cols * cols + k] * right.cells[k * right.cols + i % right.cols];
      }
    }
    return product;
  }

  [[nodiscard]] double distance_to(const plain_matrix& other) const {
    if (rows != other.rows || cols != other.cols) throw std::length_error("the shapes differ");
    double squares = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) squares += std::norm(cells[i] - other.cells[i]);
    return std::sqrt(squares);
  }

  [[nodiscard]] double distance_to_orthonormal() const {
    return (adjoint() * *this).distance_to(diagonal(std::vector<double>(cols, 1)));
  }
};

// Of the distances above, for the sides and the values of these tests.
template <class T>
constexpr double rounding_bound = 4000.0 * std::numeric_limits<gk::detail::real_part<T>>::epsilon();

}  // namespace

TEMPLATE_TEST_CASE("svd and qr rebuild a matrix of any shape and rank", "", float,
                   gk::complex<double>) {
  const std::size_t shapes[][2] = {{0, 3}, {3, 0}, {1, 1}, {1, 5}, {9, 9}, {17, 6}, {6, 17}};
  for (const auto& [rows, cols] : shapes) {
    for (const bool is_rank_one : {false, true}) {
      auto values = test::random_source(rows).values<TestType>(rows * cols);
      if (is_rank_one) std::ranges::fill(values, TestType(3));
      const gk::device_matrix<TestType> a(rows, cols, values);
      const auto [u, s, vh] = gk::svd(a);
      const auto sizes = s.to_host();
      CHECK(sizes.size() == std::min(rows, cols));
      CHECK((std::is_sorted(sizes.rbegin(), sizes.rend()) && (sizes.empty() || sizes.back() >= 0)));
      const plain_matrix product =
          plain_matrix::of(u) * plain_matrix::diagonal(sizes) * plain_matrix::of(vh);
      CHECK(product.distance_to(plain_matrix::of(a)) < rounding_bound<TestType>);
      CHECK(plain_matrix::of(u).distance_to_orthonormal() < rounding_bound<TestType>);
      CHECK(plain_matrix::of(vh).adjoint().distance_to_orthonormal() < rounding_bound<TestType>);

      const auto [q, r] = gk::qr(a);
      const plain_matrix upper = plain_matrix::of(r);
      CHECK((plain_matrix::of(q) * upper).distance_to(plain_matrix::of(a)) <
            rounding_bound<TestType>);
      CHECK(plain_matrix::of(q).distance_to_orthonormal() < rounding_bound<TestType>);
      double below = 0;
      for (std::size_t i = 0; i < upper.cells.size(); ++i)
        below += i / cols > i % cols ? std::abs(upper.cells[i]) : 0;
      CHECK(below == 0);
    }
  }
}

TEMPLATE_TEST_CASE("eigh reads the lower triangle, and parts repeated eigenvalues", "", float,
                   gk::complex<double>) {
  constexpr std::size_t n = 9;
  for (const bool repeats : {false, true}) {
    auto values = test::random_source(1).values<TestType>(n * n);
    plain_matrix whole{n, n};
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        if (repeats) values[i * n + j] = TestType(i == j ? 3 : 1);  // Eight 2s and an 11.
        const std::complex<double> x = gk::detail::convert<gk::complex<double>>(values[i * n + j]);
        whole.cells[j * n + i] = std::conj(x);
        whole.cells[i * n + j] = i == j ? x.real() : x;
        if (i != j) values[j * n + i] = TestType(std::numeric_limits<float>::quiet_NaN());
      }
    }
    const auto found = gk::eigh(gk::device_matrix<TestType>(n, n, values));
    const plain_matrix vectors = plain_matrix::of(found.vectors);
    const auto scales = found.values.to_host();
    CHECK(std::ranges::is_sorted(scales));
    CHECK(vectors.distance_to_orthonormal() < rounding_bound<TestType>);
    CHECK((whole * vectors).distance_to(vectors * plain_matrix::diagonal(scales)) <
          rounding_bound<TestType>);
  }
  CHECK(gk::eigh(gk::device_matrix<TestType>()).values.empty());
}

TEST_CASE("a determinant has the sign of its row exchanges, and outlasts its pivots' range") {
  using matrix = gk::device_matrix<float>;
  CHECK(gk::determinant(matrix()) == 1);
  CHECK(gk::determinant(matrix{{0, 2}, {3, 0}}) == -6);
  CHECK(gk::determinant(matrix{{0, 2, 0}, {0, 0, 3}, {4, 0, 0}}) == 24);
  CHECK(gk::determinant(matrix{{0x1p100F, 0, 0}, {0, 0x1p100F, 0}, {0, 0, 0x1p-120F}}) == 0x1p80F);
  const auto huge = gk::log_determinant(matrix{{0x1p100F, 0}, {0, -0x1p100F}});
  CHECK((huge.sign == -1 && std::abs(huge.log_abs - 200 * std::log(2.0)) < 1e-4));
  const auto zero = gk::log_determinant(matrix{{1, 2}, {2, 4}});
  CHECK((zero.sign == 0 && zero.log_abs == -std::numeric_limits<float>::infinity()));
  using number = gk::complex<double>;
  const gk::device_matrix<number> turning{{number(0, 2), number(1)}, {number(0), number(0, 4)}};
  CHECK(gk::determinant(turning) == number(-8));
}

TEST_CASE("a decomposition refuses NaN and a wrong shape") {
  using gk::argument_error, gk::numerical_error;
  const gk::device_matrix<float> spoilt{{1, 2}, {std::numeric_limits<float>::quiet_NaN(), 4}};
  CHECK_REFUSED(numerical_error, gk::eigh(spoilt), "element (1, 0)", "NaN");
  CHECK_REFUSED(numerical_error, gk::svd(spoilt), "element (1, 0)");
  CHECK_REFUSED(numerical_error, gk::qr(spoilt), "element (1, 0)");
  CHECK_REFUSED(numerical_error, gk::determinant(spoilt), "element (1, 0)");
  CHECK_REFUSED(numerical_error, gk::inverse(gk::device_matrix<float>(2, 2, 1)), "singular");
  const gk::device_matrix<float> wide(2, 3);
  CHECK_REFUSED(argument_error, gk::eigh(wide), "must be square, but is 2 x 3", "svd");
  CHECK_REFUSED(argument_error, gk::determinant(wide), "must be square");
}

// No finite matrix is known to stop both back ends' methods, so the test sets LAPACK's `info`.
TEST_CASE("a decomposition that reports no convergence is refused") {
  namespace linalg = gk::detail::linalg;
  const gk::device_matrix<float> a(2, 3, 1);
  const auto finish = [&](int info, gk::source_location caller = gk::source_location::current()) {
    const linalg::decomposition<float> job(a, linalg::part::whole, false, caller);
    gk::device_span<int>(job.info(), 1).set(0, info);
    job.require_converged("singular values");
  };
  CHECK_NOTHROW(finish(0));
  CHECK_REFUSED(gk::numerical_error, finish(1),
                "singular values of the 2 x 3 matrix did not converge");
}
