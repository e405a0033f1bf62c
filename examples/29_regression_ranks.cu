// The linear regression with its samples spread over ranks. Each rank finds its samples' part of
// the gradient, and all_reduce adds the parts up. Run it with mpirun -n 4, or under srun.
#include <gpukit/distributed.hpp>

#include <algorithm>

#include "ranks.hpp"

namespace gk = gpukit;

using vector = gk::device_vector<double>;
using matrix = gk::device_matrix<double>;

constexpr int features = 100;
constexpr int unknowns = features + 1;  // the weights, and then the bias
constexpr int steps = 100;

struct samples {
  matrix x;
  vector y;

  // Their share of the gradient of the sum of (x w - y)^2.
  [[nodiscard]] vector gradient(const vector& w) const {
    return 2 * gk::matmul(gk::transpose(x), gk::matmul(x, w) - y);
  }
};

// A sample's numbers depend on its index alone, so a rank makes only its own.
samples make_samples(gk::share part) {
  samples made{matrix(part.count, unknowns, 1.0), vector(part.count)};
  const auto x = made.x.view();
  const auto y = made.y.view();
  gk::for_each_index(part.count, [=] GPUKIT_FN(std::size_t i) {
    gk::random::engine draw(1, part.first + i);
    for (int j = 0; j < features; ++j) x(i, j) = draw.normal<double>();
    y[i] = x(i, 0) + x(i, 1) + x(i, 2) + x(i, 3) + x(i, 4) + 0.1 * draw.normal<double>();
  });
  return made;
}

void exercise(const gk::communicator& world, int n) {
  const double rate = 0.1 / std::max(n, 1000);  // fewer samples would diverge at 0.1 / n

  const samples own = make_samples(world.partition(n));
  vector w(unknowns);
  for (int step = 0; step < steps; ++step) {
    vector gradient = own.gradient(w);
    world.all_reduce(gradient);
    w -= rate * gradient;
  }
  const double loss = world.sum(gk::abs2(gk::matmul(own.x, w) - own.y)) / n;

  if (world.rank() != 0) return;
  const samples all = make_samples({0, static_cast<std::size_t>(n)});
  vector alone(unknowns);
  for (int step = 0; step < steps; ++step) alone -= rate * all.gradient(alone);
  const auto expected = alone.to_host();
  example::check_each(
      "the weights of one process", w.to_host(), [&](auto j) { return expected[j]; }, 1e-12);
  example::check("its loss", loss, gk::mean(gk::abs2(gk::matmul(all.x, alone) - all.y)), 1e-12);
  if (n < 1000) return;  // too few to tell the weights
  example::check_each(
      "five weights near 1", w.subspan(0, 5).to_host(), [](auto) { return 1; }, 0.05);
}

int main(int argc, char** argv) {
  return example::run_on_ranks(argc, argv, exercise,
                               {.title = "Fit a linear model on several ranks",
                                .size_is = "samples",
                                .size = 100'000,
                                .cpu_size = 1000,
                                .max_size = 10'000'000});
}
