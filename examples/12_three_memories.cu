// One kernel on three kinds of memory. Each time runs from data on the host to results on the host.
#include <gpukit/gpukit.hpp>

#include "example.hpp"

namespace gk = gpukit;

constexpr int max_n = 30'000'000;
static_assert(2 * sizeof(float) * max_n < example::managed_limit);  // two managed_buffers

GPUKIT_FN float polynomial(float x) { return (3 * x + 2) * x + 1; }

__global__ void evaluate(gk::device_span<const float> x, gk::device_span<float> y) {
  const std::size_t i = gk::global_index();
  if (i < x.size()) y[i] = polynomial(x[i]);
}

// The best of a few runs, since the first also loads the kernel and fills the memory pool.
template <class Prepare, class Job>
void report(const char* name, Prepare prepare, Job job) {
  double best = HUGE_VAL;
  for (int run = 0; run < 3; ++run) {
    prepare();
    best = std::min(best, gk::time(job).seconds);
  }
  std::cout << "  " << name << ": " << best * 1e3 << " ms\n";
}

void exercise(int n) {
  const std::vector<float> x = example::random_values<float>(n, -1000, 1000);
  const auto config = gk::launch_config::cover(n);
  const auto nothing = [] {};

  std::vector<float> expected(n), y(n);
  report("plain loop", nothing, [&] { std::ranges::transform(x, expected.begin(), polynomial); });
  const auto loop = [&](auto i) { return expected[i]; };

  // Device memory is the fastest for kernels, and the one to use when data stays for many steps.
  gk::device_vector<float> device_x(n, gk::no_init), device_y(n, gk::no_init);
  report("explicit copies", nothing, [&] {
    gk::copy(x, device_x);
    gk::launch(evaluate, config, device_x, device_y);
    gk::copy(device_y, y);
  });
  example::check_each("by explicit copies", y, loop);

  // Managed pages move to whoever uses them: to the device at the launch, and back when read.
  gk::managed_buffer<float> managed_x(n), managed_y(n);
  report(
      "managed memory", [&] { std::ranges::copy(x, managed_x.begin()); },
      [&] {
        gk::launch(evaluate, config, managed_x, managed_y);
        std::ranges::copy(managed_y, y.begin());
      });
  example::check_each("by managed memory", managed_y, loop);

  // Pinned memory never moves: the kernel reaches across the link. That suits data used once.
  gk::pinned_buffer<float> pinned_x(x), pinned_y(n);
  report("zero-copy", nothing, [&] { gk::launch(evaluate, config, pinned_x, pinned_y); });
  example::check_each("by zero-copy", pinned_y, loop);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Compare copies, managed memory and zero-copy",
                       .size = 10'000'000,
                       .cpu_size = 1'000'000,
                       .max_size = max_n});
}
