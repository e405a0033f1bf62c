// Which matrices the solvers refuse as singular, and which they must still solve.
#include <catch2/catch_template_test_macros.hpp>
#include <gpukit/linalg.hpp>

#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <vector>

#include "support/checks.hpp"

namespace {

template <class Call>
bool is_refused(const Call& call) {
  try {
    static_cast<void>(call());
  } catch (const gk::numerical_error&) {
    return true;
  }
  return false;
}

template <class T, class Element>
gk::device_matrix<T> matrix_of(std::size_t rows, std::size_t cols, Element element) {
  std::vector<T> cells(rows * cols);
  for (std::size_t i = 0; i < rows * cols; ++i) {
    cells[i] = static_cast<T>(element(i / cols, i % cols));
  }
  return {rows, cols, cells};
}

/// The product of two matrices of small integers, whose rank is at most `rank`.
class low_rank {
 public:
  low_rank(std::size_t side, std::size_t rank, std::mt19937& random)
      : rank_(rank), left_(side * rank), right_(side * rank) {
    for (int& x : left_) x = static_cast<int>(random() % 19) - 9;
    for (int& x : right_) x = static_cast<int>(random() % 19) - 9;
  }

  [[nodiscard]] double at(std::size_t i, std::size_t j, bool symmetric = false) const {
    int sum = 0;
    for (std::size_t k = 0; k < rank_; ++k) {
      sum += left_[i * rank_ + k] * (symmetric ? left_ : right_)[j * rank_ + k];
    }
    return sum;
  }

 private:
  std::size_t rank_;
  std::vector<int> left_, right_;
};

}  // namespace

TEST_CASE("a singular matrix whose last pivot is several rounding errors is refused",
          "[sanitize]") {
  const gk::device_matrix<double> a{{8, 4, 8}, {7, 4, 2}, {31, 16, 26}};
  const std::vector<double> b{1, 1, 0};
  CHECK_REFUSED(gk::numerical_error, gk::solve(a, b), "singular", "pivot 2 ");
  using number = gk::complex<double>;
  const gk::device_matrix<number> turned = a * number(2, -3);
  CHECK_REFUSED(gk::numerical_error, gk::lu(turned), "singular", "pivot 2 ");
}

TEMPLATE_TEST_CASE("exactly singular matrices of small integers are refused", "", float, double) {
  std::mt19937 random(14);  // NOLINT(bugprone-random-generator-seed): it must repeat
  int passed_lu = 0, passed_scaled = 0, passed_cholesky = 0, passed_qr = 0;
  for (std::size_t trial = 0; trial < 600; ++trial) {
    const std::size_t n = trial % 2 == 0 ? 3 : 4 + trial % 17;
    const low_rank a(n + 2, n - (trial % 7 == 0 ? 2 : 1), random);
    const auto plain = [&](std::size_t i, std::size_t j) { return a.at(i, j); };
    const auto scaled = [&](std::size_t i, std::size_t j) {
      return std::ldexp(a.at(i, j), static_cast<int>(i * 5 % 7 * 2 + j * 3 % 5 * 10));
    };
    const auto symmetric = [&](std::size_t i, std::size_t j) { return a.at(i, j, true); };
    const auto lean = matrix_of<TestType>(n + trial % 3, n + (trial % 3 == 0 ? 2 : 0), plain);
    passed_lu += !is_refused([&] { return gk::lu(matrix_of<TestType>(n, n, plain)); });
    passed_scaled += !is_refused([&] { return gk::lu(matrix_of<TestType>(n, n, scaled)); });
    passed_cholesky +=
        !is_refused([&] { return gk::cholesky(matrix_of<TestType>(n, n, symmetric)); });
    passed_qr += !is_refused([&] { return gk::least_squares(lean, lean); });
  }
  CHECK(passed_lu == 0);
  CHECK(passed_scaled == 0);
  CHECK(passed_cholesky == 0);
  CHECK(passed_qr == 0);
}

TEMPLATE_TEST_CASE("ill-conditioned and badly scaled systems still solve", "", float, double) {
  constexpr bool is_double = sizeof(TestType) == 8;
  const double tolerance = 100 * std::numeric_limits<TestType>::epsilon();
  // The residual of each row, beside the size of that row's terms.
  const auto check_solves = [&](const gk::device_matrix<TestType>& a, const auto& solve) {
    const std::size_t n = a.rows();
    const std::vector<TestType> cells = a.to_host();
    std::vector<TestType> b(n);
    for (std::size_t i = 0; i < n; ++i) b[i] = cells[i * n];
    const std::vector<TestType> x = solve(a, b).to_host();
    for (std::size_t i = 0; i < n; ++i) {
      double residual = -b[i], size = 0;
      for (std::size_t j = 0; j < n; ++j) {
        residual += double{cells[i * n + j]} * x[j];
        size += std::fabs(double{cells[i * n + j]} * x[j]);
      }
      CHECK(std::fabs(residual) <= tolerance * size);
    }
  };
  const auto by_lu = [](const auto& a, const auto& b) { return gk::solve(a, b); };
  const auto by_cholesky = [](const auto& a, const auto& b) { return gk::cholesky(a).solve(b); };
  const auto by_qr = [](const auto& a, const auto& b) { return gk::least_squares(a, b); };

  for (std::size_t n = 2; n <= (is_double ? 12 : 6); ++n) {
    CAPTURE(n);
    const auto hilbert = [](std::size_t i, std::size_t j) {
      return 1 / static_cast<double>(i + j + 1);
    };
    check_solves(matrix_of<TestType>(n, n, hilbert), by_lu);
    check_solves(matrix_of<TestType>(n, n, hilbert), by_cholesky);
    if (n < (is_double ? 12 : 6)) check_solves(matrix_of<TestType>(n, n, hilbert), by_qr);
  }
  for (const int spread : {3, is_double ? 40 : 5}) {
    CAPTURE(spread);
    const auto scaled = [&](std::size_t i, std::size_t j) {
      const double cell = i == j ? 9 : 1 / static_cast<double>(i + 2 * j + 1);
      return cell * std::pow(10, spread * (static_cast<int>(i) - static_cast<int>(j * 3 % 5)));
    };
    check_solves(matrix_of<TestType>(5, 5, scaled), by_lu);
  }
  const TestType huge = std::numeric_limits<TestType>::max() / 1000;
  check_solves({{huge, huge}, {0, 1 / huge}}, by_lu);
}
