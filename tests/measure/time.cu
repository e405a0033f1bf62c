// time() and timer. The machine may be busy, so only lower bounds and orderings are certain.
#include "support/checks.hpp"

#include <chrono>
#include <sstream>
#include <stdexcept>

namespace {

__global__ void spin_then_mark(long long cycles, int* done) {
  const long long start = clock64();
  while (clock64() - start < cycles) __nanosleep(100);
  *done = 1;
}

/// Queues work of at least 10 ms, on any device of up to 4 GHz.
void queue_slow_work(int* done) { gk::launch_async(spin_then_mark, {1, 1}, 40'000'000, done); }

double wall_milliseconds() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(now).count();
}

std::string printed(const gk::timing& timing) {
  std::ostringstream stream;
  stream << timing;
  return stream.str();
}

}  // namespace

TEST_CASE("a timer includes queued work, keeps running, and restarts") {
  gk::device_vector<int> done(1);
  const double start = wall_milliseconds();
  gk::timer stopwatch;
  queue_slow_work(done.data());
  const double first = stopwatch.milliseconds();
  CHECK(first >= 10);
  CHECK(first <= wall_milliseconds() - start + 1);
  CHECK(stopwatch.seconds() >= first / 1000);

  const double before_restart = wall_milliseconds();
  stopwatch.restart();
  const double second = stopwatch.milliseconds();
  CHECK(second <= wall_milliseconds() - before_restart + 1);
}

TEST_CASE("time waits for earlier work, and includes the wait for its own") {
  gk::managed_buffer<int> done(2);
  queue_slow_work(done.data());
  const double start = wall_milliseconds();
  const gk::timing timing = gk::time([&] {
    CHECK(done[0] == 1);
    queue_slow_work(done.data() + 1);
  });
  CHECK(done[1] == 1);
  CHECK(timing.milliseconds() >= 10);
  CHECK(timing.seconds * 1000 <= wall_milliseconds() - start);
  CHECK(timing.allocations == 0);
}

TEST_CASE("time counts the allocations of its callable, even those since freed") {
  const gk::timing timing = gk::time([] {
    const gk::managed_buffer<char> freed(24);
    return gk::device_vector<double>(100);
  });
  CHECK(timing.allocations == 2);
  CHECK(timing.allocated_bytes == 824);
}

TEST_CASE("time passes its callable's exception on") {
  CHECK_THROWS_AS(gk::time([] { throw std::logic_error("mine"); }), std::logic_error);
}

TEST_CASE("a timing prints on one line") {
  CHECK(printed({0.00125, 0, 0}) == "1.250 ms, no allocations");
  CHECK(printed({0.00125, 1, 800}) == "1.250 ms, 1 allocation of 800 bytes");
  CHECK(printed({2, 3, 3 << 20}) == "2000.000 ms, 3 allocations of 3145728 bytes (3.0 MiB)");
}
