// The steps that use tensors, fused statements, groups and files, each beside a plain loop.
#pragma once

#include <gpukit/gpukit.hpp>
#include <gpukit/npy.hpp>
#include <gpukit/sort.hpp>

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "step.hpp"

namespace soak {

inline void tensors(step& s) {
  const std::size_t layers = s.size(5), rows = s.size(5), cols = s.size(on_gpu ? 9 : 4);
  const std::vector<int> host = s.values(layers * rows * cols), gains = s.values(cols);
  gk::device_tensor<int, 3> u({layers, rows, cols}, host);
  u *= gk::device_tensor<int, 1>({cols}, gains);
  const gk::device_tensor<int, 3> turned = gk::permute(u, {2, 0, 1});
  const auto scaled = [&](std::size_t i) { return host[i] * gains[i % cols]; };
  require_each("a permutation", turned.to_host(), host.size(), [&](std::size_t i) {
    return scaled(i % (layers * rows) * cols + i / (layers * rows));
  });
  std::vector<std::int64_t> sums(layers * cols);
  for (std::size_t i = 0; i < host.size(); ++i)
    sums[i / (rows * cols) * cols + i % cols] += scaled(i);
  require_same("sums along an axis", gk::eval(gk::sum(u, gk::along(1))).to_host(), sums);
}

inline void fused_rows(step& s) {
  const std::size_t rows = s.size(6), cols = s.size(on_gpu ? 15 : 8);
  std::vector<int> host = s.values(rows * cols);
  gk::device_tensor<int, 2> x({rows, cols}, host);
  x = x - gk::max(x, gk::along(-1).keep());
  for (int* row = host.data(); row != host.data() + host.size(); row += cols) {
    const int greatest = *std::max_element(row, row + cols);
    std::for_each(row, row + cols, [=](int& value) { value -= greatest; });
  }
  require_same("rows less their maxima", x.to_host(), host);
}

struct right_minus_above {
  GPUKIT_FN int operator()(const gk::window<int, 2>& w) const { return w(0, 1) - w(-1, 0); }
};

inline void stencils(step& s) {
  const std::size_t rows = s.size(on_gpu ? 9 : 6), cols = s.size(on_gpu ? 10 : 7);
  const std::vector<int> host = s.values(rows * cols);
  gk::device_matrix<int> u(rows, cols, host);
  u = gk::stencil(u, right_minus_above{}, gk::boundary::wrap);
  require_each("a stencil", u.to_host(), host.size(), [&](std::size_t i) {
    return host[i / cols * cols + (i + 1) % cols] - host[(i + host.size() - cols) % host.size()];
  });
}

inline void batched_products(step& s) {
  const std::size_t count = s.size(on_gpu ? 7 : 3), n = s.between(1, on_gpu ? 40 : 9);
  const std::vector<int> a = s.values(count * n * n, 4), b = s.values(n * n, 4);
  const gk::device_tensor<float, 3> left({count, n, n}, std::vector<float>(a.begin(), a.end()));
  const gk::device_tensor<float, 2> right({n, n}, std::vector<float>(b.begin(), b.end()));
  require_each("a batch", gk::matmul(left, right).to_host(), a.size(), [&](std::size_t i) {
    int total = 0;
    for (std::size_t p = 0; p < n; ++p) total += a[i / n * n + p] * b[p * n + i % n];
    return static_cast<float>(total);
  });
}

inline void groups(step& s) {
  const std::size_t n = s.size(on_gpu ? 18 : 12);
  const std::vector<int> keys = s.values(n, static_cast<int>(s.size(10))), values = s.values(n);
  std::map<int, std::int64_t> by_key;
  for (std::size_t i = 0; i < n; ++i) by_key[keys[i]] += values[i];
  std::vector<std::int64_t> sums;
  sums.reserve(by_key.size());
  for (const auto& [key, sum] : by_key) sums.push_back(sum);
  const gk::device_vector<int> x(values);
  require_same("sums by key", gk::sum(x, gk::group_by(keys)).to_host(), sums);
}

inline void selections(step& s) {
  std::vector<int> host = s.values(s.size(on_gpu ? 19 : 16));
  const gk::device_vector<int> x(host);
  const std::size_t n = host.size(), k = s.between(1, std::min<std::size_t>(n, 200));
  std::ranges::sort(host, std::greater<>{});
  require_equal("the median", gk::median(x), std::midpoint<double>(host[n / 2], host[(n - 1) / 2]));
  host.resize(k);
  require_same("the greatest", gk::top_k(x, k).values.to_host(), host);
}

inline void files(step& s) {
  const std::vector<int> host = s.values(s.size());
  const auto path = std::filesystem::temp_directory_path() /
                    ("gpukit_soak_" + std::to_string(getpid()) + "_" + std::to_string(s.id.thread));
  gk::save_npy(path, gk::device_vector<int>(host));
  const auto loaded = gk::load_npy<gk::device_vector<int>>(path);
  std::filesystem::remove(path);
  require_same("a file", loaded.to_host(), host);
}

}  // namespace soak
