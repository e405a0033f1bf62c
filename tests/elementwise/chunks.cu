#include "support/checks.hpp"
#include "support/conditions.hpp"
#include "support/data.hpp"
#include "support/ordering.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <span>

namespace {

using word = std::uint64_t;

constexpr std::size_t size = 300'007;
constexpr std::size_t tenth = size * sizeof(word) / 10;

struct mix {
  GPUKIT_FN word operator()(word a) const { return 3 * a + 1; }
  GPUKIT_FN word operator()(word a, word b) const { return 3 * a + b; }
};

struct widen {
  GPUKIT_FN word operator()(const test::bytes3& a) const { return word{a.part[0]} + a.part[2]; }
};

std::vector<word> mixed(const std::vector<word>& a, const std::vector<word>& b) {
  std::vector<word> result(a.size());
  std::ranges::transform(a, b, result.begin(), mix{});
  return result;
}

/// Of many magnitudes, so that another order of addition gives other bits.
std::vector<float> rough_floats(std::size_t count) {
  test::random_source random(count);
  std::vector<float> all(count);
  for (float& each : all) {
    each = random.value<float>() * 1000.1f / static_cast<float>(random.between(1, 9999));
  }
  return all;
}

}  // namespace

TEST_CASE("transform takes host ranges ten times the memory limit", "[sanitize]") {
  test::random_source random(1);
  for (const std::size_t n : {size, std::size_t{1} << 19, (std::size_t{1} << 19) + 1}) {
    CAPTURE(n);
    const std::vector<word> a = random.values<word>(n), b = random.values<word>(n);
    std::vector<word> out(n);
    const test::memory_budget budget(2 * n * sizeof(word) / 10);
    gk::transform(a, b, out, mix{});
    CHECK_ELEMENTS(out, mixed(a, b));
  }
}

TEST_CASE("chunks cope with unequal elements, offsets, indices and no input", "[sanitize]") {
  const std::vector<test::bytes3> in = test::random_source(2).values<test::bytes3>(size + 1);
  std::vector<word> out(size + 2, 9), expected = out;
  const std::span inner = std::span(out).subspan(1, size);
  const test::memory_budget budget(tenth * 2);
  gk::transform(std::span(in).subspan(1), inner, widen{});
  for (std::size_t i = 1; i <= size; ++i) expected[i] = widen{}(in[i]);
  CHECK_ELEMENTS(out, expected);

  gk::copy(gk::iota<word>(size, 1), inner);
  for (std::size_t i = 1; i <= size; ++i) expected[i] = i;
  CHECK_ELEMENTS(out, expected);

  gk::fill(inner, 9);
  CHECK_ELEMENTS(out, std::vector<word>(size + 2, 9));
}

TEST_CASE("a chunked output may alias its inputs", "[sanitize]") {
  const std::vector<word> original = test::random_source(3).values<word>(size + 50'000);
  const test::memory_budget budget(tenth * 2);
  constexpr std::size_t offsets[][3] = {{0, 0, 0}, {0, 1, 0},      {1, 1, 0},          {0, 0, 1},
                                        {0, 2, 1}, {0, 7, 50'000}, {50'000, 25'000, 0}};
  for (const auto& offset : offsets) {
    const std::size_t a = offset[0], b = offset[1], out = offset[2];
    CAPTURE(a, b, out);
    std::vector<word> data = original, expected = original;
    for (std::size_t i = 0; i < size; ++i) {
      expected[out + i] = mix{}(original[a + i], original[b + i]);
    }
    const std::span all(data);
    gk::transform(all.subspan(a, size), all.subspan(b, size), all.subspan(out, size), mix{});
    CHECK_ELEMENTS(data, expected);
  }
}

TEST_CASE("host ranges in chunks mix with device, managed and pinned operands", "[sanitize]") {
  test::random_source random(4);
  const std::vector<word> a = random.values<word>(size), b = random.values<word>(size);
  gk::device_vector<word> device(b);
  const gk::managed_buffer<word> managed(b);
  gk::pinned_buffer<word> pinned(b);
  std::vector<word> out(size);
  const test::memory_budget budget(tenth * 2);
  gk::transform(a, device, out, mix{});
  CHECK_ELEMENTS(out, mixed(a, b));
  gk::transform(managed, a, out, mix{});
  CHECK_ELEMENTS(out, mixed(b, a));
  gk::transform(a, pinned, pinned, mix{});
  CHECK_ELEMENTS(pinned, mixed(a, b));
  gk::transform(a, device, device, mix{});
  CHECK_ELEMENTS(device, mixed(a, b));
}

TEST_CASE("chunks follow the work that their stream has queued") {
  const std::vector<word> a = test::counting<word>(size);
  std::vector<word> out(size);
  gk::device_vector<word> device(size);
  const test::memory_budget budget(tenth * 2);
  const test::users_stream own(false);
  const gk::stream_scope scope(own.native());
  word value = 0;
  test::cold_and_warm([&] {
    test::late_fill(device, ++value);
    gk::transform(a, device, out, mix{});
    CHECK_ELEMENTS(out, mixed(a, std::vector<word>(size, value)));
  });
}

TEST_CASE("chunks that are large enough to be staged overlap with the kernel") {
  test::start_staging();
  const std::size_t n = 1'500'007;
  std::vector<word> a = test::random_source(5).values<word>(n);
  const std::vector<word> b = test::counting<word>(n);
  const std::vector<word> expected = mixed(a, b);
  const test::memory_budget budget(20 * test::mebibyte);
  gk::transform(a, b, a, mix{});
  CHECK((a == expected));
  CHECK(gk::sum(a) == std::accumulate(a.begin(), a.end(), word{0}));
}

TEST_CASE("a chunked sum has the bits of a whole one", "[sanitize]") {
  for (const std::size_t n : {std::size_t{1} << 20, std::size_t{1'000'003}}) {
    const std::vector<float> host = rough_floats(n);
    const auto whole = std::bit_cast<std::uint32_t>(gk::sum(gk::device_vector<float>(host)));
    for (const std::size_t share : {std::size_t{10}, std::size_t{1}}) {
      CAPTURE(n, share);
      const test::memory_budget budget(n * sizeof(float) / share);
      CHECK(std::bit_cast<std::uint32_t>(gk::sum(host)) == whole);
    }
  }
}

TEST_CASE("every reduction takes a host range ten times the memory limit", "[sanitize]") {
  std::vector<word> host = test::random_source(6).values<word>(size);
  const word total = std::accumulate(host.begin(), host.end(), word{0});
  gk::device_vector<word> target(1);
  const test::memory_budget budget(tenth);
  CHECK(gk::min(host) == std::ranges::min(host));
  CHECK(gk::max(host) == std::ranges::max(host));
  CHECK(gk::reduce(host, word{5}, std::plus<>{}) == total + 5);
  gk::reduce_into(host, target, word{5}, std::plus<>{});
  gk::atomic_reduce(host, target, std::plus<>{});
  CHECK(target.get(0) == 2 * total + 5);
  gk::reduce_into(host, std::span(host).last(1), word{0}, std::plus<>{});
  CHECK(host.back() == total);
}

TEST_CASE("with no limit, a large host range still takes bounded memory", "[large][alone]") {
  const std::size_t n = (std::size_t{1} << 29) + 3;
  std::vector<word> host = test::counting<word>(n);
  gk::transform(host, host, mix{});
  word next = 0;
  CHECK(std::ranges::all_of(host, [&](word value) { return value == mix{}(next++); }));
  CHECK(gk::sum(host) == 3 * (n * (n - 1) / 2) + n);
  CHECK(gk::memory_stats().peak_bytes < 256 * test::mebibyte);
}
