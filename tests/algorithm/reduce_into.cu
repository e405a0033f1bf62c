// The reductions that leave their result in a target: reduce_into and atomic_reduce.
#include "support/checks.hpp"
#include "support/data.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <thread>

TEMPLATE_TEST_CASE("reduce_into replaces its target, and atomic_reduce folds into it", "[sanitize]",
                   std::uint8_t, std::uint16_t, test::bytes3, float, std::uint64_t, test::bytes12) {
  using element = TestType;
  test::random_source random(20);
  // 16-bit elements add as `int`, which holds the sum of 32,767 of them.
  const unsigned several_blocks = sizeof(element) == 2 ? 32'001 : 70'001;
  for (const std::size_t size : {0U, 1U, 777U, several_blocks}) {
    CAPTURE(size);
    const std::vector<element> values = random.values<element>(size);
    const gk::device_vector<element> in(values);
    std::vector<element> expected = random.values<element>(3);
    gk::device_vector<element> cells(expected);
    gk::reduce_into(in, cells.subspan(1, 1), expected[0], std::plus<>{});
    gk::atomic_reduce(in, cells.subspan(2, 1), std::plus<>{});
    expected[1] = expected[0];
    for (const element& value : values) {
      expected[1] = static_cast<element>(expected[1] + value);
      expected[2] = static_cast<element>(expected[2] + value);
    }
    CHECK_ELEMENTS(cells, expected);
  }
}

TEST_CASE("a target may be on the host, managed, wider, or part of the input") {
  gk::device_vector<int> ones(100'000, 1);
  std::array<double, 1> host{-1};
  gk::reduce_into(ones, host, 5, std::plus<>{});
  gk::atomic_reduce(ones, host, std::plus<>{});
  CHECK(host[0] == 200'005);

  gk::managed_buffer<int> managed{3};
  gk::atomic_reduce(ones, managed, std::plus<>{});
  CHECK(managed[0] == 100'003);
  gk::reduce_into(ones, managed, 0, std::plus<>{});
  CHECK(managed[0] == 100'000);

  gk::reduce_into(ones, ones.subspan(0, 1), 0, std::plus<>{});
  CHECK(ones.get(0) == 100'000);
  gk::atomic_reduce(ones, ones.subspan(99'999, 1), std::plus<>{});
  CHECK(ones.get(99'999) == 200'000);
}

TEST_CASE("atomic_reduce takes the user's operator") {
  gk::device_vector<float> most{-1};
  const auto larger = [] GPUKIT_FN(float a, float b) { return std::max(a, b); };
  gk::atomic_reduce(gk::iota<float>(512), most, larger);
  gk::atomic_reduce(gk::iota<float>(100), most, larger);
  CHECK(most.get(0) == 511);
}

TEST_CASE("queued reductions do not disturb each other") {
  const gk::device_vector<int> ones(50'000, 1);
  gk::device_vector<int> totals(20);
  std::vector<int> expected(20);
  for (int i = 0; i < 20; ++i) {
    expected[i] = 50'000 - 2000 * i;
    gk::reduce_into(ones.subspan(0, expected[i]), totals.subspan(i, 1), 0, std::plus<>{});
  }
  CHECK_ELEMENTS(totals, expected);
}

TEST_CASE("threads may share the target of atomic_reduce") {
  const gk::device_vector<int> ones(20'000, 1);
  gk::device_vector<int> total(1);
  std::array<std::thread, 8> threads;
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 10; ++i) gk::atomic_reduce(ones, total, std::plus<>{});
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(total.get(0) == 1'600'000);
}

TEST_CASE("a target must have exactly one element") {
  gk::device_vector<int> two{1, 2}, none;
  CHECK_REFUSED(gk::argument_error, gk::reduce_into(two, two, 0, std::plus<>{}), "exactly 1",
                "has 2");
  CHECK_REFUSED(gk::argument_error, gk::atomic_reduce(two, none, std::plus<>{}), "exactly 1",
                "has 0");
  CHECK_ELEMENTS(two, {1, 2});
}
