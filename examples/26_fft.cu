// Fourier transforms: plan one, apply it and invert it; then find and keep a tone in noise.
#include <gpukit/fft.hpp>

#include <cstdint>
#include <numbers>

#include "example.hpp"

namespace gk = gpukit;

void there_and_back() {
  const gk::device_vector<std::int64_t> row{1285325108864083557, -4288312989882602970,
                                            7022867384820671593};
  const gk::device_vector<double> x = gk::cast<double>(row);

  const gk::fft_plan<gk::complex<double>> plan(x.size());
  const auto spectrum = plan.forward(x);
  std::cout << "  spectrum: " << spectrum << '\n';
  const gk::device_vector<gk::complex<double>> expected{
      {4.01988e18, 0}, {-8.19521e16, 9.79577e18}, {-8.19521e16, -9.79577e18}};
  example::check("its relative error", gk::norm(spectrum - expected) / gk::norm(expected), 0, 1e-6);

  const gk::device_vector<double> again = gk::real(plan.inverse(spectrum));
  std::cout << "  inverted: " << again << '\n';
  example::check_each("the row again", again.to_host(), [&](auto i) { return x.get(i); }, 1e5);
}

// A second of sound, in n samples: a tone at n / 8 Hz, under noise.
void remove_noise(int n) {
  const int hertz = n / 8;
  const auto tone = gk::cos(2 * std::numbers::pi * hertz / n * gk::iota<double>(n));
  const auto spectrum = gk::rfft(tone + 0.1 * gk::random::normal<double>(n, /*seed=*/1));

  const std::size_t loudest = gk::argmax(gk::abs2(spectrum));
  example::check("the loudest frequency", loudest, hertz);

  const auto is_loudest = gk::iota<std::size_t>(spectrum.size()) == loudest;
  const auto cleaned = gk::irfft(gk::where(is_loudest, spectrum, gk::complex<double>{}), n);
  example::check("the noise that is left", gk::max(gk::abs(cleaned - tone)), 0, 1 / std::sqrt(n));
}

void exercise(int n) {
  there_and_back();
  remove_noise(n);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Take Fourier transforms", .size_is = "samples", .size = 48'000});
}
