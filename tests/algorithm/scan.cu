#include "support/checks.hpp"
#include "support/data.hpp"
#include "support/windows.hpp"

#include <algorithm>
#include <cmath>

namespace {

using maps = gk::device_vector<std::uint32_t>;

/// Composes maps x -> a x + b modulo 2^16, with a in the high half. It does not commute.
struct compose {
  GPUKIT_FN std::uint32_t operator()(std::uint32_t f, std::uint32_t g) const {
    return ((f >> 16) * (g >> 16)) << 16 | ((f * (g >> 16) + g) & 0xffff);
  }
};

struct turn_by {
  GPUKIT_FN gk::complex<float> operator()(float angle) const {
    return {std::cos(angle), std::sin(angle)};
  }
};

constexpr std::uint32_t first_map = 0x00030005;

/// Every a is odd, so that no map forgets those before it.
std::vector<std::uint32_t> random_maps(test::random_source& random, std::size_t count) {
  std::vector<std::uint32_t> all = random.values<std::uint32_t>(count);
  for (std::uint32_t& each : all) each |= 0x10000;
  return all;
}

void check_whole(test::random_source& random, std::size_t size, std::size_t from, std::size_t to) {
  CAPTURE(size, from, to);
  const std::vector<std::uint32_t> before = random_maps(random, std::max(from, to) + size + 3);
  std::vector<std::uint32_t> inclusive = before, exclusive = before;
  for (std::size_t i = 0; i < size; ++i) {
    inclusive[to + i] = i == 0 ? before[from] : compose{}(inclusive[to + i - 1], before[from + i]);
    exclusive[to + i] = i == 0 ? first_map : compose{}(exclusive[to + i - 1], before[from + i - 1]);
  }
  maps a(before), b(before);
  gk::inclusive_scan(a.subspan(from, size), a.subspan(to, size), compose{});
  gk::exclusive_scan(b.subspan(from, size), b.subspan(to, size), first_map, compose{});
  CHECK_ELEMENTS(a, inclusive);
  CHECK_ELEMENTS(b, exclusive);
}

template <bool PerRow, bool Exclusive>
void check_lines(test::random_source& random, const test::window& in, const test::window& out) {
  CAPTURE(PerRow, Exclusive, in.rows, in.cols, in.offset, in.pitch, in.transposed, out.offset,
          out.pitch, out.transposed);
  const std::vector<std::uint32_t> before = random_maps(random, std::max(in.room(), out.room()));
  std::vector<std::uint32_t> expected = before;
  for (std::size_t line = 0; line < (PerRow ? in.rows : in.cols); ++line) {
    std::uint32_t total = Exclusive ? first_map : 0x10000;
    for (std::size_t k = 0; k < (PerRow ? in.cols : in.rows); ++k) {
      const std::size_t n = PerRow ? line * in.cols + k : k * in.cols + line;
      const std::uint32_t next = compose{}(total, before[in.at(n)]);
      expected[out.at(n)] = Exclusive ? total : next;
      total = next;
    }
  }
  maps all(before);
  if constexpr (Exclusive) {
    gk::exclusive_scan(in.of(all), out.of(all), first_map, compose{}, gk::axis<PerRow>{});
  } else {
    gk::inclusive_scan(in.of(all), out.of(all), compose{}, gk::axis<PerRow>{});
  }
  CHECK_ELEMENTS(all, expected);
}

/// Once dense and in place, and once between windows that overlap at random.
void check_shape(test::random_source& random, std::size_t rows, std::size_t cols) {
  for (const bool in_place : {true, false}) {
    const test::window dense{rows, cols, 0, cols, false};
    const test::window in = in_place ? dense : test::random_window(random, rows, cols);
    const test::window out = in_place ? dense : test::random_window(random, rows, cols);
    check_lines<true, false>(random, in, out);
    check_lines<true, true>(random, in, out);
    check_lines<false, false>(random, in, out);
    check_lines<false, true>(random, in, out);
  }
}

/// Keeps the later of two marks, and counts the operands that are not marks.
struct later_mark {
  static constexpr int least = 1000000;
  int* strays;

  __device__ int operator()(int a, int b) const {
    if (a < least || b <= a || b >= 2 * least) gk::atomic_add(strays, 1);
    return b;
  }
};

}  // namespace

TEST_CASE("scans keep the order of their operands", "[sanitize]") {
  test::random_source random(57);
  for (const std::size_t size : {0U, 1U, 33U, 1025U, 8192U, 8193U, 20001U}) {
    check_whole(random, size, 0, 0);
    check_whole(random, size, 0, 1);
    check_whole(random, size, 3, size + 5);
  }
}

TEST_CASE("scans carry totals across many tiles") {
  test::random_source random(58);
  check_whole(random, 1000003, 0, 0);
  check_whole(random, 600001, 1, 600004);
}

TEST_CASE("scans restart at each row or column", "[sanitize]") {
  test::random_source random(59);
  const std::size_t shapes[][2] = {{0, 3},   {1, 1},    {1, 37},  {37, 1},
                                   {33, 35}, {3001, 3}, {3, 8195}};
  for (const auto& dims : shapes) check_shape(random, dims[0], dims[1]);
}

TEST_CASE("scans restart at each row or column of a large matrix") {
  test::random_source random(60);
  const std::size_t shapes[][2] = {{2, 100000}, {50000, 4}, {19, 8191}, {19, 8192}};
  for (const auto& dims : shapes) check_shape(random, dims[0], dims[1]);
}

TEST_CASE("a literal 0 does not narrow a scan") {
  constexpr std::int64_t large = std::int64_t{1} << 40;
  gk::device_vector<std::int64_t> x(3, large);
  gk::exclusive_scan(x, x, 0);
  CHECK_ELEMENTS(x, {0, large, 2 * large});
  gk::device_vector<std::int64_t> two(2);
  CHECK_REFUSED(gk::argument_error, gk::exclusive_scan(x, two, 0), "3 elements", "2 elements");
}

TEST_CASE("no padding reaches a scan's operator") {
  for (const std::size_t size : {1U, 2U, 33U, 8193U, 40001U}) {
    std::vector<int> marks = test::counting(size);
    for (int& mark : marks) mark += later_mark::least;
    gk::device_vector<int> x(marks), strays(1);
    gk::inclusive_scan(x, x, later_mark{strays.data()});
    CHECK_ELEMENTS(x, marks);
    CHECK_ELEMENTS(strays, {0});
  }
}

TEST_CASE("16-bit floats are scanned and reduced as float, at any width") {
  for (const std::size_t cols : {3U, 8192U}) {
    gk::device_matrix<gk::bfloat16> x(300, cols, 1), totals(300, cols);
    gk::inclusive_scan(x, totals, gk::per_col);
    CHECK(totals.get(299, cols - 1) == gk::bfloat16(300));
    gk::exclusive_scan(x, totals, 1, gk::per_col);
    CHECK(totals.get(299, cols - 1) == gk::bfloat16(300));
  }
  const gk::device_vector<gk::half> parts{60000, 60000, -60000, -60000, 1};
  const gk::half total = gk::reduce(parts, 0, std::plus<>{});
  CHECK(total == gk::half(1));
}

TEST_CASE("totals are as wide as the output that they go to") {
  const gk::device_vector<int> x(3, INT32_MAX);
  gk::device_vector<long> wide(3);
  gk::exclusive_scan(x, wide, 0);
  CHECK_ELEMENTS(wide, {0, 2147483647, 4294967294});
  gk::reduce_into(x, wide.subspan(0, 1), 0, std::plus<>{});
  CHECK(wide.get(0) == 6442450941);

  gk::device_vector<double> real(3);
  gk::inclusive_scan(x, real);
  CHECK(real.get(2) == 6442450941);
  gk::exclusive_scan(gk::device_vector<float>{0x1p24F, 1, 0}, real, 0);
  CHECK(real.get(2) == 0x1p24 + 1);
}

TEST_CASE("a scan keeps its order over many groups of tiles") {
  test::random_source random(1);
  constexpr std::size_t group = 32 * gk::detail::scan_tile_for<4, std::uint32_t>::elements;
  for (const std::size_t size : {group, group + 1, 3 * group + 9'000})
    check_whole(random, size, 0, 0);
}

TEST_CASE("a floating-point scan has the same bits on every run and at any alignment") {
  const std::size_t size = GPUKIT_CUDA != 0 ? 50'000'000 : 800'000;
  const gk::device_vector<float> x = gk::random::normal(size, 1);
  gk::device_vector<float> first(size), room(size + 4);
  gk::inclusive_scan(x, first);
  for (std::size_t run = 0; run < (GPUKIT_CUDA != 0 ? 20 : 2); ++run) {
    gk::inclusive_scan(x, room.subspan(run % 4, size));
    CHECK(gk::equal(first, room.subspan(run % 4, size)));
  }
}

TEST_CASE("a scan whose operator multiplies and adds has the same bits on every run") {
  using number = gk::complex<float>;
  const gk::device_vector<number> turns =
      gk::elementwise(turn_by{}, gk::random::uniform(GPUKIT_CUDA != 0 ? 20'000'000 : 300'000, 1));
  auto first = gk::similar(turns), again = gk::similar(turns);
  gk::inclusive_scan(turns, first, std::multiplies<>{});
  for (int run = 0; run < (GPUKIT_CUDA != 0 ? 20 : 1); ++run) {
    gk::inclusive_scan(turns, again, std::multiplies<>{});
    CHECK(gk::equal(first, again));
  }
}
