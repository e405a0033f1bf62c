/// \file
/// Checks matmul against three plain loops.
#pragma once

#include "support/checks.hpp"
#include "support/windows.hpp"

#include <cstddef>
#include <vector>

namespace test {

/// Multiplies random windows of `m` x `k` and `k` x `n` into a third. If `scaled`, it does so with
/// a random alpha and beta.
template <class T>
void check_product(random_source& random, std::size_t m, std::size_t n, std::size_t k,
                   bool scaled) {
  const window a = random_window(random, m, k);
  const window b = random_window(random, k, n);
  const window c = random_window(random, m, n);
  CAPTURE(m, n, k, scaled, a.offset, a.pitch, a.transposed, b.offset, b.pitch, b.transposed,
          c.offset, c.pitch, c.transposed);
  const std::vector<T> left = random.values<T>(a.room());
  const std::vector<T> right = random.values<T>(b.room());
  std::vector<T> expected = random.values<T>(c.room());
  gk::device_vector<T> device_a(left), device_b(right), device_c(expected);
  const T alpha = random.value<T>();
  const T beta = random.value<T>();

  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      T sum{};
      for (std::size_t p = 0; p < k; ++p) {
        sum = static_cast<T>(sum + left[a.at(i, p)] * right[b.at(p, j)]);
      }
      T& cell = expected[c.at(i, j)];
      cell = scaled ? static_cast<T>(alpha * sum + beta * cell) : sum;
    }
  }
  if (scaled) {
    gk::matmul(a.of(device_a), b.of(device_b), c.of(device_c), {.alpha = alpha, .beta = beta});
  } else {
    gk::matmul(a.of(device_a), b.of(device_b), c.of(device_c));
  }

  // The sign of a zero depends on the order of the operations, which is not promised.
  std::vector<T> actual = device_c.to_host();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] == expected[i]) actual[i] = expected[i];
  }
  CHECK_ELEMENTS(actual, expected);
}

}  // namespace test
