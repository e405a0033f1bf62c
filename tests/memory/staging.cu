#include "support/checks.hpp"
#include "support/conditions.hpp"
#include "support/data.hpp"
#include "support/ordering.hpp"

#include <sched.h>

#include <algorithm>
#include <span>
#include <thread>

namespace {

using test::mebibyte;
using word = std::uint64_t;
using byte = unsigned char;

constexpr std::size_t words = 5 * mebibyte / sizeof(word) + 3;

std::vector<byte> random_bytes(std::size_t count, std::uint64_t seed) {
  const std::vector<word> source = test::random_source(seed).values<word>(count / 8 + 1);
  std::vector<byte> all(count);
  std::memcpy(all.data(), source.data(), count);
  return all;
}

bool survives_round_trip(std::size_t count, std::uint64_t seed) {
  const std::vector<byte> host = random_bytes(count, seed);
  return gk::device_vector<byte>(host).to_host() == host;
}

bool has_two_cores() { return gk::detail::usable_cores() >= 2; }

/// Repeats `copy` until `lane` fails it, since a lane that wakes late gets no piece. False if it
/// never does.
template <class Copy>
bool fails_on_lane(int lane, const Copy& copy) {
  const test::simulation conditions({.failing_staging_lane = lane});
  for (int attempt = 0; attempt < 1000; ++attempt) {
    try {
      copy();
    } catch (const gk::cuda_error& thrown) {
      CHECK(thrown.code() == cudaErrorUnknown);
      CHECK(std::string_view(thrown.where().file_name()) == __FILE__);
      return true;
    }
  }
  return false;
}

__global__ void combine(std::size_t n, const word* a, word* both, word* result) {
  for (const std::size_t i : gk::grid_stride(n)) {
    if (i % 2 == 0) result[i] = a[i] ^ both[i];
    both[i] += a[i];
  }
}

__global__ void subtract(std::size_t n, const word* a, const word* b, word* result) {
  for (const std::size_t i : gk::grid_stride(n)) result[i] = a[i] - b[i];
}

}  // namespace

TEST_CASE("staged copies move exactly their bytes, at any size and offset", "[sanitize]") {
  test::start_staging();
  CHECK((test::pinned_lanes() > 0) == has_two_cores());
  const std::size_t room = 14 * mebibyte;
  const std::vector<byte> source = random_bytes(room, 1);
  test::random_source random(2);
  for (const std::size_t size : {2 * mebibyte - 1, 2 * mebibyte, 2 * mebibyte + 1,
                                 4 * mebibyte + 63, 8 * mebibyte, 13 * mebibyte + 4097}) {
    const std::size_t from = random.between(0, 70);
    const std::size_t at = random.between(0, 70);
    const std::size_t to = random.between(0, 70);
    CAPTURE(size, from, at, to);
    gk::device_vector<byte> device(size + 100, 7);
    gk::copy(std::span(source).subspan(from, size), device.subspan(at, size));
    std::vector<byte> expected(size + 100, 7);
    std::memcpy(&expected[at], &source[from], size);
    CHECK((device.to_host() == expected));

    std::vector<byte> back(size + 100, 9);
    expected = back;
    gk::copy(device.subspan(at, size), std::span(back).subspan(to, size));
    std::memcpy(&expected[to], &source[from], size);
    CHECK((back == expected));
  }
}

TEST_CASE("constructors, assignment and to_host are staged") {
  test::start_staging();
  const std::vector<word> host = test::counting<word>(701 * 997);
  const std::size_t moved = gk::detail::this_staging_area().bytes_moved;
  gk::device_vector<word> vector(host);
  CHECK((vector.to_host() == host));
  CHECK((gk::device_matrix<word>(701, 997, host).to_host() == host));
  const std::vector<word> other = test::random_source(3).values<word>(host.size());
  vector = other;
  CHECK((vector.to_host() == other));
  CHECK(gk::detail::this_staging_area().bytes_moved - moved == 6 * host.size() * sizeof(word));
}

TEST_CASE("small, pinned and managed copies go direct") {
  const std::size_t moved = gk::detail::this_staging_area().bytes_moved;
  CHECK(survives_round_trip(mebibyte, 4));
  gk::pinned_buffer<word> pinned(words, 5);
  gk::managed_buffer<word> managed(words, gk::no_init);
  gk::device_vector<word> device(pinned);
  gk::copy(std::span(pinned), device);
  gk::copy(device, managed);
  CHECK(managed[words - 1] == 5);
  CHECK(gk::detail::this_staging_area().bytes_moved == moved);
}

TEST_CASE("a launch stages arguments that go in, out and both ways", "[sanitize]") {
  test::start_staging();
  test::random_source random(5);
  const std::vector<word> a = random.values<word>(words);
  std::vector<word> both = random.values<word>(words);
  std::vector<word> result(words, 1), expected_result(words), expected_both(words);
  for (std::size_t i = 0; i < words; ++i) {
    if (i % 2 == 0) expected_result[i] = a[i] ^ both[i];
    expected_both[i] = a[i] + both[i];
  }
  gk::launch(combine, {8, 64}, words, a, both, gk::out(result));
  CHECK((result == expected_result));
  CHECK((both == expected_both));

  const std::size_t n = words - 1000;
  gk::launch(subtract, {8, 64}, n, gk::in(a.data() + 1000, n), gk::in(a.data(), n),
             gk::out(result.data(), n));
  for (std::size_t i = 0; i < n; ++i) expected_result[i] = a[i + 1000] - a[i];
  CHECK((result == expected_result));
}

TEST_CASE("a staged copy follows the queued work, and needs its source no longer") {
  test::start_staging();
  const test::users_stream own(false);
  for (auto* const stream : {cudaStream_t{}, own.native()}) {
    const gk::stream_scope scope(stream);
    gk::device_vector<word> device(words);
    test::cold_and_warm([&] {
      std::vector<word> host(words, 2);
      test::late_fill(device, 1);
      gk::copy(host, device);
      std::ranges::fill(host, 3);
      CHECK((device.to_host() == std::vector<word>(words, 2)));
      test::late_fill(device, 4);
      gk::copy(device, host);
      CHECK((host == std::vector<word>(words, 4)));
    });
  }
}

TEST_CASE("threads make large copies at once") {
  test::start_staging();
  std::vector<int> right(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(right.size());
    for (std::size_t t = 0; t < right.size(); ++t) {
      threads.emplace_back([&right, t] {
        for (std::size_t round = 0; round < 3; ++round) {
          if (survives_round_trip(3 * mebibyte + t, 10 * t + round)) ++right[t];
        }
      });
    }
  }
  CHECK_ELEMENTS(right, {3, 3, 3, 3});
}

TEST_CASE("staging memory is bounded, and a few copies pin none", "[alone]") {
  CHECK(survives_round_trip(8 * mebibyte, 6));
  CHECK(test::pinned_lanes() == 0);
  for (int round = 0; round < 4; ++round) test::start_staging();
  CHECK(test::pinned_lanes() <= gk::detail::usable_cores());
  STATIC_CHECK(gk::detail::max_lanes * 2 * gk::detail::staging_lane::slot_bytes <= 64 * mebibyte);
  CHECK(gk::memory_stats().peak_bytes == 8 * mebibyte);
}

TEST_CASE("downloads pin only once they have repaid it", "[alone]") {
  const gk::device_vector<byte> device(40 * mebibyte, 3);
  const std::vector<byte> expected(device.size(), 3);
  CHECK((device.to_host() == expected));
  CHECK(test::pinned_lanes() == 0);
  for (int round = 0; round < 3; ++round) CHECK((device.to_host() == expected));
  CHECK((test::pinned_lanes() > 0) == has_two_cores());
}

#ifdef __linux__
TEST_CASE("a job with one core stages nothing", "[alone]") {
  cpu_set_t original, one;
  REQUIRE(sched_getaffinity(0, sizeof original, &original) == 0);
  CPU_ZERO(&one);
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  const std::size_t lanes = test::pinned_lanes();
  test::start_staging();
  CHECK(survives_round_trip(5 * mebibyte + 1, 7));
  CHECK(test::pinned_lanes() == lanes);
  CHECK(sched_setaffinity(0, sizeof original, &original) == 0);
}
#endif

TEST_CASE("copies succeed when pinning fails, and are staged once it works", "[alone]") {
  {
    const test::simulation conditions({.pinning_fails = true});
    for (std::uint64_t seed = 0; seed < 5; ++seed) CHECK(survives_round_trip(9 * mebibyte, seed));
    CHECK(test::pinned_lanes() == 0);
    CHECK(test::next_call_works());
  }
  test::start_staging();
  CHECK((test::pinned_lanes() > 0) == has_two_cores());
  CHECK(survives_round_trip(9 * mebibyte, 8));
}

TEST_CASE("a copy succeeds when only some lanes can be pinned", "[alone]") {
  const std::vector<byte> host = random_bytes(40 * mebibyte + 5, 9);
  gk::device_vector<byte> device(host.size());
  const test::simulation conditions({.allocations_before_failure = 1});
  gk::copy(host, device);
  CHECK((device.to_host() == host));
}

TEST_CASE("a lane's failure reaches the caller, and the next copy works", "[alone]") {
  if (!has_two_cores()) SKIP("Nothing is staged on one core.");
  test::start_staging();
  const std::vector<byte> source = random_bytes(9 * mebibyte, 10);
  gk::device_vector<byte> device(source.size());
  for (const int lane : {0, 1}) {
    CAPTURE(lane);
    CHECK(fails_on_lane(lane, [&] { gk::copy(source, device); }));
    CHECK(test::next_call_works());
    gk::copy(source, device);
    CHECK((device.to_host() == source));

    std::vector<byte> target(source.size());
    CHECK(fails_on_lane(lane, [&] { gk::copy(device, target); }));
    // The caller may now free the target, so the piece that was under way must never arrive in it.
    std::ranges::fill(target, 0);
    for (std::uint64_t seed = 0; seed < 3; ++seed) CHECK(survives_round_trip(9 * mebibyte, seed));
    CHECK((target == std::vector<byte>(source.size())));
  }
}

TEST_CASE("a staged copy passes 4 GiB", "[large]") {
  std::vector<word> host = test::counting<word>((std::size_t{1} << 29) + 1001);
  const gk::device_vector<word> device(host);
  CHECK(device.get(host.size() - 1) == host.back());
  std::ranges::fill(host, 0);
  gk::copy(device, host);
  word next = 0;
  CHECK(std::ranges::all_of(host, [&](word value) { return value == next++; }));
}
