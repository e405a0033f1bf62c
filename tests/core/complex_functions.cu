// The maths functions of complex numbers, against the standard library's.
#include "support/checks.hpp"

#include <array>
#include <complex>
#include <iterator>
#include <limits>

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

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float special_parts[] = {
    0,    -0.0F, 1.5F,     -2,        89,
    -200, 200,   infinity, -infinity, std::numeric_limits<float>::quiet_NaN()};
constexpr std::size_t special_count = 11;

template <class Z, class Real>
constexpr std::array<Z, special_count> specials_of(Z a, Z b) {
  const Real x = b.real();
  return {a * b,  a / b, exp(a), log(a),    sqrt(a),  sin(a),
          cos(a), a + x, x - a,  Z(a) *= x, Z(a) /= x};
}

__global__ void apply_specials(const gk::complex<float>* in, gk::complex<float>* out) {
  const auto results = specials_of<gk::complex<float>, float>(in[blockIdx.x], in[threadIdx.x]);
  for (std::size_t f = 0; f < special_count; ++f) {
    out[gk::global_index() * special_count + f] = results[f];
  }
}

/// libstdc++'s functions are the C library's. libc++ has its own, which lose the signs of zeros.
std::array<standard, special_count> standard_specials(standard a, standard b) {
  auto results = specials_of<standard, double>(a, b);
#ifdef _LIBCPP_VERSION
  const _Complex double z = {a.real(), a.imag()};
  std::size_t place = 2;
  for (const _Complex double value : {__builtin_cexp(z), __builtin_clog(z), __builtin_csqrt(z),
                                      __builtin_csin(z), __builtin_ccos(z)}) {
    results[place++] = {__real__ value, __imag__ value};
  }
#endif
  return results;
}

/// C leaves a part's sign open when the other part is NaN. For products and quotients it also
/// leaves open the sign of a zero, and what stands beside an infinite part.
bool agrees(std::complex<float> actual, std::complex<float> expected, bool is_arithmetic) {
  const auto is_infinite = [](auto z) { return std::isinf(z.real()) || std::isinf(z.imag()); };
  if (is_arithmetic && is_infinite(expected)) return is_infinite(actual);
  const bool has_nan = std::isnan(expected.real() + expected.imag());
  const auto part_agrees = [&](float x, float y) {
    if (std::isnan(y)) return std::isnan(x);
    if (y != 0 && std::isfinite(y)) return std::fabs(x - y) <= 1e-5F * std::fabs(y) + 1e-44F;
    if (has_nan || is_arithmetic) return std::fabs(x) == std::fabs(y);
    return x == y && (std::signbit(x) == std::signbit(y) || expected == std::complex<float>());
  };
  return part_agrees(actual.real(), expected.real()) && part_agrees(actual.imag(), expected.imag());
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

TEST_CASE("complex special values agree with the standard's") {
  using limits = std::numeric_limits<float>;
  std::vector<std::complex<float>> values;
  for (const float x : special_parts) {
    for (const float y : special_parts) values.emplace_back(x, y);
  }
  std::vector<std::complex<float>> out(values.size() * values.size() * special_count);
  gk::launch(apply_specials, {values.size(), values.size()}, values, gk::out(out));

  // The reference works in double, where nothing here overflows on the way.
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < out.size() && wrong < 20; i += special_count) {
    const standard a = values[i / special_count / values.size()];
    const standard b = values[i / special_count % values.size()];
    const auto expected = standard_specials(a, b);
    for (std::size_t f = 0; f < special_count; ++f) {
      if (agrees(out[i + f], std::complex<float>(expected[f]), f < 2)) continue;
      ++wrong;
      FAIL_CHECK("function " << f << " of " << a << " and " << b << " is " << out[i + f] << ", not "
                             << expected[f]);
    }
  }

  using single = gk::complex<float>;
  CHECK(exp(single(100)) == single(limits::infinity(), 0));
  CHECK(1 / (1 + exp(single(200))) == single(0));
  CHECK(pow(number(0), -1).real() == limits::infinity());
  CHECK(single(1e30F) / single(1e-30F) == single(limits::infinity(), 0));
  for (const float part : {limits::max(), limits::denorm_min()}) {
    const standard z(part, part);
    CHECK(agrees(sqrt(single(part, part)), std::complex<float>(std::sqrt(z)), false));
    CHECK(agrees(log(single(part, part)), std::complex<float>(std::log(z)), false));
  }
}

TEST_CASE("a whole power of a complex number with whole parts is exact") {
  const gk::device_vector<number> z{{0, 1}, {3, 0}, {2, -3}};
  CHECK(gk::pow(z, 6).to_host() == std::vector<number>{-1, 729, {2035, 828}});
}
