// The steps that run the library's algorithms, each beside a plain loop.
#pragma once

#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "step.hpp"

namespace soak {

inline void expressions(step& s) {
  const std::size_t n = s.size();
  const std::vector<int> a = s.values(n), b = s.values(n);
  gk::device_vector<int> x(a);
  const gk::device_vector<int> y(b);
  x = x * y + gk::reverse(x);  // it overwrites what it reads
  require_each("an expression", x.to_host(), n,
               [&](std::size_t i) { return a[i] * b[i] + a[n - 1 - i]; });
}

struct triple_and_add {
  int offset;
  GPUKIT_FN int operator()(int x) const { return 3 * x + offset; }
};

inline void transforms(step& s) {
  const std::size_t n = s.size(on_gpu ? 22 : 17);
  const std::vector<int> host = s.values(n);
  const triple_and_add f{s.value()};
  std::vector<int> once(n);
  gk::transform(host, once, f);
  require_each("a host transform", once, n, [&](std::size_t i) { return f(host[i]); });

  gk::device_vector<int> x(once);
  gk::transform_async(x, x, f);
  require_each("a queued transform", x.to_host(), n, [&](std::size_t i) { return f(once[i]); });
}

inline void reductions(step& s) {
  const std::vector<int> host = s.values(s.size());
  const gk::device_vector<int> x(host);
  const std::int64_t total = std::accumulate(host.begin(), host.end(), std::int64_t{0});
  require_equal("the sum", gk::sum(x), total);
  require_equal("the sum of a host range", gk::sum(host), total);
  require_equal("argmax", gk::argmax(x), std::ranges::max_element(host) - host.begin());
}

inline void scans(step& s) {
  std::vector<int> host = s.values(s.size());
  gk::device_vector<int> x(host);
  gk::inclusive_scan(x, x);
  std::partial_sum(host.begin(), host.end(), host.begin());
  require_same("the scan", x.to_host(), host);
}

// No sum passes 2,048, up to which even half holds every whole number.
template <class T>
void products(step& s) {
  const std::size_t most = on_gpu ? 300 : 40;
  const std::size_t m = s.between(1, most), n = s.between(1, most), k = s.between(1, 128);
  const std::vector<int> a = s.values(m * k, 4), b = s.values(k * n, 4);
  std::vector<int> c(m * n);
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t p = 0; p < k; ++p) {
      for (std::size_t j = 0; j < n; ++j) c[i * n + j] += a[i * k + p] * b[p * n + j];
    }
  }

  const auto upload = [](std::size_t rows, std::size_t cols, const std::vector<int>& values) {
    std::vector<T> converted;
    converted.reserve(values.size());
    for (const int value : values) converted.push_back(static_cast<T>(static_cast<float>(value)));
    return gk::device_matrix<T>(rows, cols, converted);
  };
  const gk::device_matrix<T> left = upload(m, k, a), right = upload(k, n, b);
  gk::device_matrix<T> product(m, n, gk::no_init);
  gk::matmul(left, right, product);
  std::vector<float> actual;
  for (const T value : product.to_host()) actual.push_back(static_cast<float>(value));
  require_each("the product", actual, c.size(),
               [&](std::size_t i) { return static_cast<float>(c[i]); });
}

inline void histograms(step& s) {
  const std::size_t bins = std::size_t{1} << s.between(0, 10);
  const std::vector<int> host = s.values(s.size(), 1200);
  std::vector<std::uint64_t> counts(bins);
  for (const int value : host) {
    if (value >= 0 && value < 1024) ++counts[value * bins / 1024];
  }
  const gk::device_vector<int> x(host);
  require_same("the histogram", gk::histogram(x, bins, 0, 1024).to_host(), counts);
}

inline void searches(step& s) {
  const std::size_t n = s.size();
  const auto spread = static_cast<int>(n);  // the value is then absent from over half of them
  const std::vector<int> host = s.values(n, spread);
  const int wanted = s.value(spread);
  const gk::device_vector<int> x(host);
  require_equal("the index found", gk::find(x, wanted).value_or(n),
                std::ranges::find(host, wanted) - host.begin());
}

// The graph owns a temporary, and is destroyed while its runs may still be queued.
inline void graphs(step& s) {
  const std::size_t n = s.size();
  const std::vector<int> host = s.values(n);
  const gk::device_vector<int> x(host);
  gk::device_vector<int> y(n);
  gk::device_vector<std::int64_t> total(1);
  const auto runs = static_cast<int>(s.between(1, 5));
  {
    const gk::graph add = gk::graph::record([&] {
      const gk::device_vector<int> next = y + x;
      gk::copy(next, y);
      gk::reduce_into(y, total, std::int64_t{0}, std::plus<>{});
    });
    for (int run = 0; run < runs; ++run) add.run_async();
  }
  require_each("after a graph", y.to_host(), n, [&](std::size_t i) { return runs * host[i]; });
  require_equal("a graph's sum", total.get(0),
                runs * std::accumulate(host.begin(), host.end(), std::int64_t{0}));
}

}  // namespace soak
