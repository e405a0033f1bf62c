// Solves Poisson's equation on a square grid by conjugate gradients. The dot products stay on the
// device, so the host queues many steps without waiting, and only now and then asks how far it is.
#include <gpukit/gpukit.hpp>
#include <gpukit/sparse.hpp>

#include <functional>

#include "example.hpp"

namespace gk = gpukit;

using vector = gk::device_vector<double>;

constexpr double tolerance = 1e-8;
constexpr int steps_per_look = 25;

// Each point has 4 on the diagonal, and -1 for each of its neighbours.
gk::csr_matrix<double> poisson_matrix(int n) {
  std::vector<gk::triplet<double>> entries;
  for (int point = 0; point < n * n; ++point) {
    if (point >= n) entries.emplace_back(point, point - n, -1);
    if (point % n > 0) entries.emplace_back(point, point - 1, -1);
    entries.emplace_back(point, point, 4);
    if (point % n < n - 1) entries.emplace_back(point, point + 1, -1);
    if (point < n * n - n) entries.emplace_back(point, point + n, -1);
  }
  return {n * n, n * n, entries};
}

vector conjugate_gradients(const gk::csr_matrix<double>& a, const vector& b, int max_steps) {
  vector x(b.size()), r = b, p = b, ap = gk::similar(b);
  vector rr(1), next_rr(1), pap(1), factor(1);  // One number each.
  gk::reduce_into(r * r, rr, 0.0, std::plus<>{});

  // Rounding lets r drift from b - a x, so aim a little lower.
  const double goal = tolerance / 2 * gk::norm(b);
  int steps = 0;
  for (; steps < max_steps; ++steps) {
    if (steps % steps_per_look == 0 && std::sqrt(rr.get(0)) <= goal) break;
    gk::matmul(a, p, ap);
    gk::reduce_into(p * ap, pap, 0.0, std::plus<>{});
    factor = gk::where(pap > 0, rr / pap, 0);  // A step after the exact answer would be 0 / 0.
    x += gk::scalar(factor) * p;
    r -= gk::scalar(factor) * ap;
    gk::reduce_into(r * r, next_rr, 0.0, std::plus<>{});
    factor = gk::where(rr > 0, next_rr / rr, 0);
    p = r + gk::scalar(factor) * p;
    rr.swap(next_rr);
  }
  std::cout << "  " << steps << " steps\n";
  return x;
}

// The plain loop's |b - a x| / |b|, which needs no matrix.
double relative_residual(int n, const std::vector<double>& x, const std::vector<double>& b) {
  const auto at = [&](int i, int j) {
    return i < 0 || i >= n || j < 0 || j >= n ? 0 : x[i * n + j];
  };
  double left = 0, whole = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      const double ax = 4 * at(i, j) - at(i - 1, j) - at(i + 1, j) - at(i, j - 1) - at(i, j + 1);
      left += std::pow(b[i * n + j] - ax, 2);
      whole += std::pow(b[i * n + j], 2);
    }
  }
  return std::sqrt(left / whole);
}

void exercise(int n) {
  const gk::csr_matrix<double> a = poisson_matrix(n);
  example::check("stored entries", a.nonzeros(), 5 * n * n - 4 * n);

  const vector b = gk::random::uniform<double>(n * n, 1) - 0.5;
  const vector x = conjugate_gradients(a, b, 10 * n);
  example::check("relative residual", relative_residual(n, x.to_host(), b.to_host()), 0, tolerance);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Solve Poisson's equation by conjugate gradients",
                       .size_is = "points a side",
                       .size = 1024,
                       .cpu_size = 64,
                       .max_size = 4096});
}
