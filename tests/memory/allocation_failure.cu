#include "support/checks.hpp"
#include "support/conditions.hpp"
#include "support/data.hpp"

#include <functional>
#include <numeric>

namespace {

using word = std::uint64_t;
using words = std::vector<word>;

/// Fails the first allocation of `call`, then the second and so on, until one call meets no
/// failure. After a call that throws, `unchanged()` must hold; after any other, `right()`. Returns
/// how many threw.
int fail_each_allocation(const std::function<void()>& call, const std::function<bool()>& unchanged,
                         const std::function<bool()>& right) {
  const std::size_t live_bytes = gk::memory_stats().live_bytes;
  int refusals = 0;
  bool met_failure = true;
  for (long successes = 0; met_failure; ++successes) {
    CAPTURE(successes);
    REQUIRE(successes < 100);
    bool threw = false;
    {
      const test::simulation conditions({.allocations_before_failure = successes});
      try {
        call();
      } catch (const gk::out_of_memory&) {
        threw = true;
      }
      met_failure = gk::detail::simulated.allocations_before_failure < 0;
    }
    CHECK((threw ? met_failure && unchanged() : right()));
    CHECK(gk::memory_stats().live_bytes == live_bytes);
    CHECK(test::next_call_works());
    refusals += threw ? 1 : 0;
  }
  return refusals;
}

__global__ void add(std::size_t n, const word* a, const word* b, word* c) {
  for (const std::size_t i : gk::grid_stride(n)) c[i] = a[i] + b[i];
}

struct sum_job {
  explicit sum_job(std::size_t n) : a(test::counting<word>(n)), b(n, 5), c(n, 1) {}

  [[nodiscard]] bool inputs_intact() const {
    return a == test::counting<word>(a.size()) && b == words(b.size(), 5);
  }

  [[nodiscard]] bool untouched() const { return inputs_intact() && c == words(c.size(), 1); }

  /// Whether `c` is the sum. It is then reset, so that the next call must write it again.
  bool take_result() {
    words expected(c.size());
    std::iota(expected.begin(), expected.end(), word{5});
    return std::exchange(c, words(c.size(), 1)) == expected && inputs_intact();
  }

  words a, b, c;
};

}  // namespace

TEST_CASE("each allocation of a launch fails in turn", "[alone]") {
  // The larger is staged, and a lane that cannot be pinned is no error.
  for (const std::size_t n : {std::size_t{1000}, std::size_t{2'000'000}}) {
    sum_job job(n);
    const auto call = [&] { gk::launch(add, {8, 64}, n, job.a, job.b, gk::out(job.c)); };
    CHECK(fail_each_allocation(
              call, [&] { return job.untouched(); }, [&] { return job.take_result(); }) == 3);
  }
}

TEST_CASE("each allocation of a chunked transform fails in turn", "[alone]") {
  sum_job job(2'000'000);
  const test::memory_budget budget(20 * test::mebibyte);
  CHECK(fail_each_allocation([&] { gk::transform(job.a, job.b, job.c, std::plus<>{}); },
                             [&] { return job.inputs_intact(); },
                             [&] { return job.take_result(); }) >= 1);
}

TEST_CASE("each allocation of a chunked sum fails in turn") {
  const words host(200'000, 2);
  const test::memory_budget budget(200'000);
  word total = 0;
  CHECK(fail_each_allocation([&] { total = gk::sum(host); }, [&] { return total == 0; },
                             [&] { return std::exchange(total, 0) == 400'000; }) == 2);
}

TEST_CASE("each allocation of a large copy fails in turn", "[alone]") {
  const words host = test::counting<word>(5'000'000);
  words back;
  CHECK(fail_each_allocation([&] { back = gk::device_vector<word>(host).to_host(); },
                             [&] { return back.empty(); },
                             [&] { return std::exchange(back, {}) == host; }) == 1);
}

TEST_CASE("each allocation of an overlapping copy fails in turn") {
  gk::device_vector<word> v{1, 2, 3};
  CHECK(fail_each_allocation([&] { gk::copy(v.subspan(0, 2), v.subspan(1, 2)); },
                             [&] { return v.to_host() == words{1, 2, 3}; },
                             [&] { return v.to_host() == words{1, 1, 2}; }) == 1);
}

TEST_CASE("each allocation of a recording fails in turn") {
  gk::device_vector<word> v(3, 1);
  const auto body = [&] {
    const gk::managed_buffer<word> managed(3, 2);
    const gk::pinned_buffer<word> pinned(3, 4);
    v += managed + pinned + gk::device_vector<word>{1, 2, 3};
  };
  CHECK(fail_each_allocation([&] { gk::graph::record(body).run(); },
                             [&] { return v.to_host() == words{1, 1, 1}; },
                             [&] { return v.to_host() == words{8, 9, 10}; }) >= 3);
}
