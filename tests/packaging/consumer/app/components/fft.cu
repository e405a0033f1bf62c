// Needs cuFFT, or Eigen.
#include <gpukit/fft.hpp>

#include <cmath>

#include "../require.hpp"

namespace gk = gpukit;

int main() {
  const gk::device_vector<float> x{1, 2, 3, 4};
  const auto spectrum = gk::rfft(x);
  require(spectrum.size() == 3, "four points have three bins");
  require(std::abs(spectrum.get(0).real() - 10) < 1e-5f, "the first is their sum");
  require(std::abs(spectrum.get(1).imag() - 2) < 1e-5f, "the second has NumPy's sign");
}
