// Graphs that several threads run at once.
#include <gpukit/gpukit.hpp>

#include "support/checks.hpp"

#include <thread>
#include <vector>

namespace {

constexpr int threads = 4;
constexpr int runs = 200;

// Each run reads and writes `x` in separate steps, through a temporary that the graph owns.
gk::graph record_increment(gk::device_vector<int>& x) {
  return gk::graph::record([&x] {
    const gk::device_vector<int> next(x + 1);
    gk::copy(next, x);
  });
}

template <class Work>
void on_each_thread(const Work& work) {
  std::vector<std::jthread> team;
  team.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    team.emplace_back([&work, thread] {
      for (int run = 0; run < runs; ++run) work(thread);
    });
  }
}

}  // namespace

TEST_CASE("one graph that four threads run loses no update") {
  gk::device_vector<int> x(5000, 0);
  const gk::graph increment = record_increment(x);
  on_each_thread([&](int /*thread*/) { increment.run(); });
  CHECK(gk::all_of(x == threads * runs));
}

TEST_CASE("on the default stream, no kernel or graph comes between a graph's steps") {
  gk::device_vector<int> x(5000, 0);
  const gk::graph increments[] = {record_increment(x), record_increment(x)};
  on_each_thread([&](int thread) {
    if (thread < 2) {
      increments[thread].run();
    } else {
      x += 1;
    }
  });
  CHECK(gk::all_of(x == threads * runs));
}

TEST_CASE("a scan's blocks find each other in a graph that four threads run") {
  const gk::device_vector<int> ones(20'000, 1);
  gk::device_vector<int> totals(ones.size());
  const gk::graph scan = gk::graph::record([&] { gk::inclusive_scan(ones, totals); });
  on_each_thread([&](int /*thread*/) { scan.run(); });
  CHECK(gk::all_of(totals == gk::iota<int>(ones.size(), 1)));
}
