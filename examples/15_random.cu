// Random arrays are expressions. An element depends only on the seed and its index.
#include <gpukit/gpukit.hpp>

#include <cmath>
#include <cstdint>

#include "example.hpp"

namespace gk = gpukit;

void exercise(int n) {
  gk::device_vector<float> x = gk::random::uniform(n, /*seed=*/1);
  std::cout << "  uniform:  " << x << '\n';
  gk::random::engine engine(1);  // the same numbers, one at a time
  example::check_each("uniform", x.to_host(), [&](auto) { return engine.uniform(); });

  x = gk::random::normal(n, 2);  // refills x in place
  std::cout << "  normal:   " << x << '\n';
  example::check("mean", gk::mean(x), 0, 4 / std::sqrt(n));

  const gk::device_vector<std::int64_t> big = gk::random::integers<std::int64_t>(n, 3);
  std::cout << "  integers: " << big << '\n';

  // Their squares overflow any integer type, so norm() works in double.
  double norm = gk::norm(big);  // the first call loads the kernel, so time the second
  const gk::timing device = gk::time([&] { norm = gk::norm(big); });

  const std::vector<std::int64_t> values = big.to_host();
  double squares = 0;
  const gk::timing loop = gk::time([&] {
    for (const std::int64_t value : values) squares += std::pow(static_cast<double>(value), 2);
  });
  example::check("norm", norm, std::sqrt(squares), 1e-9 * norm);

  std::cout << "  norm: " << device.milliseconds() << " ms\n"
            << "  plain loop: " << loop.milliseconds() << " ms\n";
  if (loop.seconds < device.seconds) {
    std::cout
        << "  The loop wins: starting a kernel and waiting for it costs microseconds, however\n"
        << "  little it does. On a GPU, try --size 10000000.\n";
  }
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise, {.title = "Draw random arrays", .size = 1000});
}
