// Macros with everyday names, defined before the include, do no harm and are still there after it.
// NOLINTBEGIN(modernize-deprecated-headers,readability-identifier-naming,modernize-macro-to-enum)
#include <complex.h>
#undef I
#define I 1

#define N 1024
#define T float
#define n 3
#define real double
#define threads 256
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) < (b) ? (b) : (a))
// NOLINTEND(modernize-deprecated-headers,readability-identifier-naming,modernize-macro-to-enum)

#include <gpukit/gpukit.hpp>
#include <gpukit/sort.hpp>

int main() {
  const gpukit::device_vector<T> x(N, I);
  const real total = gpukit::sum(x * n);
  return total == N * max(n, min(threads, 2)) ? 0 : 1;
}
