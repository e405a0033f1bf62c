// Solves the heat equation in a periodic cube with a 7-point stencil, and measures the method's
// order: halving the spacing should quarter the error.
#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "example.hpp"

namespace gk = gpukit;

using cube = gk::device_tensor<double, 3>;

constexpr double rate = 0.125;  // the time step over the spacing squared; above 1/6 it is unstable

// The greatest error after `steps`, on a grid of `side` points along each axis.
double error_of(int side, int steps) {
  const double angle = 2 * std::numbers::pi / side;
  const cube start = gk::generate({side, side, side}, [=] GPUKIT_FN(long z, long y, long x) {
    const auto wave = [angle](long i) { return std::cos(angle * static_cast<double>(i)); };
    return wave(z) * wave(y) * wave(x);
  });
  const auto diffuse = [] GPUKIT_FN(const gk::window<double, 3>& w) {
    const double around =
        w(-1, 0, 0) + w(1, 0, 0) + w(0, -1, 0) + w(0, 1, 0) + w(0, 0, -1) + w(0, 0, 1);
    return w(0, 0, 0) + rate * (around - 6 * w(0, 0, 0));
  };

  cube u = start, next(u.shape());
  for (int step = 0; step < steps; ++step) {
    next = gk::stencil(u, diffuse, gk::boundary::wrap);
    u.swap(next);
  }

  // The exact solution keeps its shape, and decays.
  const double error = gk::max(gk::abs(u - start * std::exp(-3 * angle * angle * rate * steps)));
  std::cout << "  " << side << "^3 points, " << steps << " steps: error " << error << '\n';
  return error;
}

void exercise(int size) {
  const int side = std::max(size, 8);  // fewer points cannot resolve the wave
  const double coarse = error_of(side, 5);
  const double fine = error_of(2 * side, 20);
  example::check("the order of convergence", std::log2(coarse / fine), 2, 0.2);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Solve the heat equation in three dimensions, at two resolutions",
                       .size_is = "points across the coarser grid",
                       .size = 128,
                       .cpu_size = 16,
                       .max_size = 256});
}
