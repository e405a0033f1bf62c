#include "support/checks.hpp"
#include "support/data.hpp"
#include "support/windows.hpp"

#include <algorithm>

namespace {

using ints = gk::device_vector<int>;
using matrix = gk::device_matrix<int>;
using gk::argument_error;

constexpr std::size_t packed_size = gk::detail::least_elements_to_share_threads;

/// The operands are windows of one array, so they overlap each other and the output at random.
void check_overlapping_windows(test::random_source& random, std::size_t rows, std::size_t cols) {
  const test::window out = test::random_window(random, rows, cols);
  const test::window a = random.between(0, 2) == 0 ? out : test::random_window(random, rows, cols);
  // NOLINTNEXTLINE(readability-suspicious-call-argument): this one is to be transposed
  test::window b = test::random_window(random, cols, rows);
  if (random.between(0, 1) == 0) b.offset += out.room();
  CAPTURE(rows, cols, out.offset, out.pitch, out.transposed, a.offset, a.pitch, a.transposed,
          b.offset, b.pitch, b.transposed);
  const std::vector<int> before = random.values<int>(std::max({out.room(), a.room(), b.room()}));

  for (int form = 0; form < 3; ++form) {
    CAPTURE(form);
    std::vector<int> expected = before;
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < cols; ++j) {
        const int others[] = {-before[b.at(j, i)], before[b.at(cols - 1 - j, rows - 1 - i)],
                              before[b.at(j, 0)] * before[b.at(0, i)]};
        expected[out.at(i, j)] = before[a.at(i, j)] + others[form];
      }
    }
    ints all(before);
    const auto x = a.of(all), y = b.of(all);
    if (form == 0) gk::copy(x + gk::transpose(-y), out.of(all));
    if (form == 1) gk::copy(x + gk::reverse(gk::transpose(y)), out.of(all));
    if (form == 2) {
      gk::copy(x + gk::repeat_rows(y.col(0), rows) * gk::repeat_cols(y.row(0), cols), out.of(all));
    }
    CHECK_ELEMENTS(all, expected);
  }
}

/// Sums and reversals of windows that start anywhere, into a window with guards around it.
template <class T>
void check_unaligned(test::random_source& random, std::size_t rows, std::size_t cols) {
  const auto window = [&] {
    const std::size_t gap = rows == 1 ? 0 : random.between(0, 3);
    return test::window{rows, cols, random.between(0, 17), cols + gap, false};
  };
  const test::window a = window(), b = window(), out = window();
  CAPTURE(sizeof(T), rows, cols, a.offset, a.pitch, b.offset, b.pitch, out.offset, out.pitch);
  // A vector ends with its array, so that a sanitizer sees any read past it.
  const std::vector<T> left = random.values<T>(a.offset + rows * a.pitch);
  const std::vector<T> right = random.values<T>(b.offset + rows * b.pitch);
  std::vector<T> expected = random.values<T>(out.room());
  gk::device_vector<T> x(left), y(right), z(expected);
  const std::size_t n = out.size();
  for (std::size_t i = 0; i < n; ++i) {
    expected[out.at(i)] = static_cast<T>(left[a.at(i)] + right[b.at(n - 1 - i)]);
  }
  if (rows == 1) {
    gk::copy(x.subspan(a.offset, n) + gk::reverse(y.subspan(b.offset, n)),
             z.subspan(out.offset, n));
  } else {
    gk::copy(a.of(x) + gk::reverse(b.of(y)), out.of(z));
  }
  CHECK_ELEMENTS(z, expected);
}

auto from_temporaries() {
  return gk::gather(gk::reverse(ints{1, 2, 3}), ints{2, 2, 0}) * gk::scalar(ints(1, 10));
}

}  // namespace

TEST_CASE("reversed and offset spans overlap their output in any way") {
  test::random_source random(44);
  for (int trial = 0; trial < 80; ++trial) {
    const std::size_t unit = trial % 2 == 0 ? 1 : 16;  // Multiples of 16 can be packed.
    const std::size_t size = random.between(0, 40) * unit + (trial < 24 ? packed_size : 0);
    const auto place = [&] { return random.between(0, 3) * unit + random.between(0, 1) * size; };
    const std::size_t out = place(), a = place(), b = place();
    CAPTURE(size, out, a, b);
    const std::vector<int> before = random.values<int>(2 * size + 50);
    std::vector<int> expected = before;
    for (std::size_t i = 0; i < size; ++i) {
      expected[out + i] = before[a + i] + before[b + size - 1 - i];
    }
    ints all(before);
    gk::copy(all.subspan(a, size) + gk::reverse(all.subspan(b, size)), all.subspan(out, size));
    CHECK_ELEMENTS(all, expected);
  }
}

TEST_CASE("small rearranged windows overlap their output in any way", "[sanitize]") {
  test::random_source random(45);
  for (int trial = 0; trial < 40; ++trial) {
    const std::size_t rows = random.between(1, trial % 2 == 0 ? 4 : 70);
    check_overlapping_windows(random, rows, random.between(1, trial % 3 == 0 ? 4 : 70));
  }
}

TEST_CASE("large rearranged windows overlap their output in any way") {
  test::random_source random(46);
  const std::size_t shapes[][2] = {{512, 512}, {515, 517}, {70000, 4}, {3, 90001}, {1, 270000}};
  for (const auto& dims : shapes) {
    for (int trial = 0; trial < 2; ++trial) check_overlapping_windows(random, dims[0], dims[1]);
  }
}

TEST_CASE("a container can be assigned its own reverse", "[sanitize]") {
  for (const int size : {1, 77, 1 << 18}) {
    const auto count = static_cast<std::size_t>(size);
    ints a(test::counting(count));
    a = a + gk::reverse(a);
    CHECK_ELEMENTS(a, std::vector<int>(count, size - 1));
  }
}

TEST_CASE("a matrix can be assigned its own transpose") {
  test::random_source random(47);
  const std::size_t shapes[][2] = {{0, 3},     {1, 1},     {64, 64},   {33, 65},
                                   {70001, 3}, {2, 70001}, {512, 640}, {531, 499}};
  for (const auto& dims : shapes) {
    const std::size_t rows = dims[0], cols = dims[1];
    CAPTURE(rows, cols);
    const std::vector<int> before = random.values<int>(rows * cols);
    std::vector<int> expected(before.size());
    for (std::size_t n = 0; n < before.size(); ++n)
      expected[n % cols * rows + n / cols] = before[n];
    matrix m(rows, cols, before);
    m = gk::transpose(m);
    CHECK(m.rows() == cols);
    CHECK_ELEMENTS(m, expected);
  }
}

TEST_CASE("rearranging expressions own their temporaries", "[sanitize]") {
  const auto kept = from_temporaries();
  const ints reuses_freed_memory(3, -1);
  CHECK_ELEMENTS(kept, {10, 10, 30});
}

TEST_CASE("scalar reads its element before the output overwrites it", "[sanitize]") {
  ints a(5001, 3);
  a -= gk::scalar(a.subspan(0, 1));
  CHECK_ELEMENTS(a, std::vector<int>(5001, 0));
}

TEST_CASE("gather follows indices, and reports one that is out of range", "[sanitize]") {
  test::random_source random(48);
  const std::vector<int> values = random.values<int>(777);
  std::vector<int> places, expected;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t place = random.between(0, 776);
    places.push_back(static_cast<int>(place));
    expected.push_back(values[place]);
  }
  ints x(values), indices(places), out(777);
  gk::graph recorded = gk::graph::record([&] { out = gk::gather(x, indices); });
  for (const int bad : {777, -1, 1 << 30}) {
    indices.set(700, bad);
    const std::string index = "index " + std::to_string(bad);
    CHECK_REFUSED(gk::kernel_fault, gk::copy(gk::gather(x, indices), out), "gather", index, "777");
    CHECK_THROWS_AS(recorded.run(), gk::kernel_fault);
  }
  indices.set(700, places[700]);
  recorded.run();
  CHECK_ELEMENTS(out, expected);
  x = gk::gather(x, indices);
  CHECK_ELEMENTS(x, expected);
}

TEST_CASE("a fused statement makes one launch and no allocation") {
  matrix x(600, 500, 1);
  const matrix y(500, 600, 2);
  const ints bias(500, 3);
  const std::size_t allocations = gk::memory_stats().allocations;
  const auto update = [&] { x = x + gk::transpose(y) * gk::repeat_rows(gk::reverse(bias), 600); };
  CHECK(gk::kernel_count(update) == 1);
  CHECK(gk::memory_stats().allocations == allocations);
  CHECK_ELEMENTS(x, std::vector<int>(x.size(), 7));
}

TEST_CASE("rearranging refuses shapes that do not fit") {
  const matrix m(2, 3);
  const ints v(3), none;
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m + gk::transpose(m), "2 x 3", "3 x 2");
  CHECK_REFUSED_WITHOUT_LINE(argument_error, m + gk::repeat_cols(v, 2), "2 x 3", "3 x 2");
  CHECK_REFUSED(argument_error, gk::repeat_rows(v, -1), "-1");
  CHECK_REFUSED(argument_error, gk::scalar(v), "3");
  CHECK_THROWS_AS(gk::gather(none, v).to_host(), argument_error);
}

TEST_CASE("small elements are right at any offset, in vectors and in blocks", "[sanitize]") {
  test::random_source random(7);
  for (int round = 0; round < 12; ++round) {
    const std::size_t rows = round % 2 == 0 ? 1 : random.between(2, 4000);
    const std::size_t cols = packed_size / rows + random.between(1, 40);
    check_unaligned<std::uint8_t>(random, rows, cols);
    check_unaligned<std::uint16_t>(random, rows, cols);
    check_unaligned<test::bytes3>(random, rows, cols);
    check_unaligned<int>(random, rows, cols);
  }
}

TEST_CASE("reductions, searches and histograms read unaligned bytes", "[sanitize]") {
  test::random_source random(8);
  std::vector<std::uint8_t> host = random.values<std::uint8_t>(100'000);
  std::ranges::replace(host, std::uint8_t{200}, std::uint8_t{0});
  host[70'001] = 200;
  const gk::device_vector<std::uint8_t> device(host);
  for (std::size_t offset = 1; offset <= 4; ++offset) {
    CAPTURE(offset);
    const auto part = device.subspan(offset, host.size() - offset);
    std::uint64_t total = 0;
    std::vector<std::uint64_t> counts(256);
    for (const std::uint8_t value : std::span(host).subspan(offset)) {
      total += value;
      ++counts[value];
    }
    CHECK(gk::sum(part) == total);
    CHECK(gk::find(part, 200) == 70'001 - offset);
    CHECK_ELEMENTS(gk::histogram(part, 256, 0, 256), counts);
  }
}

TEST_CASE("a gather that is large enough to move packs checks each index") {
  test::random_source random(49);
  const std::vector<int> values = random.values<int>(1000);
  std::vector<int> places, expected;
  for (std::size_t i = 0; i < packed_size + 3; ++i) {
    const std::size_t place = random.between(0, 999);
    places.push_back(static_cast<int>(place));
    expected.push_back(values[place]);
  }
  ints x(values), indices(places), out;
  out = gk::gather(x, indices);
  CHECK_ELEMENTS(out, expected);
  indices.set(1027, 1000);
  CHECK_REFUSED(gk::kernel_fault, gk::copy(gk::gather(x, indices), out), "gather", "index 1000");
}

TEST_CASE("large repeats are right where a pack crosses the end of a row") {
  constexpr std::size_t rows = 521, cols = 517;
  STATIC_CHECK(rows * cols >= packed_size);
  const ints row(test::counting(cols)), column(test::counting(rows));
  const matrix m =
      gk::repeat_cols(column, cols) * static_cast<int>(cols) + gk::repeat_rows(row, rows);
  CHECK_ELEMENTS(m, test::counting(rows * cols));
}
