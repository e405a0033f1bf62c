#include "support/checks.hpp"
#include "support/data.hpp"

TEST_CASE("for_each_index visits each index once", "[sanitize]") {
  for (const std::size_t size : {0U, 1U, 256U, 257U, 10'001U}) {
    gk::device_vector<int> visits(size + 300);
    const auto view = visits.view();
    const auto visit = [view] GPUKIT_FN(std::size_t i) { ++view[i]; };
    gk::for_each_index(size, visit);
    gk::for_each_index_async(size, visit);
    std::vector<int> expected(size, 2);
    expected.resize(size + 300);
    CHECK_ELEMENTS(visits, expected);
  }
}

TEST_CASE("for_each_index visits each row and column once", "[sanitize]") {
  for (const gk::extent3 size :
       std::vector<gk::extent3>{{0, 3}, {3, 0}, {17, 33}, {70'000, 1}, {1, 70'000}}) {
    gk::device_matrix<std::size_t> m(size.x, size.y);
    const auto view = m.view();
    const auto add_place = [view] __device__(std::size_t i, std::size_t j) {
      gk::atomic_add(&view(i, j), i * view.cols() + j);
    };
    gk::for_each_index(m.rows(), m.cols(), add_place);
    CHECK_ELEMENTS(m, test::counting<std::size_t>(m.size()));
    gk::fill(m, 0);
    gk::for_each_index_async(m.rows(), m.cols(), add_place);
    CHECK_ELEMENTS(m, test::counting<std::size_t>(m.size()));
  }
}

TEST_CASE("for_each_index has finished when it returns, and refuses bad sizes") {
  gk::managed_buffer<int> calls(1);
  const auto view = calls.view();
  const auto count = [view] __device__(std::size_t) { gk::atomic_add(view.data(), 1); };
  const auto count_2d = [view] __device__(std::size_t, std::size_t) { view[0] = -1; };
  CHECK_REFUSED(gk::argument_error, gk::for_each_index(-1, count), "size -1");
  CHECK_REFUSED(gk::argument_error, gk::for_each_index_async(SIZE_MAX, count), "wrapped");
  CHECK_REFUSED(gk::argument_error, gk::for_each_index(-2, 2, count_2d), "row count -2");
  CHECK_REFUSED(gk::argument_error, gk::for_each_index(2, -3, count_2d), "column count -3");
  CHECK_REFUSED(gk::argument_error, gk::for_each_index(1LL << 32, 1LL << 32, count_2d),
                "4294967296 x 4294967296", "overflows");
  gk::for_each_index(5000, count);
  CHECK(calls[0] == 5000);
}

TEST_CASE("for_each_index passes 2^32 indices", "[large]") {
  gk::device_vector<std::size_t> seen(1);
  const auto view = seen.view();
  gk::for_each_index(65'537, 65'537, [view] __device__(std::size_t i, std::size_t j) {
    if (i == 65'536) gk::atomic_add(view.data(), j);
  });
  CHECK(seen.get(0) == std::size_t{65'536} * 65'537 / 2);
}
