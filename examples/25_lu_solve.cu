// Solves linear systems by LU factorization: a small one with a known answer, and then a random one
// whose factors serve several right-hand sides.
#include <gpukit/linalg.hpp>

#include "example.hpp"

namespace gk = gpukit;

void small_system() {
  const gk::device_matrix<float> a{{1.80f, 2.88f, 2.05f, -0.89f},
                                   {5.25f, -2.95f, -0.95f, -3.80f},
                                   {1.58f, -2.69f, -2.90f, -1.04f},
                                   {-1.11f, -0.66f, -0.59f, 0.80f}};
  const gk::device_matrix<float> b{
      {9.52f, 18.47f}, {24.35f, 2.25f}, {0.77f, -13.28f}, {-6.22f, -6.21f}};
  const auto x = gk::lu(a).solve(b);

  std::cout << x << '\n';
  const float expected[] = {1, 3, -1, 2, 3, 4, -5, 1};
  example::check_each("x", x.to_host(), [&](auto i) { return expected[i]; }, 1e-4);
}

void random_system(int n) {
  const gk::device_matrix<double> a = gk::random::normal<double>(n, n, /*seed=*/1);
  const auto factors = gk::lu(a);  // n^3 work, once
  for (const unsigned seed : {2U, 3U, 4U}) {
    const gk::device_vector<double> b = gk::random::normal<double>(n, seed);
    const auto x = factors.solve(b);  // n^2 work each time
    const double residual = gk::norm(gk::matmul(a, x) - b) / (gk::norm(a) * gk::norm(x));
    example::check("relative residual", residual, 0, 1e-13);
  }
}

void exercise(int n) {
  small_system();
  random_system(n);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Solve linear systems by LU factorization",
                       .size_is = "unknowns",
                       .size = 2000,
                       .cpu_size = 200,
                       .max_size = 20'000});
}
