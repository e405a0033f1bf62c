// Ranges that have data() and size(), but whose elements may not lie side by side.
#include "support/checks.hpp"

#include <functional>

#if __has_include(<Eigen/Core>) && !GPUKIT_CUDA
#include <Eigen/Core>
#endif

namespace {

/// Every `stride`th element, with only the members that make it a host range.
struct every_nth {
  struct iterator {
    int* at;
    std::ptrdiff_t stride;

    int& operator*() const { return *at; }
    iterator& operator++() {
      at += stride;
      return *this;
    }
  };

  iterator first;
  std::size_t count;

  [[nodiscard]] int* data() const { return first.at; }
  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] iterator begin() const { return first; }
};

}  // namespace

TEST_CASE("a range whose iterator skips elements is refused, and nothing is written") {
  using gk::argument_error;
  std::vector<int> cells{1, 2, 3, 4, 5, 6};
  gk::device_vector<int> x(3);
  for (every_nth gaps : {every_nth{{cells.data(), 2}, 3}, every_nth{{&cells[2], -1}, 3}}) {
    CHECK_REFUSED(argument_error, gk::sum(gaps), "3 elements have gaps", "as_matrix");
    CHECK_REFUSED(argument_error, gk::fill(gaps, 0), "gaps");
    CHECK_REFUSED(argument_error, gk::copy(x, gaps), "gaps");
    CHECK_REFUSED(argument_error, gk::copy(gaps, x), "gaps");
    CHECK_REFUSED_WITHOUT_LINE(argument_error, x + gaps, "gaps");
    CHECK_THROWS_AS(gk::launch(test::increment_first<int>, {1, 1}, gaps), argument_error);
    CHECK_THROWS_AS(gk::as_matrix(gaps, 1, 3), argument_error);
  }
  CHECK_ELEMENTS(cells, {1, 2, 3, 4, 5, 6});
  CHECK(gk::sum(every_nth{{cells.data(), 1}, 3}) == 6);
  CHECK(gk::sum(every_nth{{&cells[5], 9}, 1}) == 6);
}

#if __has_include(<Eigen/Core>) && !GPUKIT_CUDA
TEST_CASE("Eigen's rows and blocks are refused, and its contiguous parts work") {
  Eigen::MatrixXi m(3, 3);
  m << 1, 2, 3, 4, 5, 6, 7, 8, 9;
  CHECK_REFUSED(gk::argument_error, gk::sum(m.row(0)), "gaps");
  CHECK_REFUSED(gk::argument_error, gk::fill(m.row(1), 0), "gaps");
  CHECK_REFUSED(gk::argument_error, gk::sum(m.block(0, 0, 2, 2)), "gaps");
  CHECK(gk::sum(m) == 45);
  CHECK(gk::sum(m.col(1)) == 15);
  CHECK(gk::sum(m.block(0, 1, 3, 2)) == 33);
  CHECK(gk::sum(m.block(1, 2, 2, 1)) == 15);
}
#endif
