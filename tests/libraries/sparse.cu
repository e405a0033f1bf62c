// Building sparse matrices, and multiplying by them. Values are small whole numbers, so a product
// is exact in any order of summing.
#include <catch2/catch_template_test_macros.hpp>
#include <gpukit/gpukit.hpp>
#include <gpukit/sparse.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "support/checks.hpp"

namespace {

using csr = gk::csr_matrix<float>;
using floats = std::vector<float>;
using gk::argument_error;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

template <class T>
std::vector<T> random_values(std::size_t count, unsigned seed) {
  std::minstd_rand engine(seed);
  const auto draw = [&] { return static_cast<float>(engine() % 9) - 4; };
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      value = draw();
    } else {
      value = T{draw(), draw()};
    }
  }
  return values;
}

/// Triplets in no order, some of them at one place, and the plain loop that multiplies by them.
template <class T>
struct problem {
  std::size_t rows, cols;
  std::vector<gk::triplet<T>> entries;

  problem(std::size_t height, std::size_t width, std::size_t count) : rows(height), cols(width) {
    std::minstd_rand engine(static_cast<unsigned>(count));
    for (const T& value : random_values<T>(count, 7)) {
      const std::size_t row = engine() % rows;
      entries.emplace_back(row, engine() % cols, value);
    }
  }

  [[nodiscard]] gk::csr_matrix<T> matrix() const { return {rows, cols, entries}; }

  /// `alpha * a * b + beta * c`, all row after row.
  [[nodiscard]] std::vector<T> times(const std::vector<T>& b, bool transposed = false,
                                     T alpha = T{1}, T beta = {}, std::vector<T> c = {}) const {
    const std::size_t width = b.size() / (transposed ? rows : cols);
    c.resize((transposed ? cols : rows) * width);
    for (T& value : c) value *= beta;
    for (const auto& entry : entries) {
      const auto to = static_cast<std::size_t>(transposed ? entry.col : entry.row);
      const auto from = static_cast<std::size_t>(transposed ? entry.row : entry.col);
      for (std::size_t j = 0; j < width; ++j) {
        c[to * width + j] += alpha * entry.value * b[from * width + j];
      }
    }
    return c;
  }
};

/// Unlike CHECK_ELEMENTS, it lets -0 equal +0.
template <class Array, class T = typename Array::value_type>
bool holds(const Array& actual, const std::vector<T>& expected) {
  return actual.to_host() == expected;
}

/// 1 0 2 0
/// 0 0 0 0
/// 0 3 0 4
csr small_matrix() { return {3, 4, {{2, 3, 4}, {0, 2, 2}, {2, 1, 3}, {0, 0, 1}}}; }

void check_is_small_matrix(const csr& a) {
  CHECK(a.rows() == 3);
  CHECK(a.cols() == 4);
  CHECK(a.nonzeros() == 4);
  CHECK_ELEMENTS(a.row_offsets(), {0, 2, 2, 4});
  CHECK_ELEMENTS(a.col_indices(), {0, 2, 1, 3});
  CHECK_ELEMENTS(a.values(), {1, 2, 3, 4});
}

/// A `rows` x `cols` view into `room`: its first element `offset` in, with `gap` after each line.
gk::matrix_view<float> window(gk::device_vector<float>& room, std::size_t rows, std::size_t cols,
                              bool by_columns, std::size_t offset, std::size_t gap) {
  if (by_columns) std::swap(rows, cols);
  const gk::matrix_view<float> view(room.data() + offset, rows, cols, cols + gap);
  return by_columns ? gk::transpose(view) : view;
}

/// Bits 0 to 2 of `layout` choose b's window, and bits 3 to 5 choose c's.
void check_layout(const problem<float>& p, const csr& a, std::size_t width, unsigned layout) {
  CAPTURE(p.rows, p.cols, width, layout);
  const auto choose = [](auto& room, std::size_t rows, std::size_t cols, unsigned bits) {
    return window(room, rows, cols, (bits & 1) != 0, bits >> 1 & 1, (bits >> 2 & 1) * 3);
  };
  const floats b_values = random_values<float>(p.cols * width, 1);
  const floats c_values = random_values<float>(p.rows * width, 2);
  constexpr std::size_t room = 400;
  gk::device_vector<float> b_room(room, not_a_number), c_room(room, 0.5f);
  const auto b = choose(b_room, p.cols, width, layout);
  const auto c = choose(c_room, p.rows, width, layout >> 3);
  gk::copy(b_values, b);
  gk::copy(c_values, c);

  gk::matmul(a, b, c, {.alpha = 2, .beta = -3});
  const floats product = p.times(b_values, false, 2, -3, c_values);
  CHECK(holds(c, product));
  CHECK(holds(b, b_values));
  CHECK(static_cast<std::size_t>(std::ranges::count(c_room.to_host(), 0.5f)) == room - c.size());

  gk::copy(floats(b.size(), not_a_number), b);
  gk::matmul(gk::transpose(a), c, b);
  CHECK(holds(b, p.times(product, true)));
}

}  // namespace

TEST_CASE("a sparse matrix is built from triplets, its arrays or a dense matrix", "[sanitize]") {
  check_is_small_matrix(small_matrix());
  check_is_small_matrix(
      csr::from_triplets(3, 4, {2, 0, 2, 0, 2}, {3, 2, 1, 0, 3}, {5, 2, 3, 1, -1}));
  check_is_small_matrix(csr(3, 4, {0, 2, 2, 4}, {0, 2, 1, 3}, {1, 2, 3, 4}));
  check_is_small_matrix(csr(3, 4, {0, 3, 3, 5}, {2, 0, 2, 3, 1}, {7, 1, -5, 4, 3}));

  const std::array<std::uint8_t, 4> offsets{0, 2, 2, 4};
  const gk::device_vector<std::uint64_t> columns{0, 2, 1, 3};
  check_is_small_matrix(gk::csr_matrix(3, 4, offsets, columns, gk::iota<float>(4, 1)));

  const gk::device_matrix<float> dense = small_matrix().to_dense();
  CHECK(dense.rows() == 3);
  CHECK_ELEMENTS(dense, {1, 0, 2, 0, 0, 0, 0, 0, 0, 3, 0, 4});
  check_is_small_matrix(gk::csr_matrix(dense));
  const float by_columns[4][3] = {{1, 0, -0.0f}, {0, 0, 3}, {2, 0, 0}, {0, 0, 4}};
  check_is_small_matrix(csr(gk::transpose(by_columns)));
}

TEST_CASE("a sparse matrix keeps listed zeros and NaN, and sums duplicates in order") {
  const csr cancelled(1, 2, {{0, 1, 1e8f}, {0, 0, 0}, {0, 1, 1}, {0, 1, -1e8f}});
  CHECK_ELEMENTS(cancelled.values(), {0, 0});
  const csr with_nan(gk::device_matrix<float>{{0, not_a_number}});
  CHECK_ELEMENTS(with_nan.col_indices(), {1});
}

TEMPLATE_TEST_CASE("triplets on the device give the bits that they give on the host", "[sanitize]",
                   float, gk::complex<double>) {
  using matrix = gk::csr_matrix<TestType>;
  const std::size_t sizes[][3] = {{1, 1, 300},   {3, 4, 0},      {5, 7, 1},
                                  {900, 5, 400}, {40, 50, 9000}, {3, (1U << 31) - 1, 50}};
  for (const auto& [rows, cols, count] : sizes) {
    CAPTURE(rows, cols, count);
    problem<TestType> p(rows, cols, count);
    std::vector<std::uint16_t> row_indices;
    std::vector<int> col_indices;
    std::vector<TestType> values;
    for (auto& entry : p.entries) {
      entry.value = entry.value / TestType(static_cast<float>(values.size() + 3));  // Sums round.
      row_indices.push_back(static_cast<std::uint16_t>(entry.row));
      col_indices.push_back(static_cast<int>(entry.col));
      values.push_back(entry.value);
    }
    const matrix expected = p.matrix();
    const gk::device_vector<gk::triplet<TestType>> entries(p.entries);
    const gk::device_vector<int> stored_cols(col_indices);
    for (const matrix& a :
         {matrix(rows, cols, entries),
          matrix::from_triplets(rows, cols, row_indices, stored_cols + 0, values)}) {
      CHECK(a.row_offsets().to_host() == expected.row_offsets().to_host());
      CHECK(a.col_indices().to_host() == expected.col_indices().to_host());
      CHECK(a.values().to_host() == expected.values().to_host());
    }
  }
}

TEST_CASE("triplets on the device stay there, and a bad one is named") {
  gk::device_vector<int> places = gk::iota<int>(10'000) % 100;
  const gk::device_vector<float> ones(places.size(), 1);
  {
    const gk::detail::copy_counter copies;
    CHECK(csr::from_triplets(100, 200, places, places * 2, ones).nonzeros() == 100);
    CHECK(copies.account.bytes < 100);
  }
  places.set(7, -1);
  CHECK_REFUSED(argument_error, csr::from_triplets(100, 200, places, places * 2, ones),
                "row -1 of entry 7");
  places.set(7, 100);
  CHECK_REFUSED(argument_error, csr::from_triplets(100, 200, places, places * 2, ones),
                "row 100 of entry 7");
  CHECK_REFUSED(argument_error, csr::from_triplets(101, 200, places, places * 2, ones),
                "column 200 of entry 7");
}

TEST_CASE("a bad description of a sparse matrix is refused") {
  CHECK_REFUSED(argument_error, csr(-1, 2), "row count -1 is negative");
  CHECK_REFUSED(argument_error, csr(1LL << 31, 2), "2147483648 rows", "2147483647");
  CHECK_REFUSED(argument_error, csr(2, 1LL << 32), "4294967296 columns", "2147483647");
  CHECK_REFUSED(argument_error, csr(2, 3, {{0, 0, 1}, {2, 0, 1}}), "row 2 of entry 1", "2 rows");
  CHECK_REFUSED(argument_error, csr(2, 3, {{0, 3, 1}}), "column 3 of entry 0", "3 columns");
  CHECK_REFUSED(argument_error, csr(2, 3, {{-1, 0, 1}}), "row -1");
  CHECK_REFUSED(argument_error, csr(2, 3, {{0, 1LL << 32, 1}}), "column 4294967296");
  CHECK_REFUSED(argument_error, csr(0, 0, {{0, 0, 1}}), "0 rows");
  CHECK_REFUSED(argument_error, csr::from_triplets(2, 3, {0}, {0, 1}, {1, 2}), "one row index");
  CHECK_REFUSED(argument_error, csr::from_triplets(2, 3, {0, 1}, {0}, {1, 2}), "one column index");

  CHECK_REFUSED(argument_error, csr(2, 3, {0, 1}, {0}, {1}), "need 3 row offsets", "are 2");
  CHECK_REFUSED(argument_error, csr(2, 3, {1, 1, 1}, {0}, {1}), "first row offset", "is 1");
  CHECK_REFUSED(argument_error, csr(2, 3, {0, 2, 1}, {0}, {1}), "decrease", "2 is 1 after 2");
  CHECK_REFUSED(argument_error, csr(2, 3, {0, -1, 1}, {0}, {1}), "decrease", "-1");
  CHECK_REFUSED(argument_error, csr(2, 3, {0, 1, 2}, {0}, {1}), "last row offset", "is 2");
  CHECK_REFUSED(argument_error, csr(1, 3, {0, (1LL << 32) + 1}, {0}, {1}), "4294967297");
  CHECK_REFUSED(argument_error, csr(1, 3, {0, 1}, {0}, {1, 2}), "2 values and 1 indices");
  CHECK_REFUSED(argument_error, csr(1, 3, {0, 1}, {3}, {1}), "column 3 of entry 0");
  CHECK_REFUSED(argument_error, csr(1, 3, {0, 1}, {-1}, {1}), "column -1");

  const auto zeros = gk::zeros<int>(1LL << 31);
  const auto ones = gk::ones<float>(1LL << 31);
  CHECK_REFUSED(argument_error, csr(1, 1, {0, 1}, zeros, ones), "2147483648 entries");
}

TEST_CASE("a sparse product of the wrong shapes is refused, and writes nothing") {
  const csr a = small_matrix();
  gk::device_vector<float> three(3, 9), four(4, 9);
  gk::device_matrix<float> b(4, 2), c(2, 3);
  CHECK_REFUSED(argument_error, gk::matmul(a, three), "3 x 4", "3 elements");
  CHECK_REFUSED(argument_error, gk::matmul(gk::transpose(a), four, four), "4 x 3", "4 elements");
  CHECK_REFUSED(argument_error, gk::matmul(a, four, four), "3 x 1", "4 elements");
  CHECK_REFUSED(argument_error, gk::matmul(a, b, c), "3 x 2", "2 x 3");
  CHECK_REFUSED(argument_error, gk::matmul(a, four, {.beta = 1}), "beta");
  CHECK_REFUSED(argument_error, gk::matmul(a, gk::ones<float>(4, 1LL << 31)), "2147483647");
  CHECK_ELEMENTS(four, {9, 9, 9, 9});
}

TEST_CASE("a sparse product takes a bias and an activation", "[sanitize]") {
  const gk::device_matrix<float> b{{1, -1}, {2, -2}, {3, -3}, {4, -4}};
  gk::device_matrix<float> c(3, 2, 1);
  gk::matmul(small_matrix(), b, c,
             {.alpha = 2, .beta = 1, .bias = c.row(0), .activation = gk::activation::relu});
  CHECK_ELEMENTS(c, {16, 0, 2, 2, 46, 0});
  CHECK_ELEMENTS(gk::matmul(small_matrix(), b.col(0), {.bias = {1, 2, 3}}), {8, 2, 25});
  CHECK_REFUSED(gk::argument_error, gk::matmul(small_matrix(), b, {.bias = b.col(0)}), "4 elements",
                "3 x 2");
}

TEMPLATE_TEST_CASE("sparse products agree with a plain loop", "", float, double, gk::complex<float>,
                   gk::complex<double>) {
  using number = TestType;
  const number alpha = random_values<number>(1, 3)[0] + number(5);
  const number beta = random_values<number>(1, 4)[0] - number(5);
  const problem<number> problems[] = {{1, 1, 3},      {1, 700, 900},     {700, 1, 900},
                                      {37, 53, 4000}, {3001, 2003, 500}, {1500, 1100, 30'000}};
  for (const auto& p : problems) {
    CAPTURE(p.rows, p.cols);
    const gk::csr_matrix<number> a = p.matrix();
    const auto check_products = [&](const auto& left, bool transposed) {
      for (const std::size_t width : {1U, 2U, 33U}) {
        CAPTURE(transposed, width);
        const auto b_values = random_values<number>(left.cols() * width, 1);
        const auto c_values = random_values<number>(left.rows() * width, 2);
        const gk::device_matrix<number> b(left.cols(), width, b_values);
        gk::device_matrix<number> c(left.rows(), width, number(not_a_number));
        gk::matmul(left, b, c);
        CHECK(holds(c, p.times(b_values, transposed)));
        gk::copy(c_values, c);
        gk::matmul(left, b, c, {.alpha = alpha, .beta = beta});
        CHECK(holds(c, p.times(b_values, transposed, alpha, beta, c_values)));
        CHECK(holds(gk::matmul(left, b, {.alpha = alpha}), p.times(b_values, transposed, alpha)));
      }
    };
    check_products(a, false);
    check_products(gk::transpose(a), true);
  }

  const problem<number> p(40, 30, 100);
  std::vector<number> identity(30 * 30);
  for (std::size_t i = 0; i < 30; ++i) identity[i * 31] = number(1);
  const auto dense = p.matrix().to_dense();
  CHECK(holds(dense, p.times(identity)));
  CHECK(holds(gk::csr_matrix(dense).to_dense(), p.times(identity)));
}

TEST_CASE("a sparse product takes views of any order, offset and stride") {
  for (const problem<float>& p : {problem<float>(9, 7, 30), problem<float>(1, 6, 4)}) {
    const csr a = p.matrix();
    for (const std::size_t width : {1U, 4U, 5U}) {
      for (unsigned layout = 0; layout < 64; ++layout) check_layout(p, a, width, layout);
    }
  }
}

TEST_CASE("a sparse product takes any kind of array", "[sanitize]") {
  const csr a = small_matrix();
  const floats x{1, 2, 3, 4};
  const floats expected{7, 0, 22};
  const gk::device_vector<float> returned = gk::matmul(a, x);
  CHECK(holds(returned, expected));
  CHECK(holds(gk::matmul(a, gk::iota<float>(4, 1)), expected));
  CHECK(holds(gk::matmul(gk::transpose(gk::transpose(a)), x), expected));

  floats on_host(3, 1);
  gk::matmul(a, gk::pinned_buffer<float>(x), on_host, {.beta = 2});
  CHECK(on_host == floats{9, 2, 24});
  gk::pinned_buffer<float> pinned(3, 1);
  gk::matmul(a, gk::managed_buffer<float>(x), pinned, {.beta = 2});
  CHECK(floats(pinned.begin(), pinned.end()) == on_host);

  gk::device_vector<float> offset{0, 1, 2, 3, 4, 0, 0, 0, 9};
  gk::matmul(a, offset.subspan(1, 4), offset.subspan(5, 3));
  CHECK(holds(offset, {0, 1, 2, 3, 4, 7, 0, 22, 9}));

  // A column stands for a 3 x 2 matrix, neither of whose strides is then 1.
  gk::device_matrix<float> tall(6, 2, 9);
  gk::matmul(a, gk::device_matrix<float>(4, 2, {1, 1, 2, 1, 3, 1, 4, 1}), tall.col(0));
  CHECK(holds(tall, {7, 9, 3, 9, 0, 9, 0, 9, 22, 9, 7, 9}));
}

TEST_CASE("a sparse product takes tensors of one or two axes", "[sanitize]") {
  const csr a(gk::device_matrix<float>{{1, 0}, {2, 3}});
  gk::device_tensor<float, 3> t({2, 2, 2}, {1, 9, 2, 9, 3, 9, 4, 9});
  const auto b = gk::slice(t, gk::all, gk::all, 0);
  const gk::device_tensor<float, 2> c = gk::matmul(a, b);
  CHECK_ELEMENTS(c, {1, 2, 11, 16});
  gk::matmul(a, b, gk::slice(t, gk::range({}, {}, -1), gk::all, 1));
  CHECK_ELEMENTS(t, {1, 11, 2, 16, 3, 1, 4, 2});
}

TEST_CASE("a sparse product may have over a million columns") {
  const problem<float> p(2, 2, 5);
  const csr a = p.matrix();
  constexpr std::size_t width = (1 << 20) + 1;
  const floats values = random_values<float>(2 * width, 1);
  const floats expected = p.times(values);
  const gk::device_matrix<float> b(2, width, values);
  CHECK(holds(gk::matmul(a, b), expected));
  gk::device_matrix<float> c(width, 2);
  gk::matmul(a, b, gk::transpose(c));
  CHECK(holds(gk::transpose(c), expected));
}

TEST_CASE("a sparse product may overwrite its operands") {
  const problem<float> p(500, 500, 3000);
  const floats values = random_values<float>(500, 1);
  gk::device_vector<float> x(values);
  gk::matmul(p.matrix(), x, x, {.beta = 1});
  CHECK(holds(x, p.times(values, false, 1, 1, values)));

  csr a = small_matrix();
  gk::matmul(gk::transpose(a), floats{5, 6, 7}, a.values());
  CHECK(holds(a.values(), {5, 21, 10, 28}));
}

TEST_CASE("sparse matrices may have no entries, rows or columns", "[sanitize]") {
  const csr zero(3, 2, std::vector<gk::triplet<float>>{});
  CHECK(zero.nonzeros() == 0);
  CHECK_ELEMENTS(zero.row_offsets(), {0, 0, 0, 0});
  CHECK_ELEMENTS(zero.to_dense(), floats(6));
  gk::device_vector<float> y(3, not_a_number);
  gk::matmul(zero, floats{1, 2}, y);
  CHECK_ELEMENTS(y, {0, 0, 0});
  y = {1, 2, 3};
  gk::matmul(csr(3, 0), floats{}, y, {.beta = 2});
  CHECK_ELEMENTS(y, {2, 4, 6});
  gk::matmul(csr(3, 0), floats{}, y, {});
  CHECK_ELEMENTS(y, {0, 0, 0});
  CHECK_ELEMENTS(gk::matmul(csr(3, 0), floats{}, {}), {0, 0, 0});
  CHECK_ELEMENTS(gk::matmul(gk::transpose(zero), gk::device_matrix<float>(3, 2, 1)), floats(4));

  CHECK(gk::matmul(csr(0, 2), floats{1, 2}).empty());
  CHECK(gk::matmul(csr(), floats{}).empty());
  CHECK(csr().to_dense().empty());
  CHECK(gk::matmul(small_matrix(), gk::device_matrix<float>(4, 0)).rows() == 3);
  CHECK(csr(gk::device_matrix<float>(0, 5)).cols() == 5);
  CHECK(csr(gk::device_matrix<float>(2, 5)).nonzeros() == 0);
}

TEST_CASE("a sparse matrix is copied, moved and given new values between products") {
  const floats x{1, 1, 1, 1};
  csr a = small_matrix();
  CHECK(holds(gk::matmul(a, x), {3, 0, 7}));
  csr other(1, 4, {{0, 0, 5}});
  CHECK(holds(gk::matmul(other, x), {5}));

  other = a;
  gk::copy(floats{10, 20, 30, 40}, a.values());
  CHECK(holds(gk::matmul(a, x), {30, 0, 70}));
  CHECK(holds(gk::matmul(other, x), {3, 0, 7}));

  const csr moved = std::move(a);
  CHECK(holds(gk::matmul(moved, x), {30, 0, 70}));
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  CHECK(a.rows() + a.cols() + a.nonzeros() == 0);
}

TEST_CASE("threads share a sparse matrix, each on its own stream") {
  const problem<float> p(2000, 2000, 20'000);
  const csr a = p.matrix();
  std::array<int, 4> right{};
  std::vector<std::thread> threads;
  threads.reserve(right.size());
  for (unsigned t = 0; t < right.size(); ++t) {
    threads.emplace_back([&, t] {
      const gk::stream own;
      const gk::stream_scope scope(own);
      for (unsigned round = 0; round < 10; ++round) {
        const floats x = random_values<float>(2000, 1 + 10 * t + round);
        if (holds(gk::matmul(a, gk::device_vector<float>(x)), p.times(x))) ++right[t];
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == std::array{10, 10, 10, 10});
}

TEST_CASE("a graph replays sparse products, but builds no matrix") {
  const csr a = small_matrix();
  gk::device_vector<float> x(4), y(3, 1);
  gk::device_matrix<float> b(3, 2), c(4, 2, 9);
  const gk::graph products = gk::graph::record([&] {
    gk::matmul(a, x, y, {.beta = 1});
    gk::matmul(gk::transpose(a), b, c);
  });
  CHECK_ELEMENTS(c, floats(8, 9));
  gk::copy(floats{1, 2, 3, 4}, x);
  gk::copy(floats{1, 2, 3, 4, 5, 6}, b);
  products.run();
  products.run();
  CHECK(holds(y, {15, 1, 45}));
  CHECK(holds(c, {1, 2, 15, 18, 2, 4, 20, 24}));
  CHECK_REFUSED(argument_error, gk::graph::record([] { return csr(2, 2); }), "a graph cannot");
}

#if !GPUKIT_CUDA
TEST_CASE("a sparse matrix is used on its own device, and copied to another", "[alone]") {
  gk::emulation::set_device_count(2);
  csr a = small_matrix();
  const floats x{1, 1, 1, 1};
  CHECK(holds(gk::matmul(a, x), {3, 0, 7}));
  const gk::device_scope second(1);
  CHECK_REFUSED(argument_error, gk::matmul(a, x), "device 0", "device 1");
  CHECK_REFUSED(argument_error, a.to_dense(), "device 0", "device 1");
  a = csr(a);
  CHECK(holds(gk::matmul(a, x), {3, 0, 7}));
}
#endif

TEST_CASE("a recording that fails leaves a sparse matrix as it was") {
  gk::csr_matrix<double> a(2, 2, {{0, 1, 3.0}});
  const gk::csr_matrix<double> other(3, 3, {{0, 0, 1.0}, {2, 1, 2.0}});
  const gk::device_vector<double> x{1, 2};
  CHECK_ELEMENTS(gk::matmul(a, x), {6, 0});
  const auto fails = [&] {
    a = other;
    static_cast<void>(x.get(0));
  };
  CHECK_THROWS_AS(gk::graph::record(fails), gk::argument_error);
  CHECK_ELEMENTS(gk::matmul(a, x), {6, 0});
}
