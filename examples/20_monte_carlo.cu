// The price of a European call is its mean payoff over random paths, discounted. One kernel draws
// the numbers and averages the payoffs, so no path is ever stored.
#include <gpukit/gpukit.hpp>

#include <cmath>
#include <numbers>

#include "example.hpp"

namespace gk = gpukit;

// The option expires in one year.
constexpr double spot = 100, strike = 105, rate = 0.05, volatility = 0.2;
constexpr double drift = rate - volatility * volatility / 2;

GPUKIT_FN double payoff(std::size_t path) {
  gk::random::engine engine(/*seed=*/1, path);  // each path has its own stream of numbers
  const double price = spot * std::exp(drift + volatility * engine.normal<double>());
  return price > strike ? price - strike : 0;
}

// The mean of price^k, counting as zero the paths that end below the strike.
double moment(int k) {
  const double d = (std::log(spot / strike) + drift) / volatility + k * volatility;
  const double growth = std::exp(k * drift + k * k * volatility * volatility / 2);
  return std::pow(spot, k) * growth * std::erfc(-d / std::numbers::sqrt2) / 2;
}

void exercise(int paths) {
  const double discount = std::exp(-rate);
  const auto payoffs =
      gk::elementwise([] GPUKIT_FN(std::size_t path) { return payoff(path); }, gk::iota(paths));
  const double price = discount * gk::mean(payoffs);

  // Black and Scholes's formula, and its like for the payoff's square.
  const double mean = moment(1) - strike * moment(0);
  const double square = moment(2) - 2 * strike * moment(1) + strike * strike * moment(0);
  const double standard_error = discount * std::sqrt((square - mean * mean) / paths);
  std::cout << "  Black-Scholes: " << discount * mean << ", standard error " << standard_error
            << '\n';
  example::check("price", price, discount * mean, 4 * standard_error);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Price an option by Monte Carlo",
                       .size_is = "paths",
                       .size = 100'000'000,
                       .cpu_size = 4'000'000,
                       .max_size = 2'000'000'000});
}
