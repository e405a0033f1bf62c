#include "support/checks.hpp"

#include <complex>
#include <sstream>
#include <type_traits>

namespace {

using single = gk::complex<float>;
using wide = gk::complex<double>;

__global__ void complex_arithmetic(int* failed_line, single a, single b) {
  KERNEL_CHECK(a + b == single(4, 2));
  KERNEL_CHECK(a - b == single(2, 6));
  KERNEL_CHECK(a * b + a == single(14, 2));
  KERNEL_CHECK(abs(a / b - single(-1, 2)) < 1e-6F);
  KERNEL_CHECK(-a == single(-3, -4) && conj(a) == single(3, -4));
  KERNEL_CHECK(2.0F * a == a * 2.0F && a / 2.0F == single(1.5F, 2));
  KERNEL_CHECK(fabsf(abs(a) - 5) < 1e-5F && a != b);
  single c = a;
  c += b;
  c *= b;
  c -= a;
  c /= single(2);
  KERNEL_CHECK(c == single(2.5F, -5));
}

}  // namespace

TEST_CASE("complex is laid out like CUDA's and the standard's, and converts to both") {
  STATIC_CHECK(sizeof(single) == 8);
  STATIC_CHECK(alignof(single) == alignof(float2));
  STATIC_CHECK(alignof(wide) == alignof(double2));
  STATIC_CHECK(std::is_trivially_copyable_v<single>);
  STATIC_CHECK(std::is_convertible_v<single, wide>);
  STATIC_CHECK(!std::is_convertible_v<wide, single>);

  const single z = std::complex<float>(1, 2);
  const std::complex<float> standard = z;
  const float2 native = z;
  CHECK(standard == std::complex<float>(1, 2));
  CHECK(single(native) == z);
  CHECK(single{} == single(0, 0));

  std::ostringstream printed;
  printed << z;
  CHECK(printed.str() == "(1,2)");
}

TEST_CASE("complex arithmetic works in a kernel") {
  CHECK(test::failed_line(complex_arithmetic, {}, single(3, 4), std::complex<float>(1, -2)) == 0);
}

TEST_CASE("complex division survives very large and very small divisors") {
  CHECK(single(1e30F, 1e30F) / single(1e30F, 1e30F) == single(1));
  CHECK(single(3e38F, 3e38F) / single(3e38F, 3e38F) == single(1));
  CHECK(single(3e38F, 3e38F) / single(1, 1) == single(3e38F));
  CHECK(single(1e-30F, 1e-30F) / single(1e-30F, 1e-30F) == single(1));
}

TEST_CASE("host ranges of std::complex copy in and out") {
  std::vector<std::complex<double>> host{{1, 2}, {3, -4}};
  const gk::device_vector<wide> z(host);
  gk::copy(z * z + 1, host);
  CHECK_ELEMENTS(host, {{-2, 4}, {-6, -24}});
  CHECK(gk::sum(host) == wide(-8, -20));
}
