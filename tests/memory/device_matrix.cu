// device_matrix, and the views that see parts of it or of other memory.
#include "support/checks.hpp"
#include "support/data.hpp"

#include <utility>

namespace {

using matrix = gk::device_matrix<int>;
using gk::argument_error;

__global__ void slice_inside_kernel(int* failed_line, gk::matrix_view<int> m) {
  KERNEL_CHECK(m.rows() == 3 && m.cols() == 4 && m.size() == 12 && !m.empty());
  KERNEL_CHECK(m(2, 1) == 9 && m.row(1)[2] == 6 && m.col(3).subspan(1, 2)[1] == 11);
  KERNEL_CHECK(m.block(1, 1, 2, 2)(1, 0) == 9 && gk::transpose(m)(3, 1) == 7);
  const gk::device_span<const int> flat(m.data(), m.size());
  KERNEL_CHECK(flat.subspan(5, 2)[1] == 6);
  m(0, 0) = -1;
}

}  // namespace

TEST_CASE("a matrix is built from a shape, a range, braces or a view") {
  CHECK(matrix().empty());
  CHECK(matrix(0, 1).cols() == 1);
  CHECK_ELEMENTS(matrix(0, 1), {});
  CHECK_ELEMENTS(matrix(1, 2), {0, 0});
  CHECK_ELEMENTS(matrix(2, 1, 7), {7, 7});
  CHECK(matrix(2, 3, gk::no_init).size() == 6);
  CHECK(matrix(2, 3, test::counting(6)).get(1, 0) == 3);
  CHECK(matrix(2, 2, {1, 2, 3, 4}).get(0, 1) == 2);
  CHECK(matrix(2, 3, gk::iota<int>(6)).get(1, 2) == 5);

  const matrix m{{1, 2, 3}, {4, 5, 6}};
  CHECK((m.rows() == 2 && m.cols() == 3));
  const matrix turned = gk::transpose(m);
  CHECK((turned.rows() == 3 && turned.cols() == 2));
  CHECK_ELEMENTS(turned, {1, 4, 2, 5, 3, 6});

  const matrix column{{1}, {2}};
  CHECK((column.rows() == 2 && column.cols() == 1));
  const int nested[2][3] = {{1, 2, 3}, {4, 5, 6}};
  CHECK(matrix(nested).get(1, 0) == 4);
}

TEST_CASE("a matrix's copies are deep, and assignment takes the shape") {
  STATIC_CHECK(std::is_nothrow_move_constructible_v<matrix>);
  STATIC_CHECK(std::is_nothrow_move_assignable_v<matrix>);
  matrix a{{1, 2, 3}, {4, 5, 6}};
  matrix b = a;
  b.set(1, 2, 0);
  CHECK(a.get(1, 2) == 6);

  const int* const storage = a.data();
  a = gk::transpose(a);
  CHECK((a.rows() == 3 && a.data() == storage));
  CHECK_ELEMENTS(a, {1, 4, 2, 5, 3, 6});
  a = test::counting(6);
  CHECK(a.get(2, 0) == 4);

  a.swap(b);
  CHECK((b.rows() == 3 && b.data() == storage));
  a = std::move(b);
  CHECK(b.rows() == 0);  // NOLINT(bugprone-use-after-move, clang-analyzer-cplusplus.Move): promised
  a = a.block(1, 0, 2, 1);
  CHECK_ELEMENTS(a, {2, 4});
}

TEST_CASE("a matrix refuses bad shapes and indices, and stays as it was") {
  CHECK_REFUSED(argument_error, matrix(-1, 2), "row count -1");
  CHECK_REFUSED(argument_error, matrix(2, -3), "column count -3");
  CHECK_REFUSED(argument_error, matrix(1LL << 32, 1LL << 32), "4294967296 x 4294967296");
  CHECK_REFUSED(argument_error, matrix(1LL << 31, 1LL << 31), "x 4 bytes overflows");
  CHECK_REFUSED(argument_error, matrix(2, 3, test::counting(5)), "2 x 3", "5 elements");
  CHECK_REFUSED(argument_error, matrix(2, 2, {1, 2, 3}), "2 x 2", "3 elements");
  CHECK_REFUSED(argument_error, (matrix{{1, 2, 3}, {4}}), "first has 3", "another has 1");

  matrix m(2, 3, test::counting(6));
  CHECK_REFUSED(argument_error, m.get(2, 0), "row 2", "below 2");
  CHECK_REFUSED(argument_error, m.set(0, 3, 9), "column 3", "below 3");
  CHECK_REFUSED(argument_error, m.row(-1), "row -1");
  CHECK_REFUSED(argument_error, m.col(3), "column 3", "below 3");
  CHECK_REFUSED(argument_error, m.block(1, 0, 2, 1), "2 rows from offset 1", "are 2");
  CHECK_REFUSED(argument_error, m.block(0, 1, 1, 3), "3 columns from offset 1", "are 3");
  CHECK_REFUSED(argument_error, m.col(0).get(2), "index 2", "below 2");
  CHECK_REFUSED(argument_error, m.col(0).subspan(1, 2), "2 elements from offset 1");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m = test::counting(5), "2 x 3", "5 elements");
  CHECK(m.rows() == 2);
  CHECK_ELEMENTS(m, test::counting(6));
}

TEST_CASE("rows, columns, blocks and transposes are views") {
  matrix m(3, 4, test::counting(12));
  CHECK_ELEMENTS(m.row(1), {4, 5, 6, 7});
  CHECK_ELEMENTS(m.col(2), {2, 6, 10});
  CHECK_ELEMENTS(m.block(1, 1, 2, 3), {5, 6, 7, 9, 10, 11});
  CHECK_ELEMENTS(gk::transpose(m.block(1, 1, 2, 3)), {5, 9, 6, 10, 7, 11});
  CHECK_ELEMENTS(gk::transpose(m).row(1), {1, 5, 9});
  CHECK_ELEMENTS(gk::transpose(m).block(1, 1, 1, 2), {5, 9});
  CHECK_ELEMENTS(gk::transpose(gk::transpose(m)), test::counting(12));
  CHECK_ELEMENTS(m.block(3, 4, 0, 0), {});
  CHECK_ELEMENTS(m.row(2).subspan(4, 0), {});

  m.row(0).set(1, -1);
  m.col(2).set(1, -2);
  gk::transpose(m).set(3, 2, -3);
  CHECK_ELEMENTS(m, {0, -1, 2, 3, 4, 5, -2, 7, 8, 9, 10, -3});

  STATIC_CHECK(std::is_trivially_copyable_v<gk::matrix_view<int>>);
  STATIC_CHECK(std::is_convertible_v<gk::device_span<int>, gk::strided_span<const int>>);
  STATIC_CHECK(!std::is_convertible_v<gk::device_span<const int>, gk::device_span<int>>);
  STATIC_CHECK(std::is_same_v<decltype(std::as_const(m).col(0)), gk::strided_span<const int>>);
}

TEST_CASE("a kernel can index and slice views") {
  matrix m(3, 4, test::counting(12));
  CHECK(test::failed_line(slice_inside_kernel, {}, m) == 0);
  CHECK(m.get(0, 0) == -1);
}

TEST_CASE("the host cannot index a view of device memory") {
  const matrix m(2, 2);
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m.row(0)[0], "get, set or to_host");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m.col(0)[0], "get, set or to_host");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m.view()(0, 0), "get, set or to_host");
}

TEST_CASE("views adopt the user's own device memory") {
  gk::device_vector<int> storage(test::counting(12));
  int* const data = storage.data();
  CHECK_ELEMENTS(gk::device_span<int>(data + 1, 2), {1, 2});
  CHECK_ELEMENTS(gk::strided_span<int>(data, 3, 5), {0, 5, 10});
  CHECK_ELEMENTS(gk::matrix_view<int>(data, 2, 2), {0, 1, 2, 3});
  CHECK_ELEMENTS(gk::matrix_view<const int>(data, 3, 2, 5), {0, 1, 5, 6, 10, 11});
  CHECK(gk::device_span<int>(nullptr, 0).empty());

  CHECK_REFUSED(argument_error, gk::device_span<int>(nullptr, 3), "null", "3 elements");
  CHECK_REFUSED(argument_error, gk::device_span<int>(data, -1), "-1");
  CHECK_REFUSED(argument_error, gk::device_span<int>(data, 1LL << 62), "overflows");
  CHECK_REFUSED(argument_error, gk::strided_span<int>(data, 3, 0), "stride 0", "at least 1");
  CHECK_REFUSED(argument_error, gk::matrix_view<int>(data, 2, 4, 3), "stride 3", "at least 4");

  int on_host[2] = {1, 2};
  const gk::device_span<int> mistaken(on_host, 2);
  CHECK_REFUSED(argument_error, gk::fill(mistaken, 0), "host memory");
  CHECK(on_host[1] == 2);
}

#if GPUKIT_CUDA
TEST_CASE("a view adopts memory from cudaMalloc") {
  int* data = nullptr;
  gk::check(cudaMalloc(&data, 3 * sizeof(int)));
  const gk::device_span<int> adopted(data, 3);
  gk::fill(adopted, 4);
  CHECK_ELEMENTS(adopted, {4, 4, 4});
  gk::check(cudaFree(data));
}
#endif

TEST_CASE("as_matrix sees any array as a matrix, and keeps a temporary alive") {
  gk::device_vector<int> device(test::counting(6));
  std::vector<int> host = test::counting(6);
  CHECK(gk::as_matrix(device, 2, 3).data() == device.data());
  CHECK_ELEMENTS(gk::as_matrix(device, 3, 2).col(1), {1, 3, 5});
  gk::as_matrix(host, 2, 3)(1, 0) = 30;
  CHECK(host[3] == 30);

  const auto kept = gk::transpose(gk::as_matrix(gk::device_vector<int>(device), 2, 3));
  const gk::device_vector<int> successor(6, -1);
  CHECK_ELEMENTS(kept, {0, 3, 1, 4, 2, 5});
  CHECK_ELEMENTS(kept.row(1), {1, 4});
  CHECK_ELEMENTS(kept.col(1), {3, 4, 5});
  CHECK_ELEMENTS(kept.block(1, 1, 2, 1), {4, 5});

  const matrix m(4, 3, test::counting(12));
  CHECK_ELEMENTS(gk::as_matrix(m.col(1), 1, 4), {1, 4, 7, 10});
  CHECK(gk::as_matrix(m.col(1), 4, 1).get(2, 0) == 7);
  CHECK_REFUSED(argument_error, gk::as_matrix(device, 2, 4), "6 elements", "2 x 4");
  CHECK_REFUSED(argument_error, gk::as_matrix(device, -2, -3), "-");
  CHECK_REFUSED(argument_error, gk::as_matrix(m.col(0), 2, 2), "gaps", "2 x 2");
}

TEST_CASE("containers convert to views of their own elements") {
  gk::device_vector<int> v{1, 2, 3};
  const gk::device_span<int> span = v;
  const gk::device_span<const int> read_only_span = std::as_const(v);
  const gk::strided_span<const int> strided = span;
  span.set(2, 7);
  CHECK_ELEMENTS(read_only_span, {1, 2, 7});
  CHECK((strided.data() == v.data() && strided.size() == 3 && strided.stride() == 1));

  matrix m{{1, 2}, {3, 4}};
  const gk::matrix_view<int> view = m;
  const gk::matrix_view<const int> read_only_view = std::as_const(m);
  const gk::strided_span<const int> column = m.col(1);
  view.set(1, 1, 9);
  CHECK_ELEMENTS(read_only_view, {1, 2, 3, 9});
  CHECK_ELEMENTS(column, {2, 9});
  CHECK((column.stride() == 2 && !column.empty() && column.subspan(2, 0).empty()));
}

TEST_CASE("assigning one matrix to another copies its shape and elements") {
  const matrix a{{1, 2, 3}, {4, 5, 6}};
  matrix b(1, 1);
  b = a;
  b = std::as_const(b);
  CHECK((b.rows() == 2 && b.cols() == 3 && b.data() != a.data()));
  CHECK_ELEMENTS(b, {1, 2, 3, 4, 5, 6});
}
