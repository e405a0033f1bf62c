// Fits a straight line to noisy points through the normal equations, and plots both.
#include <gpukit/linalg.hpp>

#include <fstream>

#include "example.hpp"

namespace gk = gpukit;

using vector = gk::device_vector<double>;

// x runs from 0 to 1, and y from -0.2 to 1.2.
void plot(const std::string& path, const std::vector<double>& x, const std::vector<double>& y,
          double intercept, double slope) {
  const auto across = [](double value) { return 50 + 560 * value; };
  const auto down = [](double value) { return 380 - 300 * value; };
  std::ofstream svg(path);
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='480' font-size='14'>\n"
      << "<rect width='640' height='480' fill='white'/>\n"
      << "<path d='M50 20V440H610' fill='none' stroke='black'/>\n";
  for (const double tick : {0.0, 0.5, 1.0}) {
    svg << "<text x='" << across(tick) << "' y='460' text-anchor='middle'>" << tick << "</text>\n"
        << "<text x='42' y='" << down(tick) + 5 << "' text-anchor='end'>" << tick << "</text>\n";
  }
  const std::size_t step = x.size() / 2000 + 1;  // more points would only hide each other
  for (std::size_t i = 0; i < x.size(); i += step)
    svg << "<circle cx='" << across(x[i]) << "' cy='" << down(y[i]) << "' r='3' fill='teal'/>\n";
  svg << "<path d='M" << across(0) << ' ' << down(intercept) << 'L' << across(1) << ' '
      << down(intercept + slope) << "' stroke='crimson' stroke-width='2'/>\n"
      << "<text x='70' y='35'>y = " << intercept << " + " << slope << " x</text>\n</svg>\n";
  svg.close();
  if (!svg) throw std::runtime_error("cannot write " + path);
  std::cout << "  wrote " << path << '\n';
}

void exercise(int intervals) {
  const int n = intervals + 1;
  const vector x = gk::linspace(0.0, 1.0, n);
  const vector y = 0.2 + 0.5 * x + 0.1 * gk::random::normal<double>(n, /*seed=*/1);

  const auto design = gk::hcat(gk::ones<double>(n), x);
  const auto transposed = gk::transpose(design);
  const auto line = gk::solve(gk::matmul(transposed, design), gk::matmul(transposed, y)).to_host();

  const double shrink = std::sqrt(101.0 / n);  // The bounds are four standard errors at 101 points.
  example::check("intercept", line[0], 0.2, 0.08 * shrink);
  example::check("slope", line[1], 0.5, 0.14 * shrink);

  // This does the same in one call, and loses fewer digits when the columns are nearly dependent.
  example::check_each(
      "least_squares agrees", gk::least_squares(design, y).to_host(),
      [&](auto i) { return line[i]; }, 1e-9);
  plot("fit_line.svg", x.to_host(), y.to_host(), line[0], line[1]);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Fit a line to noisy points",
                       .size_is = "intervals",
                       .size = 100,
                       .max_size = 10'000'000});
}
