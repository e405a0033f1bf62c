#include <catch2/catch_template_test_macros.hpp>
#include <gpukit/linalg.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "support/checks.hpp"

namespace {

using exact = std::complex<double>;
using matrix = gk::device_matrix<double>;
using vector = gk::device_vector<double>;
using sizes = std::pair<std::size_t, std::size_t>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The reference arithmetic, on the host.
struct table {
  std::size_t rows, cols;
  std::vector<exact> cells = std::vector<exact>(rows * cols);

  exact& operator()(std::size_t i, std::size_t j) { return cells[i * cols + j]; }
  exact operator()(std::size_t i, std::size_t j) const { return cells[i * cols + j]; }
};

table product(const table& a, const table& b) {
  table c{a.rows, b.cols};
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t k = 0; k < a.cols; ++k) {
      for (std::size_t j = 0; j < b.cols; ++j) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

table adjoint(const table& a) {
  table h{a.cols, a.rows};
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t j = 0; j < a.cols; ++j) h(j, i) = std::conj(a(i, j));
  }
  return h;
}

table minus(table a, const table& b) {
  for (std::size_t i = 0; i < a.cells.size(); ++i) a.cells[i] -= b.cells.at(i);
  return a;
}

double length(const table& a) {
  double squares = 0;
  for (const exact z : a.cells) squares += std::norm(z);
  return std::sqrt(squares);
}

template <class T>
constexpr double tolerance = 30 * std::numeric_limits<gk::detail::real_part<T>>::epsilon();

/// Every element is exact in single precision.
template <class T>
table random_table(std::size_t rows, std::size_t cols, std::size_t seed) {
  std::mt19937_64 engine(seed);
  const auto draw = [&] { return static_cast<double>(engine() % 255) / 128 - 0.99609375; };
  table a{rows, cols};
  for (exact& z : a.cells) z = {draw(), gk::detail::complex_number<T> ? draw() : 0};
  return a;
}

template <class T>
gk::device_matrix<T> on_device(const table& a) {
  std::vector<T> values;
  for (const exact z : a.cells) {
    if constexpr (gk::detail::complex_number<T>) {
      values.emplace_back(gk::complex<double>(z));
    } else {
      values.push_back(static_cast<T>(z.real()));
    }
  }
  return gk::device_matrix<T>(a.rows, a.cols, values);
}

template <class T>
table on_host(const gk::device_matrix<T>& a) {
  table values{a.rows(), a.cols(), {}};
  for (const T x : a.to_host()) {
    const gk::complex<double> z(x);
    values.cells.emplace_back(z.real(), z.imag());
  }
  return values;
}

double backward_error(const table& a, const table& x, const table& b) {
  return length(minus(product(a, x), b)) / (length(a) * length(x) + length(b));
}

bool near(const std::vector<double>& actual, const std::vector<double>& expected) {
  return std::ranges::equal(actual, expected,
                            [](double x, double y) { return std::abs(x - y) < 1e-12; });
}

}  // namespace

TEMPLATE_TEST_CASE("square systems leave small residuals, and their inputs unchanged", "", float,
                   double, gk::complex<float>, gk::complex<double>) {
  for (const auto& [n, k] : std::vector<sizes>{{1, 1}, {2, 5}, {33, 1}, {70, 67}, {131, 3}}) {
    CAPTURE(n, k);
    const table a = random_table<TestType>(n, n, n), b = random_table<TestType>(n, k, n + 1);
    const auto left = on_device<TestType>(a), right = on_device<TestType>(b);
    CHECK(backward_error(a, on_host(gk::solve(left, right)), b) < tolerance<TestType>);
    CHECK(on_host(left).cells == a.cells);

    table definite = product(a, adjoint(a));
    for (std::size_t i = 0; i < n; ++i) definite(i, i) += 1;
    const auto factor = gk::cholesky(on_device<TestType>(definite));
    CHECK(factor.size() == n);
    CHECK(backward_error(definite, on_host(factor.solve(right)), b) < tolerance<TestType>);
    CHECK(on_host(right).cells == b.cells);
  }
}

TEMPLATE_TEST_CASE("least squares minimises the residual, or else the solution", "", float, double,
                   gk::complex<float>, gk::complex<double>) {
  for (const auto& [m, n] :
       std::vector<sizes>{{1, 1}, {5, 1}, {40, 40}, {300, 67}, {3000, 3}, {70'000, 3}}) {
    CAPTURE(m, n);
    const std::size_t k = m % 3 + 1;
    const table a = random_table<TestType>(m, n, m), b = random_table<TestType>(m, k, m + 1);
    const auto tall = on_device<TestType>(a);
    const table x = on_host(gk::least_squares(tall, on_device<TestType>(b)));
    CHECK(length(product(adjoint(a), minus(product(a, x), b))) <
          tolerance<TestType> * length(a) * (length(a) * length(x) + length(b)));
    CHECK(on_host(tall).cells == a.cells);

    // Of all the solutions of a wide system, only the shortest is a combination of its rows.
    const table wide = adjoint(a), shortest = product(a, random_table<TestType>(n, k, 7));
    const table found = on_host(
        gk::least_squares(on_device<TestType>(wide), on_device<TestType>(product(wide, shortest))));
    const double condition = m == n ? 1000 : 10;
    CHECK(length(minus(found, shortest)) < condition * tolerance<TestType> * length(shortest));
  }
}

TEST_CASE("least squares takes ten million rows", "[large]") {
  constexpr int rows = 10'000'001;
  const vector x = gk::linspace(0.0, 1.0, rows);
  const auto line = gk::least_squares(gk::hcat(gk::ones<double>(rows), x), 2 + 3 * x).to_host();
  CHECK(std::abs(line.at(0) - 2) < 1e-9);
  CHECK(std::abs(line.at(1) - 3) < 1e-9);
}

TEST_CASE("the solvers take views, expressions, host ranges and mixed types", "[sanitize]") {
  const matrix padded{{9, 0, 2, 9}, {9, 4, 1, 9}};
  const auto a = padded.block(0, 1, 2, 2);
  const vector b{4, 6};
  CHECK(near(gk::solve(a, b).to_host(), {1, 2}));
  CHECK(near(gk::solve(gk::transpose(a), b).to_host(), {2.5, 1}));
  CHECK(near(gk::solve(a, padded.col(2)).to_host(), {0, 1}));
  CHECK(near(gk::solve(a, gk::transpose(a)).to_host(), {0.5, -0.25, 0, 2}));
  CHECK(near(gk::solve(-matrix(a), b).to_host(), {-1, -2}));

  const int whole[2][2] = {{0, 2}, {4, 1}};
  CHECK(near(gk::solve(whole, std::vector<double>{4, 6}).to_host(), {1, 2}));
  CHECK(near(gk::least_squares(a, gk::managed_buffer<float>{4, 6}).to_host(), {1, 2}));
  const auto z = gk::solve(a, std::vector<std::complex<float>>{{4, 2}, {6, 1}}).to_host();
  CHECK(abs(z.at(1) - gk::complex<double>(2, 1)) < 1e-12);
}

TEST_CASE("the solvers take tensors of one or two axes, and give tensors", "[sanitize]") {
  const gk::device_tensor<double, 3> systems({2, 2, 2}, {9, 2, 9, 0, 9, 4, 9, 8});
  const auto a = gk::slice(systems, gk::all, gk::all, 1);
  const gk::device_tensor<double, 1> b({2}, {20, 2});
  const gk::device_tensor<double, 1> x = gk::solve(a, gk::reverse(b, gk::along(0)));
  STATIC_CHECK(std::is_same_v<decltype(gk::solve(a, b)), gk::device_tensor<double, 1>>);
  CHECK_ELEMENTS(x, {1, 2});
  CHECK_ELEMENTS(gk::matmul(a, x), {2, 20});
}

TEST_CASE("factors write to any output, and behave as containers do", "[sanitize]") {
  matrix a{{0, 2}, {4, 1}};
  auto factors = gk::lu(a);
  factors.solve(a, gk::transpose(a.view()));
  CHECK(near(a.to_host(), {1, 0, 0, 1}));
  matrix both{{4, 7}, {6, 7}};
  factors.solve(both.col(0), both.row(1));
  CHECK(near(both.to_host(), {4, 7, 1, 2}));

  const auto copied = factors;
  const auto moved = std::exchange(factors, {});
  CHECK(factors.size() == 0);
  std::vector<double> x{4, 6};
  copied.solve(x, x);
  CHECK(near(x, {1, 2}));
  CHECK(near(moved.solve(vector{4, 6}).to_host(), {1, 2}));
}

TEST_CASE("cholesky reads only the lower triangle", "[sanitize]") {
  const auto factor = gk::cholesky(matrix{{4, not_a_number}, {2, 3}});
  CHECK(near(factor.solve(vector{8, 8}).to_host(), {1, 2}));
  const gk::device_matrix<gk::complex<double>> a(1, 1, gk::complex<double>(4, 100));
  CHECK(abs(gk::cholesky(a).solve(vector{8}).get(0) - gk::complex<double>(2)) < 1e-12);
}

TEST_CASE("a failed factorization names its pivot") {
  using gk::numerical_error;
  const vector b{1, 2, 3};
  CHECK_REFUSED(numerical_error, gk::lu(matrix{{1, 2}, {2, 4}}), "singular", "pivot 1 ");
  CHECK_REFUSED(numerical_error, gk::solve(matrix(3, 3), b), "singular", "pivot 0 ");
  const matrix rounded{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  CHECK_REFUSED(numerical_error, gk::solve(rounded, b), "singular", "pivot 2 ");
  const matrix huge{{1e308, 1e308}, {-1e308, 1e308}};
  CHECK_REFUSED(numerical_error, gk::lu(huge), "pivot 1 ", "overflowed");

  CHECK_REFUSED(numerical_error, gk::cholesky(matrix{{1, 2}, {2, 1}}), "definite", "pivot 1 ");
  CHECK_REFUSED(numerical_error, gk::cholesky(matrix(2, 2, 2.0)), "definite", "pivot 1 ");
  table diagonal{100, 100};
  for (std::size_t i = 0; i < 100; ++i) diagonal(i, i) = i == 71 ? 0 : 2;
  CHECK_REFUSED(numerical_error, gk::cholesky(on_device<float>(diagonal)), "pivot 71 ");
  CHECK_REFUSED(numerical_error, gk::lu(on_device<float>(diagonal)), "pivot 71 ");

  table dependent = random_table<float>(500, 6, 1);
  for (std::size_t i = 0; i < 500; ++i) dependent(i, 4) = dependent(i, 0) - 3.0 * dependent(i, 2);
  const auto tall = on_device<float>(dependent), wide = on_device<float>(adjoint(dependent));
  CHECK_REFUSED(numerical_error, gk::least_squares(tall, tall), "rank", "pivot 4 ", "column");
  CHECK_REFUSED(numerical_error, gk::least_squares(wide, wide), "rank", "pivot 4 ", "row");
}

TEST_CASE("a badly scaled matrix is not taken for a singular one") {
  CHECK(near(gk::solve(matrix{{1e20, 1e20}, {1, 2}}, vector{3e20, 5}).to_host(), {1, 2}));
  const matrix spread{{1e-100, 0}, {0, 1e100}};
  const vector b{1e-100, 2e100};
  CHECK(near(gk::cholesky(spread).solve(b).to_host(), {1, 2}));
  const vector x = gk::least_squares(matrix{{1e-100, 1e100}, {1e-100, -1e100}}, vector{3, -1});
  CHECK(near({x.get(0) * 1e-100, x.get(1) * 1e100}, {1, 2}));
}

TEST_CASE("NaN is refused in the matrix, and stays in its column on the right") {
  const matrix bad{{1, 0, 0}, {0, 1, HUGE_VAL}, {not_a_number, 0, 1}};
  CHECK_REFUSED(gk::numerical_error, gk::lu(bad), "element (1, 2)", "NaN or infinite");
  CHECK_REFUSED(gk::numerical_error, gk::cholesky(bad), "element (2, 0)");
  CHECK_REFUSED(gk::numerical_error, gk::least_squares(bad.block(0, 0, 2, 3), vector(2)), "(1, 2)");

  const matrix a{{4, 2}, {2, 3}}, b{{not_a_number, 8}, {1, 8}};
  for (const matrix& x : {gk::solve(a, b), gk::cholesky(a).solve(b), gk::least_squares(a, b)}) {
    CHECK(std::isnan(x.get(0, 0)));
    CHECK(near({x.get(0, 1), x.get(1, 1)}, {1, 2}));
  }
}

TEST_CASE("the solvers refuse wrong shapes and sizes past the limit") {
  using gk::argument_error;
  const matrix a{{4, 2}, {2, 3}}, tall(3, 2);
  vector three(3);
  CHECK_REFUSED(argument_error, gk::lu(tall), "square", "3 x 2");
  CHECK_REFUSED(argument_error, gk::cholesky(tall), "square", "3 x 2");
  CHECK_REFUSED(argument_error, gk::solve(tall, three), "square", "least_squares");
  CHECK_REFUSED(argument_error, gk::solve(a, three), "needs 2 rows", "has 3");
  CHECK_REFUSED(argument_error, gk::least_squares(a, tall), "needs 2 rows", "has 3");
  CHECK_REFUSED(argument_error, gk::lu(a).solve(vector(2), three), "sizes must match");
  const std::size_t many = std::size_t{1} << 31;
  CHECK_REFUSED(argument_error, gk::solve(matrix(), matrix(0, many)), "at most 2147483647");
  CHECK_REFUSED(argument_error, gk::least_squares(matrix(0, many), vector()), "2147483648");
}

TEST_CASE("the solvers take empty input") {
  const matrix a{{4, 2}, {2, 3}};
  CHECK(gk::solve(matrix(), vector()).empty());
  CHECK(gk::cholesky(matrix()).solve(matrix(0, 3)).cols() == 3);
  CHECK(gk::solve(a, matrix(2, 0)).rows() == 2);
  CHECK(gk::least_squares(a, matrix(2, 0)).rows() == 2);
  CHECK(gk::least_squares(matrix(3, 0), vector(3)).empty());
  CHECK_ELEMENTS(gk::least_squares(matrix(0, 2), vector()), {0, 0});
}

TEST_CASE("threads solve at once, on their own streams, with shared factors") {
  const table a = random_table<double>(50, 50, 1);
  const matrix left = on_device<double>(a);
  const auto factors = gk::lu(left);
  std::vector<double> errors(4);
  std::vector<std::thread> threads;
  threads.reserve(errors.size());
  for (std::size_t t = 0; t < errors.size(); ++t) {
    threads.emplace_back([&, t] {
      const gk::stream own;
      const gk::stream_scope scope(own);
      for (std::size_t round = 0; round < 3; ++round) {
        const table b = random_table<double>(50, 2, 10 * t + round);
        const matrix right = on_device<double>(b);
        for (const matrix& x :
             {factors.solve(right), gk::solve(left, right), gk::least_squares(left, right)})
          errors[t] += backward_error(a, on_host(x), b);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const double error : errors) CHECK(error < 9 * tolerance<double>);
}

TEST_CASE("a graph refuses the solvers") {
  const matrix a{{4, 2}, {2, 3}};
  vector b{8, 8};
  const auto factors = gk::lu(a);
  CHECK_REFUSED(gk::argument_error, gk::graph::record([&] { (void)gk::lu(a); }), "a graph cannot");
  CHECK_REFUSED(gk::argument_error, gk::graph::record([&] { factors.solve(b, b); }), "solver");
  CHECK(near(factors.solve(b).to_host(), {1, 2}));
}

#if !GPUKIT_CUDA
TEST_CASE("factors are refused on another device, but can be destroyed there", "[alone]") {
  gk::emulation::set_device_count(2);
  {
    auto factors = gk::lu(matrix{{4, 2}, {2, 3}});
    const gk::device_scope other(1);
    const vector b{8, 8};
    CHECK_REFUSED(gk::argument_error, factors.solve(b), "on device 0", "device 1 is current");
    factors = {};
  }
  gk::emulation::set_device_count(1);
}
#endif

TEST_CASE("cholesky's factor writes over its right-hand side") {
  const gk::cholesky_factorization<double> factor(matrix{{4, 2}, {2, 3}});
  vector x{8, 8};
  factor.solve(x, x);
  CHECK(near(x.to_host(), {1, 2}));
}
