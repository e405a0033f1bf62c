// The maths functions of complex numbers, against the standard library's.
#include "support/checks.hpp"

#include <array>
#include <complex>
#include <iterator>

namespace {

using number = gk::complex<double>;
using standard = std::complex<double>;

constexpr std::size_t function_count = 9;

/// Lookup finds gpukit's functions for its type, and the standard library's for theirs.
template <class Z>
constexpr std::array<Z, function_count> functions_of(Z z) {
  return {exp(z),
          log(z),
          sqrt(z),
          sin(z),
          cos(z),
          pow(z, 2.5),
          pow(z, Z(0.5, -1)),
          Z(abs(z), arg(z)),
          Z(imag(z), real(z))};
}

__global__ void apply_functions(const number* in, number* out) {
  const std::array<number, function_count> results = functions_of(in[threadIdx.x]);
  for (std::size_t f = 0; f < function_count; ++f)
    out[threadIdx.x * function_count + f] = results[f];
}

bool is_near(standard actual, standard expected) {
  return std::abs(actual - expected) <= 1e-13 * std::abs(expected);
}

}  // namespace

TEST_CASE("complex functions agree with the standard's in each quadrant and on the branch cut") {
  const std::vector<standard> in{{3, 4}, {-3, 4}, {-0.5, -2}, {0.25, -1}, {-4, 0.0}, {-4, -0.0}};
  std::vector<standard> out(in.size() * function_count);
  gk::launch(apply_functions, {.threads = in.size()}, in, out);
  for (std::size_t i = 0; i < out.size(); ++i) {
    const standard z = in[i / function_count];
    const std::size_t function = i % function_count;
    CAPTURE(z, function, out[i]);
    CHECK(is_near(out[i], functions_of(z)[function]));
  }
}

TEST_CASE("complex roots and powers are right at zero and near the largest value") {
  CHECK(sqrt(number{}) == number{});
  CHECK(pow(number{}, 2) == number{});
  CHECK(pow(number{}, 0) == number(1));
  CHECK(is_near(sqrt(number(1e308, 1e308)), std::sqrt(standard(1e308, 1e308))));
}

TEST_CASE("maths functions take arrays of complex numbers") {
  const standard z(0.5, -2);
  const gk::device_vector<number> x{z};
  const number found = (gk::exp(x) + gk::sqrt(x) * gk::pow(x, 2) - gk::abs(x)).to_host().at(0);
  CHECK(is_near(found, std::exp(z) + std::sqrt(z) * z * z - std::abs(z)));
}

TEST_CASE("complex converts between precisions") {
  const number wide = gk::complex<float>(0.1F, -2);
  CHECK(wide == number(0.1F, -2));
  CHECK(gk::complex<float>(number(0.1, 3)) == gk::complex<float>(0.1F, 3));
}
