// Linear regression by gradient descent: first with the gradient written out, and then with a
// number type of our own that works it out.
#include <gpukit/gpukit.hpp>

#include "example.hpp"

namespace gk = gpukit;

using vector = gk::device_vector<double>;
using matrix = gk::device_matrix<double>;

constexpr int samples = 1000;
constexpr int features = 100;
constexpr int unknowns = features + 1;  // the weights, and then the bias
constexpr double rate = 0.1;

// A value, and its derivative with respect to one unknown.
struct dual {
  double value, slope;
};
GPUKIT_FN dual operator+(dual a, dual b) { return {a.value + b.value, a.slope + b.slope}; }
GPUKIT_FN dual operator-(dual a, double b) { return {a.value - b, a.slope}; }
GPUKIT_FN dual operator*(double a, dual b) { return {a * b.value, a * b.slope}; }
GPUKIT_FN dual operator*(dual a, dual b) {
  return {a.value * b.value, a.slope * b.value + a.value * b.slope};
}

// Both give the gradient of the mean of (x w - y)^2.
vector gradient_by_formula(const matrix& x, const vector& y, const vector& w) {
  return 2.0 / samples * gk::matmul(gk::transpose(x), gk::matmul(x, w) - y);
}

vector gradient_by_duals(const matrix& x, const vector& y, const vector& w) {
  // Column j is w, with a slope of 1 in unknown j alone.
  gk::device_matrix<dual> seeds(unknowns, unknowns, gk::no_init);
  const auto out = seeds.view();
  const auto in = w.view();
  gk::for_each_index(unknowns, unknowns, [=] GPUKIT_FN(std::size_t i, std::size_t j) {
    out(i, j) = {in[i], i == j ? 1.0 : 0.0};
  });

  const auto errors = gk::matmul(x, seeds) - gk::repeat_cols(y, unknowns);
  return gk::elementwise([] GPUKIT_FN(dual total) { return total.slope / samples; },
                         gk::sum(errors * errors, gk::per_col));
}

std::vector<double> descend_on_host(const std::vector<double>& x, const std::vector<double>& y,
                                    std::vector<double> w, int steps) {
  for (int step = 0; step < steps; ++step) {
    const std::vector<double> old = w;
    for (int i = 0; i < samples; ++i) {
      double error = -y[i];
      for (int j = 0; j < unknowns; ++j) error += x[i * unknowns + j] * old[j];
      for (int j = 0; j < unknowns; ++j) w[j] -= rate * 2 / samples * error * x[i * unknowns + j];
    }
  }
  return w;
}

void exercise(int steps) {
  using gk::random::normal;
  const matrix x = gk::hcat(normal<double>(samples, features, 1), gk::ones<double>(samples));
  const vector y =
      gk::sum(x.block(0, 0, samples, 5), gk::per_row) + 0.1 * normal<double>(samples, 2);
  vector start = 0.0001 * normal<double>(unknowns, 3);
  start.set(features, 0);
  const auto expected = descend_on_host(x.to_host(), y.to_host(), start.to_host(), steps);

  for (const auto gradient : {gradient_by_formula, gradient_by_duals}) {
    vector w = start;
    for (int step = 0; step < steps; ++step) w -= rate * gradient(x, y, w);

    example::check_each(
        gradient == gradient_by_formula ? "by the formula" : "by dual numbers", w.to_host(),
        [&](auto j) { return expected[j]; }, 1e-9);
    if (steps < 30) continue;  // too few to converge
    example::check("loss", gk::mean(gk::abs2(gk::matmul(x, w) - y)), 0.0095, 0.0025);
    example::check_each(
        "five weights near 1", w.subspan(0, 5).to_host(), [](auto) { return 1; }, 0.05);
  }
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Fit a linear model",
                       .size_is = "steps",
                       .size = 100,
                       .cpu_size = 30,
                       .max_size = 100'000});
}
