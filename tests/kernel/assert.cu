// GPUKIT_ASSERT and GPUKIT_CHECK_BOUNDS. On a GPU each failure ends the context, so it runs alone.
#define GPUKIT_CHECK_BOUNDS
#include "support/checks.hpp"

namespace {

/// This file's own, so that no view of it is compiled elsewhere without the checks.
struct cell {
  int value;
};

__global__ void assert_below(int limit) {
  GPUKIT_ASSERT(static_cast<int>(gk::global_index()) < limit);
}

template <class View>
__global__ void write_at(View view, long long i) {
  view[i].value = 1;
}

__global__ void write_cell(gk::matrix_view<cell> view, int i, int j) { view(i, j).value = 1; }

struct neighbour {
  int offset;
  GPUKIT_FN int operator()(const gk::window<cell, 1, 2>& w) const { return w(offset).value; }
};

/// The CPU back end tells `details` in the exception, and CUDA on standard error.
template <class Call>
void check_fault(const Call& call, std::initializer_list<std::string> details) {
  try {
    call();
    FAIL("nothing was thrown");
  } catch (const gk::kernel_fault& fault) {
    CHECK(fault.must_restart() == (GPUKIT_CUDA != 0));
    test::check_mentions(fault.what(), {"assert.cu:"});
    if (GPUKIT_CUDA != 0) {
      test::check_mentions(fault.what(), {"an assertion or a bounds check failed"});
    } else {
      test::check_mentions(fault.what(), details);
    }
  }
}

}  // namespace

TEST_CASE("a failed GPUKIT_ASSERT is a fault, and one that holds is not", "[alone]") {
  const gk::launch_config config{.blocks = 3, .threads = 64};
  CHECK_NOTHROW(gk::launch(assert_below, config, 192));
  check_fault([&] { gk::launch(assert_below, config, 130); },
              {"block (2, 0, 0)", "thread (2, 0, 0)", "< limit) failed at"});
}

TEST_CASE("an index past a span is a fault", "[alone]") {
  gk::device_vector<cell> cells(10);
  const auto kernel = write_at<gk::device_span<cell>>;
  gk::launch(kernel, gk::launch_config{}, cells.subspan(2, 5), 4);
  CHECK(cells.get(6).value == 1);
  check_fault([&] { gk::launch(kernel, gk::launch_config{}, cells.subspan(2, 5), 5); },
              {"index 5", "below 5"});
}

TEST_CASE("a negative index into a strided span is a fault", "[alone]") {
  gk::device_matrix<cell> cells(4, 3);
  const auto kernel = write_at<gk::strided_span<cell>>;
  gk::launch(kernel, gk::launch_config{}, cells.col(1), 3);
  CHECK(cells.get(3, 1).value == 1);
  check_fault([&] { gk::launch(kernel, gk::launch_config{}, cells.col(1), -1'000'000'000'000); },
              {"index -1000000000000", "below 4"});
}

TEST_CASE("a column past a matrix view is a fault, though it lies inside the matrix", "[alone]") {
  gk::device_matrix<cell> cells(4, 3);
  gk::launch(write_cell, gk::launch_config{}, cells, 3, 2);
  check_fault([&] { gk::launch(write_cell, gk::launch_config{}, cells, 0, 3); },
              {"column 3", "below 3"});
}

TEST_CASE("an offset past a window's radius is a fault", "[alone]") {
  const gk::device_vector<cell> cells{{1}, {2}, {3}};
  const auto shifted = [&](int offset) {
    return gk::stencil(cells, neighbour{offset}, gk::boundary::wrap).to_host();
  };
  CHECK_ELEMENTS(shifted(-2), {2, 3, 1});
  check_fault([&] { shifted(-3); }, {"offset -3", "radius is 2"});
}

TEST_CASE("on the host, a failed check is a refusal") {
  gk::pinned_buffer<cell> cells(2);
  CHECK_REFUSED_WITHOUT_LINE(gk::argument_error, cells[2], "index 2", "below 2");
  CHECK_REFUSED_WITHOUT_LINE(gk::argument_error, gk::as_matrix(cells, 1, 2)(1, 0), "row 1",
                             "below 1");
  CHECK_REFUSED_WITHOUT_LINE(gk::argument_error, GPUKIT_ASSERT(cells.size() == 3), "size() == 3",
                             "assert.cu");
}
