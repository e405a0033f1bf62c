#include "support/checks.hpp"
#include "support/ordering.hpp"

#include <array>

namespace {

struct affine {
  int scale, offset;
};

__constant__ int table[4];
__constant__ affine mapping;
__device__ int results[4];
__device__ int calls;

__global__ void apply() {
  results[threadIdx.x] = table[threadIdx.x] * mapping.scale + mapping.offset;
  gk::atomic_add(&calls, 1);
}

std::vector<int> read_results() {
  std::vector<int> all(4);
  gk::copy_from_symbol(results, all);
  return all;
}

}  // namespace

TEST_CASE("arrays and values reach symbols, and come back", "[sanitize]") {
  gk::copy_to_symbol(table, std::array{1, 2, 3, 4});
  gk::copy_to_symbol(mapping, affine{10, 5});
  gk::copy_to_symbol(calls, 100);
  gk::launch(apply, {1, 4});
  CHECK_ELEMENTS(read_results(), {15, 25, 35, 45});
  int count = 0;
  gk::copy_from_symbol(calls, count);
  CHECK(count == 104);
  affine back{};
  gk::copy_from_symbol(mapping, back);
  CHECK(back.offset == 5);
}

TEST_CASE("an array of any kind fills or takes a symbol's first elements", "[sanitize]") {
  gk::copy_to_symbol(results, gk::iota<int>(4));
  gk::copy_to_symbol(results, gk::device_vector<int>{7, 8});
  gk::copy_to_symbol(results, gk::pinned_buffer<int>{9});
  gk::copy_to_symbol(results, std::vector<int>());
  CHECK_ELEMENTS(read_results(), {9, 8, 2, 3});
  gk::device_vector<int> first(3);
  gk::copy_from_symbol(results, first);
  CHECK_ELEMENTS(first, {9, 8, 2});
}

TEST_CASE("a copy past a symbol's end is refused") {
  gk::copy_to_symbol(results, std::vector<int>(4, 1));
  std::vector<int> five(5, 2);
  CHECK_REFUSED(gk::argument_error, gk::copy_to_symbol(results, five), "5 elements", "holds 4");
  CHECK_REFUSED(gk::argument_error, gk::copy_from_symbol(results, five), "5 elements", "holds 4");
  CHECK_ELEMENTS(read_results(), {1, 1, 1, 1});
  CHECK_ELEMENTS(five, {2, 2, 2, 2, 2});
#if GPUKIT_CUDA
  static int ordinary[5];
  CHECK_REFUSED(gk::argument_error, gk::copy_to_symbol(ordinary, five), "__constant__");
#endif
}

TEST_CASE("copies to symbols keep their place in a stream and in a graph") {
  const test::users_stream own(false);
  const gk::stream_scope scope(own.native());
  gk::device_vector<int> source(4);
  const gk::graph g = gk::graph::record([&] {
    gk::copy_to_symbol(table, source);
    gk::copy_to_symbol(mapping, affine{2, 1});
    gk::launch(apply, {1, 4});
  });
  for (const int value : {3, 4}) {
    test::late_fill(source, value);
    gk::copy_to_symbol(results, source);
    CHECK_ELEMENTS(read_results(), std::vector<int>(4, value));
    gk::copy_to_symbol(mapping, affine{});
    g.run();
    CHECK_ELEMENTS(read_results(), std::vector<int>(4, 2 * value + 1));
  }
}
