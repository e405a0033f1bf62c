// Prints Fourier transforms along axes, and decompositions, for compare.py.
#include <gpukit/fft.hpp>
#include <gpukit/linalg.hpp>

#include <array>
#include <cstdio>
#include <exception>
#include <string>

#include "show.hpp"

namespace {

namespace gk = gpukit;
using gk::along;
using number = gk::complex<double>;
using matrix = gk::device_matrix<double>;
using vector = gk::device_vector<double>;
template <int Rank>
using reals = gk::device_tensor<double, Rank>;

// Dividing by the size keeps rounding below the comparison's tolerance. The last axis has the two
// parts.
template <int Rank>
void show_spectrum(const std::string& numpy, const gk::device_tensor<number, Rank>& z) {
  std::printf("(lambda z: np.stack([z.real, z.imag], -1))(np.fft.%s) / 60\t", numpy.c_str());
  for (const std::size_t extent : z.shape()) std::printf("%zu ", extent);
  std::printf("2\t");
  for (const number each : z.to_host())
    std::printf("%.17g %.17g ", each.real() / 60, each.imag() / 60);
  std::printf("\n");
}

void transforms(const vector& flat) {
  for (const auto& dims : {std::array{3, 4, 5}, std::array{5, 3, 4}, std::array{1, 6, 10},
                           std::array{4, 1, 15}, std::array{6, 10, 1}, std::array{60, 1, 1}}) {
    const reals<3> x(dims, flat);
    std::string in = "(x.reshape(";
    for (const int extent : dims) in += std::to_string(extent) + ", ";
    in += ")";
    const auto z = gk::fftn(x);
    show_spectrum("fftn" + in + ")", z);
    show_spectrum("rfftn" + in + ")", gk::rfftn(x));
    show_spectrum("ifftn" + in + ", axes=(2, 0))", gk::ifftn(x, along(2, 0)));
    show_spectrum("rfftn" + in + ", axes=(2, 0))", gk::rfftn(x, along(2, 0)));
    show_spectrum("fft" + in + ", axis=1)", gk::fft(x, along(1)));
    // These spectra are not those of any real signal.
    const gk::device_tensor<number, 3> skewed = z * number(1, 2) / 60.0;
    const std::string of_skewed = "np.fft.irfftn(np.fft.fftn" + in + ") * (1 + 2j) / 60, ";
    for (const int length : {2 * dims[2] - 1, gk::detail::larger(2 * dims[2] - 2, 1)}) {
      const std::string sizes = gk::detail::text({"(", dims[0], ", ", dims[1], ", ", length, "))"});
      show(of_skewed + sizes, gk::irfftn(skewed, length));
    }
  }
  const reals<4> x({2, 3, 2, 5}, flat);
  const auto half = gk::rfftn(x);
  show_spectrum("rfftn(x.reshape(2, 3, 2, 5))", half);
  show("x.reshape(2, 3, 2, 5)", gk::irfftn(half, 5));
}

void frequencies(const reals<3>& x) {
  for (const int length : {1, 6, 7}) {
    show("np.fft.fftfreq(" + std::to_string(length) + ", 0.25)", gk::fftfreq(length, 0.25));
    show("np.fft.rfftfreq(" + std::to_string(length) + ")", gk::rfftfreq(length));
  }
  show("np.fft.fftshift(x)", gk::fftshift(x));
  show("np.fft.ifftshift(x, (0, 1))", gk::ifftshift(x, along(0, 1)));
}

// The factors' signs are free, so tests/libraries checks those by their products.
void decompositions(const vector& flat) {
  matrix square = gk::as_matrix(flat.subspan(0, 49), 7, 7) / 8;
  for (int i = 0; i < 7; ++i) square.set(i, 6 - i, square.get(i, 6 - i) + 9);
  const matrix wide = gk::as_matrix(flat, 5, 12) / 8;
  const std::string of_square = "(x.ravel()[:49].reshape(7, 7) / 8 + 9 * np.eye(7)[::-1])";
  show("np.linalg.eigvalsh" + of_square, gk::eigh(square).values);
  show("np.linalg.svd(x.reshape(5, 12) / 8)[1]", gk::svd(wide).s);
  show("abs(np.linalg.qr(x.reshape(5, 12) / 8)[1])", gk::abs(gk::qr(wide).r));
  show("np.linalg.inv" + of_square, gk::inverse(square));
  const auto [sign, log_abs] = gk::log_determinant(square);
  show("np.array(np.linalg.slogdet" + of_square + ")", vector{sign, log_abs});
  show("np.array([np.linalg.det" + of_square + "])", vector{gk::determinant(square)});
}

}  // namespace

int main() try {
  const vector flat = gk::iota<int>(60) * 37 % 23 - 11.0;
  decompositions(flat);
  frequencies(reals<3>({3, 4, 5}, flat));
  transforms(flat);
  return 0;
} catch (const std::exception& failure) {
  std::fputs(failure.what(), stderr);
  return 1;
}
