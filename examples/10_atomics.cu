// When many threads update one variable, "+=" loses updates. An atomic operation loses none.
#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <climits>

#include "example.hpp"

namespace gk = gpukit;

struct totals {
  long long sum = 0;
  long long negated_sum = 0;
  int smallest = INT_MAX;
  int largest = INT_MIN;
  int parity = 0;
  int last = 0;
};

__global__ void update(gk::device_span<const int> values, totals* all, int* replaced) {
  const std::size_t i = gk::global_index();
  if (i >= values.size()) return;
  gk::atomic_add(&all->sum, values[i]);
  gk::atomic_sub(&all->negated_sum, values[i]);
  gk::atomic_min(&all->smallest, values[i]);
  gk::atomic_max(&all->largest, values[i]);
  gk::atomic_xor(&all->parity, values[i]);
  replaced[i] = gk::atomic_exchange(&all->last, values[i]);  // each returns the old value
}

void exercise(int n) {
  auto values = example::random_values<int>(n, -1'000'000, 1'000'000);
  std::vector<int> replaced(n);

  totals actual;  // inout() copies its starting values in, and its results back
  gk::launch(update, gk::launch_config::cover(n), values, gk::inout(actual), gk::out(replaced));

  totals loop;
  for (const int value : values) {
    loop.sum += value;
    loop.negated_sum -= value;
    loop.smallest = std::min(loop.smallest, value);
    loop.largest = std::max(loop.largest, value);
    loop.parity ^= value;
  }
  example::check("add", actual.sum, loop.sum);
  example::check("subtract", actual.negated_sum, loop.negated_sum);
  example::check("min", actual.smallest, loop.smallest);
  example::check("max", actual.largest, loop.largest);
  example::check("xor", actual.parity, loop.parity);

  // The threads' order is unknown, but whatever went into `last` came out once, or is still there.
  values.push_back(0);
  replaced.push_back(actual.last);
  std::ranges::sort(values);
  std::ranges::sort(replaced);
  example::check_each("exchange", replaced, [&](auto i) { return values[i]; });
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise, {.title = "Atomic operations", .size = 100'000});
}
