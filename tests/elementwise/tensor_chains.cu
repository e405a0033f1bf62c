// Seeded random chains of views, and permutations large enough for tiles, against plain loops.

#include "support/conditions.hpp"
#include "support/tensors.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace {

using test::indices;
using ints = test::plain_tensor<int>;
using view = gk::tensor_view<int, 4>;

std::ptrdiff_t pick(test::random_source& random, std::ptrdiff_t low, std::ptrdiff_t high) {
  return low + static_cast<std::ptrdiff_t>(random.between(0, static_cast<std::size_t>(high - low)));
}

template <std::size_t Rank>
std::array<std::size_t, Rank> shuffled_axes(test::random_source& random) {
  std::array<std::size_t, Rank> axes{};
  std::iota(axes.begin(), axes.end(), 0);
  for (std::size_t i = 1; i < Rank; ++i) std::swap(axes[i], axes[random.between(0, i)]);
  return axes;
}

template <class T, std::size_t Rank>
test::plain_tensor<T> permuted(const test::plain_tensor<T>& from,
                               const std::array<std::size_t, Rank>& axes) {
  indices extents(Rank), old(Rank);
  for (std::size_t k = 0; k < Rank; ++k) extents[k] = from.extents[axes[k]];
  return from.of(extents, [&](const indices& index) {
    for (std::size_t k = 0; k < Rank; ++k) old[axes[k]] = index[k];
    return from[old];
  });
}

/// A permutation, and then a slice along each axis that leaves the extents `wanted`.
struct link {
  std::array<std::size_t, 4> axes;
  indices wanted, starts, steps;

  /// No extent of `wanted` is above the least of `extents`.
  link(test::random_source& random, const indices& extents, indices result)
      : axes(shuffled_axes<4>(random)), wanted(std::move(result)) {
    for (std::size_t k = 0; k < 4; ++k) {
      const std::ptrdiff_t extent = extents[axes[k]],
                           gaps = std::max<std::ptrdiff_t>(wanted[k] - 1, 0);
      const std::ptrdiff_t step =
          gaps == 0 || random.bits() % 2 == 0 ? 1 : pick(random, 1, (extent - 1) / gaps);
      const std::ptrdiff_t low =
          pick(random, 0, std::max<std::ptrdiff_t>(extent - 1 - gaps * step, 0));
      const bool falls = random.bits() % 3 == 0;
      starts.push_back(falls ? low + gaps * step : low);
      steps.push_back(falls ? -step : step);
    }
  }

  [[nodiscard]] gk::range part(std::size_t k) const {
    const std::ptrdiff_t stop = starts[k] + wanted[k] * steps[k];
    return stop < 0 ? gk::range(starts[k], {}, steps[k]) : gk::range(starts[k], stop, steps[k]);
  }

  template <class Array>
  auto operator()(Array&& array) const {
    return gk::slice(gk::permute(std::forward<Array>(array), axes), part(0), part(1), part(2),
                     part(3));
  }

  [[nodiscard]] ints by_loops(const ints& from) const {
    const ints turned = permuted(from, axes);
    return ints::of(wanted, [&](indices index) {
      for (std::size_t k = 0; k < 4; ++k) index[k] = starts[k] + index[k] * steps[k];
      return turned[index];
    });
  }
};

indices random_extents(test::random_source& random, std::ptrdiff_t low, std::ptrdiff_t high) {
  return {pick(random, low, high), pick(random, low, high), pick(random, low, high),
          pick(random, low, high)};
}

TEST_CASE("random chains of views read, broadcast, reduce and write as loops do") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    test::random_source random(seed);
    ints host = ints::drawn(random_extents(random, 5, 7), random);
    const ints places =
        ints::of(host.extents, [&](const indices& i) { return static_cast<int>(host.place(i)); });
    auto device = host.on_device<4>();
    std::vector<int> on_host = host.values;
    const view whole = seed % 3 == 0 ? gk::as_tensor(on_host, device.shape()) : device.view();

    const indices extents = random_extents(random, seed % 10 == 0 ? 0 : 1, 4);
    indices narrow = extents;
    for (std::ptrdiff_t& extent : narrow) extent = random.bits() % 2 == 0 ? 1 : extent;
    const link outer(random, host.extents, random_extents(random, 4, 5));
    const link inner(random, outer.wanted, extents);
    const link other(random, host.extents, narrow), target(random, host.extents, extents);
    const ints a = inner.by_loops(outer.by_loops(host)), b = other.by_loops(host);
    const ints ramp = inner.by_loops(outer.by_loops(places));
    CHECK_TENSOR(inner(outer(whole)), a);

    const auto counter = gk::as_tensor(gk::iota<int>(whole.size()), whole.shape());
    const auto sum = inner(outer(whole + counter)) * other(whole);
    const ints expected =
        ints::of(extents, [&](const indices& i) { return (a[i] + ramp[i]) * b[i]; });
    CHECK_TENSOR(sum, expected);
    const auto axes = shuffled_axes<4>(random);
    CHECK_TENSOR(gk::sum(sum, gk::along(axes[0], axes[1]).keep()),
                 expected.folded(1U << axes[0] | 1U << axes[1], std::int64_t{0}, std::plus<>{}));

    const bool only_copies = seed % 2 == 0;
    if (only_copies) {
      gk::copy(other(whole), target(whole));
    } else {
      gk::copy(sum, target(whole));
    }
    const ints written = target.by_loops(places);
    test::each_index(extents, [&](const indices& i) {
      host.values[static_cast<std::size_t>(written[i])] = only_copies ? b[i] : expected[i];
    });
    CHECK_TENSOR(whole, host);
  }
}

TEST_CASE("views with any strides are copied without a kernel too") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    test::random_source random(seed);
    ints host = ints::drawn(random_extents(random, 4, 6), random);
    const ints places =
        ints::of(host.extents, [&](const indices& i) { return static_cast<int>(host.place(i)); });
    auto device = host.on_device<4>();
    const indices extents = random_extents(random, 1, 4);
    const link from(random, host.extents, extents);
    const link to = seed % 4 == 0 ? from : link(random, host.extents, extents);
    gk::detail::copy_region(from(device).memory_region(), to(device).memory_region(), {});
    const ints source = from.by_loops(host), written = to.by_loops(places);
    for (std::size_t i = 0; i < source.values.size(); ++i) {
      host.values[static_cast<std::size_t>(written.values[i])] = source.values[i];
    }
    CHECK_TENSOR(device, host);
  }
}

template <class T>
void check_permutation(const indices& extents, const std::array<std::size_t, 4>& axes) {
  CAPTURE(extents, axes, sizeof(T));
  test::random_source random(1);
  const auto host = test::plain_tensor<T>::drawn(extents, random);
  auto t = host.template on_device<4>();
  t = gk::permute(t, axes);
  CHECK_TENSOR(t, permuted(host, axes));
}

TEST_CASE("large permutations go through tiles of every shape", "[sanitize]") {
  check_permutation<int>({1, 1, 257, 259}, {0, 1, 3, 2});
  check_permutation<int>({1, 1, 22'003, 3}, {3, 2, 1, 0});
  check_permutation<int>({2, 3, 1, 11'003}, {3, 1, 2, 0});
  check_permutation<int>({1, 4'507, 3, 5}, {0, 1, 3, 2});
  check_permutation<int>({13, 17, 19, 23}, {2, 0, 3, 1});
  check_permutation<int>({16, 16, 16, 16}, {3, 2, 1, 0});
  check_permutation<int>({1, 3, 5, 5'001}, {0, 2, 1, 3});
  check_permutation<int>({1, 23, 25, 128}, {0, 2, 1, 3});
  check_permutation<test::bytes3>({3, 101, 7, 33}, {1, 3, 0, 2});
  check_permutation<test::bytes16>({3, 101, 7, 33}, {3, 2, 1, 0});
}

TEST_CASE("large operands that lie in different orders are combined") {
  test::random_source random(2);
  const ints host = ints::drawn({3, 67, 23, 67}, random);
  const auto t = host.on_device<4>();
  const std::array<std::size_t, 4> axes{0, 3, 2, 1};
  const ints turned = permuted(host, axes);
  CHECK_TENSOR(t - gk::permute(t, axes),
               ints::of(host.extents, [&](const indices& i) { return host[i] - turned[i]; }));
  gk::device_tensor<int, 4> wide({3, 67, 23, 69});
  const auto inside = gk::slice(wide, gk::all, gk::all, gk::all, gk::range(1, -1));
  gk::copy(t, inside);
  CHECK_TENSOR(inside, host);
  gk::copy(t, gk::permute(gk::reverse(inside, gk::along(1)), axes));
  CHECK_TENSOR(gk::reverse(inside, gk::along(1)), turned);
  CHECK(gk::sum(wide) == gk::sum(t));
}

TEST_CASE("host tensors larger than the device go in chunks, with gaps too", "[sanitize]") {
  test::random_source random(3);
  const ints host = ints::drawn({1, 50, 60, 70}, random), row = ints::drawn({70}, random);
  std::vector<int> in = host.values, out(in.size());
  const auto shape = host.shape<4>();
  const test::memory_budget budget(in.size() * sizeof(int) / 4);
  gk::copy(gk::as_tensor(in, shape) + row.values, gk::as_tensor(out, shape));
  CHECK(out == ints::of(host.extents, [&](const indices& i) { return host[i] + row[i]; }).values);

  const std::array<std::size_t, 4> axes{0, 3, 1, 2};
  gk::copy(gk::permute(gk::as_tensor(in, shape), axes) + 0, in);
  CHECK(in == permuted(host, axes).values);
  gk::copy(gk::as_tensor(in, {1, 70, 50, 60}) + 0, gk::permute(gk::as_tensor(out, shape), axes));
  CHECK(out == host.values);
}

struct low_bits {
  GPUKIT_FN std::uint8_t operator()(std::ptrdiff_t i, std::ptrdiff_t j, std::ptrdiff_t k) const {
    return static_cast<std::uint8_t>((i + 3 * j + 7 * k) % 251);
  }
};

TEST_CASE("tensors have more than 2^32 elements", "[large][alone]") {
  const std::array<std::size_t, 3> extents{1'031, 2'053, 2'063};
  const gk::device_tensor<std::uint8_t, 3> t = gk::generate(extents, low_bits{});
  REQUIRE(t.size() > std::size_t{1} << 32);
  CHECK(t.get({1'030, 2'052, 2'062}) == low_bits{}(1'030, 2'052, 2'062));
  gk::device_tensor<std::uint8_t, 3> turned = gk::permute(t, {1, 2, 0});
  CHECK(turned.get({2'052, 2'061, 1'029}) == low_bits{}(1'029, 2'052, 2'061));
  CHECK(gk::equal(gk::permute(turned, {2, 0, 1}), t));

  const auto totals = gk::sum(t, gk::along(0, 2)).to_host();
  std::uint64_t last = 0;
  test::each_index({1'031, 2'063},
                   [&](const indices& i) { last += low_bits{}(i[0], 2'052, i[1]); });
  CHECK(totals.back() == last);
  CHECK(std::accumulate(totals.begin(), totals.end(), std::uint64_t{0}) == gk::sum(t));

  turned = gk::cast<std::uint8_t>(t == gk::slice(t, gk::all, gk::range(-1, {})));
  CHECK(turned.get({1'030, 2'052 - 251, 2'062}) == 1);
  CHECK(turned.get({1'030, 2'051, 2'062}) == 0);
  gk::inclusive_scan(gk::ones<std::uint8_t>(extents), turned, gk::along(0));
  CHECK(turned.get({1'030, 2'052, 2'062}) == 1'031 % 256);
  turned.set({1'030, 2'000, 5}, 0);
  CHECK(gk::find(gk::slice(turned, gk::range(1'024, {})), 0) ==
        std::array<std::size_t, 3>{6, 2'000, 5});
}

}  // namespace
