// sort, sort_by_key, argsort and copy_if, against the standard library on the host.
#include <catch2/catch_template_test_macros.hpp>
#include <gpukit/sort.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <thread>
#include <vector>

#include "support/checks.hpp"
#include "support/data.hpp"

namespace {

using indices = std::vector<std::size_t>;

// One tile of CUB's, and many with a part of one at the end.
constexpr std::size_t sizes[] = {0, 1, 2, 1000, 40'003};

// Any bits, with many repeats; for floats, also zeros, infinities and NaNs of both signs.
template <class T>
std::vector<T> awkward_keys(std::size_t size) {
  using word = gk::detail::word_of_size<sizeof(T)>;
  constexpr word sign = word{1} << (8 * sizeof(T) - 1);
  const auto infinity = std::bit_cast<word>(std::numeric_limits<T>::infinity());
  const std::uint64_t special[] = {0, 1, infinity, infinity + 1U, infinity + 2U, sign - 1U};
  test::random_source random(size);
  std::vector<T> keys(size);
  for (T& key : keys) {
    const std::uint64_t bits = random.between(0, 1) == 0
                                   ? random.bits()
                                   : special[random.between(0, 5)] | (random.bits() & sign);
    key = std::bit_cast<T>(static_cast<word>(bits));
  }
  return keys;
}

template <class T, class Compare>
indices expected_order(const std::vector<T>& keys, Compare compare) {
  indices order = test::counting<std::size_t>(keys.size());
  const auto is_nan = [&](std::size_t i) { return std::isnan(static_cast<double>(keys[i])); };
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    if (is_nan(a) != is_nan(b)) return is_nan(b);
    if (compare(keys[a], keys[b])) return true;
    return !compare(keys[b], keys[a]) && a < b;
  });
  return order;
}

template <class T>
std::vector<T> in_order(const std::vector<T>& elements, const indices& order) {
  std::vector<T> result(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) result[i] = elements[order[i]];
  return result;
}

template <class T, class Compare>
void check_sort(Compare compare) {
  for (const std::size_t size : sizes) {
    CAPTURE(size);
    const auto keys = awkward_keys<T>(size);
    gk::device_vector<T> x(keys);
    gk::sort(x, compare);
    CHECK_ELEMENTS(x, in_order(keys, expected_order(keys, compare)));
  }
}

template <class Compare>
void check_pairs(Compare compare) {
  for (const std::size_t size : sizes) {
    CAPTURE(size);
    const auto keys = awkward_keys<float>(size);
    const indices order = expected_order(keys, compare);
    gk::device_vector<float> x(keys);
    CHECK_ELEMENTS(gk::argsort(x, compare), order);
    CHECK_ELEMENTS(x, keys);

    const auto values = test::random_source(3).values<test::bytes12>(size);
    gk::device_vector<test::bytes12> y(values);
    gk::sort_by_key(x, y, compare);
    CHECK_ELEMENTS(x, in_order(keys, order));
    CHECK_ELEMENTS(y, in_order(values, order));
  }
}

template <class T, bool Descending>
std::size_t wrong_codes() {
  using code = gk::detail::float_code<T, Descending>;
  const auto keys = awkward_keys<T>(20'000);
  const auto rank = [](T key) {
    return code::rank(code::encode(std::bit_cast<typename code::word>(key)));
  };
  std::size_t wrong = 0;
  for (std::size_t i = 1; i < keys.size(); ++i) {
    const auto a = static_cast<double>(keys[i - 1]);
    const auto b = static_cast<double>(keys[i]);
    const bool before = !std::isnan(a) && (std::isnan(b) || (Descending ? a > b : a < b));
    const auto bits = std::bit_cast<typename code::word>(keys[i]);
    if (before != (rank(keys[i - 1]) < rank(keys[i]))) ++wrong;
    if (code::decode(code::encode(bits)) != bits) ++wrong;
  }
  return wrong;
}

struct is_odd {
  GPUKIT_FN bool operator()(int x) const { return x % 2 != 0; }
};

struct card {
  int rank;
  int suit;
  GPUKIT_FN friend bool operator<(const card& a, const card& b) { return a.rank < b.rank; }
};

}  // namespace

TEMPLATE_TEST_CASE("sort is stable, puts NaN last and keeps every bit", "", std::uint8_t, int,
                   float, double, gk::half) {
  check_sort<TestType>(std::less<>{});
}

TEMPLATE_TEST_CASE("a descending sort is stable and puts NaN last too", "", std::int64_t, float,
                   gk::bfloat16) {
  check_sort<TestType>(std::greater<>{});
}

TEMPLATE_TEST_CASE("the radix code of a float has the sort's order", "", float, double, gk::half,
                   gk::bfloat16) {
  CHECK(wrong_codes<TestType, false>() == 0);
  CHECK(wrong_codes<TestType, true>() == 0);
}

TEST_CASE("argsort and sort_by_key keep equal keys in order") { check_pairs(std::less<>{}); }

TEST_CASE("a comparator of the user's orders the numbers, and NaN is still last") {
  const auto by_size = [] GPUKIT_FN(float a, float b) { return fabsf(a) < fabsf(b); };
  check_sort<float>(by_size);
  check_pairs(by_size);
}

TEST_CASE("a comparator may read device memory, and a key may have its own order", "[sanitize]") {
  const gk::device_vector<int> weights{30, 10, 20, 10};
  const auto weight = weights.view();
  gk::device_vector<int> items{0, 1, 2, 3};
  gk::sort(items, [=] GPUKIT_FN(int a, int b) { return weight[a] < weight[b]; });
  CHECK_ELEMENTS(items, {1, 3, 2, 0});

  std::vector<card> hand{{5, 0}, {2, 1}, {5, 2}, {2, 3}};
  gk::sort(hand);
  CHECK_ELEMENTS(hand, {{2, 1}, {2, 3}, {5, 0}, {5, 2}});
}

TEST_CASE("sorts take views, matrices, expressions and every kind of memory", "[sanitize]") {
  gk::device_matrix<int> m{{3, 9, 0}, {1, 8, 0}, {2, 7, 0}};
  gk::sort_by_key(m.col(0), m.col(1));
  CHECK_ELEMENTS(m, {1, 8, 0, 2, 7, 0, 3, 9, 0});
  gk::sort(gk::transpose(m));
  CHECK_ELEMENTS(m, {0, 1, 7, 0, 2, 8, 0, 3, 9});
  CHECK_ELEMENTS(gk::argsort<int>(-m.row(0)), {2, 1, 0});

  gk::device_vector<int> x{9, 4, 3, 2, 0};
  gk::sort(x.subspan(1, 3));
  CHECK_ELEMENTS(x, {9, 2, 3, 4, 0});

  std::vector<int> keys{2, 0, 1};
  gk::managed_buffer<float> values{20, 0, 10};
  gk::sort_by_key(keys, values);
  CHECK_ELEMENTS(keys, {0, 1, 2});
  CHECK(values[2] == 20);
  gk::pinned_buffer<int> pinned{2, 3, 1};
  gk::sort(pinned);
  CHECK(pinned[0] == 1);
  CHECK_ELEMENTS(pinned, {1, 2, 3});
}

TEST_CASE("sorts take a tensor whole, in the order of its indices", "[sanitize]") {
  gk::device_tensor<int, 3> t({2, 1, 3}, {5, 0, 4, 1, 3, 2});
  const auto turned = gk::permute(t, {2, 1, 0});
  CHECK_ELEMENTS(gk::argsort(turned), indices{2, 1, 5, 3, 4, 0});
  gk::sort(turned);
  CHECK_ELEMENTS(t, {0, 2, 4, 1, 3, 5});
  gk::sort(gk::slice(t, gk::all, 0, gk::range({}, {}, -2)));
  CHECK_ELEMENTS(t, {1, 2, 0, 5, 3, 4});
}

TEST_CASE("sorts refuse wrong sizes and shared memory, and change nothing") {
  gk::device_vector<int> x{3, 2, 1};
  gk::device_vector<int> y(2);
  CHECK_REFUSED(gk::argument_error, gk::sort_by_key(x, y), "3 elements", "2 elements");
  CHECK_REFUSED(gk::argument_error, gk::sort_by_key(x.subspan(0, 2), x.subspan(1, 2)), "share");
  CHECK_ELEMENTS(x, {3, 2, 1});
  const auto many = gk::iota<std::size_t>(std::size_t{1} << 32) % 2 == 0;
  CHECK_REFUSED(gk::argument_error, gk::argsort<int>(gk::cast<int>(many)), "4294967296", "wider");
}

TEST_CASE("copy_if keeps the elements that pass, in order") {
  for (const std::size_t size : sizes) {
    CAPTURE(size);
    const auto all = awkward_keys<int>(size);
    std::vector<int> expected = all;
    std::erase_if(expected, std::not_fn(is_odd{}));
    const gk::device_vector<int> x(all);
    CHECK_ELEMENTS(gk::copy_if(x, is_odd{}), expected);

    gk::device_vector<int> out(size, 8);
    CHECK(gk::copy_if(all, out, is_odd{}) == expected.size());
    expected.resize(size, 8);
    CHECK_ELEMENTS(out, expected);
  }
}

TEST_CASE("copy_if writes to any vector that is long enough", "[sanitize]") {
  gk::device_vector<int> x{2, 3, 4, 5, 7};
  std::vector<int> host(3);
  CHECK(gk::copy_if(x + 1, host, is_odd{}) == 2);
  CHECK_ELEMENTS(host, {3, 5, 0});
  gk::device_matrix<int> m(4, 2);
  CHECK(gk::copy_if(x, m.col(1), is_odd{}) == 3);
  CHECK_ELEMENTS(m, {0, 3, 0, 5, 0, 7, 0, 0});
  CHECK(gk::copy_if(x * 2, host, is_odd{}) == 0);
  CHECK(gk::copy_if(x, [] GPUKIT_FN(int v) { return v > 7; }).empty());

  gk::device_vector<int> small(2);
  CHECK_REFUSED(gk::argument_error, gk::copy_if(x, small, is_odd{}), "3 elements", "only 2");
  CHECK_ELEMENTS(small, {0, 0});
  CHECK(gk::copy_if(x, x, is_odd{}) == 3);
  CHECK_ELEMENTS(x, {3, 5, 7, 5, 7});
}

TEST_CASE("a graph replays a sort, and refuses what hands data to the host") {
  gk::device_vector<int> x(40'003);
  std::vector<int> host{2, 1};
  const auto sorting = gk::graph::record([&] { gk::sort(x); });
  for (const unsigned seed : {1U, 2U}) {
    auto keys = test::random_source(seed).values<int>(x.size());
    gk::copy(keys, x);
    sorting.run();
    CHECK_ELEMENTS(x, in_order(keys, expected_order(keys, std::less<>{})));
  }
  CHECK_REFUSED(gk::argument_error, gk::graph::record([&] { gk::sort(host); }), "graph");
  const auto select = [&] { gk::copy_if(x, x, is_odd{}); };
  CHECK_THROWS_AS(gk::graph::record(select), gk::argument_error);
}

TEST_CASE("threads sort at once, each on its own stream") {
  const auto keys = awkward_keys<int>(40'003);
  std::vector<int> results[3];
  std::vector<std::thread> threads;
  for (std::vector<int>& result : results) {
    threads.emplace_back([&] {
      const gk::stream own;
      const gk::stream_scope scope(own);
      gk::device_vector<int> x(keys);
      gk::sort(x);
      result = x.to_host();
    });
  }
  for (std::thread& thread : threads) thread.join();
  const auto expected = in_order(keys, expected_order(keys, std::less<>{}));
  for (const std::vector<int>& result : results) CHECK_ELEMENTS(result, expected);
}

TEST_CASE("sort_by_key moves each array of a zip") {
  gk::device_vector<int> keys{3, 1, 2};
  gk::device_vector<float> masses{0.5F, 1.5F, 2.5F};
  std::vector<char> names{'c', 'a', 'b'};
  CHECK_REFUSED(gk::argument_error,
                gk::sort_by_key(gk::as_matrix(masses, 1, 3), gk::zip(masses, names)),
                "share memory");
  gk::sort_by_key(keys, gk::zip(masses, names));
  CHECK_ELEMENTS(keys, {1, 2, 3});
  CHECK_ELEMENTS(masses, {1.5F, 2.5F, 0.5F});
  CHECK_ELEMENTS(names, {'a', 'b', 'c'});
}

TEST_CASE("a zip sorts as a dictionary does, and copy_if unpacks it") {
  gk::device_vector<int> first{2, 1, 2}, second{5, 9, 0};
  gk::sort(gk::zip(first, second));
  CHECK_ELEMENTS(first, {1, 2, 2});
  CHECK_ELEMENTS(second, {9, 0, 5});
  CHECK_ELEMENTS(gk::copy_if(gk::zip(first, second), std::less<>{}), {{1, 9}, {2, 5}});
}

TEST_CASE("an unqualified call with the standard library's arguments is still gpukit's") {
  using namespace gpukit;
  std::vector<int> x{3, 1, 2};
  std::vector<int> odd(3);
  sort(x, std::less<>{});
  CHECK(copy_if(x, odd, is_odd{}) == 2);
  CHECK_ELEMENTS(odd, {1, 3, 0});
  using iterator = std::vector<int>::iterator;
  STATIC_CHECK(!std::is_invocable_v<decltype(sort), iterator, iterator>);
}

#if GPUKIT_CUDA
TEST_CASE("sort and copy_if take more than 2^32 elements") {
  constexpr std::size_t each = (std::size_t{1} << 24) + 1;
  try {
    const auto counter = gk::iota<std::size_t>(256 * each);
    gk::device_vector<std::uint8_t> x(gk::cast<std::uint8_t>(counter));
    const auto kept = gk::copy_if(x, [] GPUKIT_FN(std::uint8_t v) { return v == 255; });
    CHECK(kept.size() == each);
    CHECK(gk::min(kept) == 255);
    gk::sort(x);
    CHECK(gk::equal(x, gk::cast<std::uint8_t>(counter / each)));
  } catch (const gk::out_of_memory&) {
    SKIP("this needs 9 GiB of device memory");
  }
  gk::trim_memory();
}
#endif
