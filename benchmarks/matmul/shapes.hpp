// Batches, complex and thin products, and a sweep over shapes drawn from a seed.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "rows.hpp"

namespace bench {

inline std::string name_of(const product_shape& shape) {
  return (shape.batches == 1 ? "" : std::to_string(shape.batches) + " of ") +
         std::to_string(shape.m) + " x " + std::to_string(shape.n) + " x " +
         std::to_string(shape.k);
}

template <class T>
void shape_row(report& rows, const std::string& type, const product_shape& shape, target aim,
               gk::precision mode = gk::precision::ieee) {
  const std::string work = type + ", " + name_of(shape);
  if (!rows.wants(work)) return;
  const measured_product measured = measure_product<T>(work, mode, shape, 21);
  rows.add(work, "cuBLAS", measured.seconds, aim, {}, measured.extra);
}

inline void shape_rows(report& rows) {
  const auto batch = [](int count, int side) {
    return product_shape{.m = side, .n = side, .k = side, .batches = count};
  };
  shape_row<float>(rows, "float", batch(1'000'000, 3), {20, 45});
  shape_row<float>(rows, "float", batch(100'000, 16), {1.7, 2.4});
  for (const product_shape& shape : {batch(2000, 64), batch(64, 512)}) {
    shape_row<float>(rows, "float", shape, {0.9, 1.1});
    shape_row<gk::bfloat16>(rows, "bfloat16", shape, {0.9, 1.1});
  }
  shape_row<gk::complex<float>>(rows, "complex float", {3072, 3072, 3072}, {0.9, 1.05});
  shape_row<gk::complex<double>>(rows, "complex double", {3072, 3072, 3072}, {0.9, 1.05});
  shape_row<float>(rows, "float", {60'000, 10, 784}, {0.85, 1.1});
  shape_row<float>(rows, "float", {1'000'000, 3, 3}, {0.85, 1.1});
  shape_row<float>(rows, "float", {8192, 8192, 64}, {0.85, 1.1});
  shape_row<float>(rows, "tf32", {16, 4096, 4096}, {0.85, 1.1}, gk::precision::tf32);
  shape_row<gk::bfloat16>(rows, "bfloat16", {5120, 5120, 5120}, {0.95, 1.05});
}

inline constexpr int shapes_of_each_mode = 60;

// Log-uniform extents from 2 to 65,536, drawn again until the three matrices take at most 2 GB, and
// the product at most 1e12 operations.
inline product_shape draw_shape(std::mt19937_64& random, std::size_t element_bytes) {
  const auto extent = [&] {
    return static_cast<int>(std::exp2(1 + 15 * std::generate_canonical<double, 53>(random)));
  };
  for (;;) {
    const product_shape shape{extent(), extent(), extent()};
    const double m = shape.m, n = shape.n, k = shape.k;
    const double bytes = (m * k + k * n + m * n) * static_cast<double>(element_bytes);
    if (bytes <= 2e9 && 2 * m * n * k <= 1e12) return shape;
  }
}

template <class T>
void sweep_row(report& rows, std::mt19937_64& random, const std::string& type,
               gk::precision mode = gk::precision::ieee) {
  std::vector<trial> trials;
  for (int i = 0; i < shapes_of_each_mode; ++i) {
    const product_shape shape = draw_shape(random, sizeof(T));
    if (!rows.wants("sweep of " + type)) continue;
    const std::string name = name_of(shape);
    const auto [seconds, extra] = measure_product<T>(name, mode, shape, 9);
    std::printf("    %5.3f %8.1f us  %s: %s\n", seconds.peer / seconds.gpukit, seconds.gpukit * 1e6,
                name.c_str(), extra.note.c_str());
    trials.push_back({name, seconds});
  }
  if (!trials.empty()) add_trials(rows, type, "cuBLAS", trials, {1, 1.3}, {0.65, 0.9});
}

inline void product_sweep_rows(report& rows) {
  std::mt19937_64 random(std::stoull(rows.chosen().seed));
  sweep_row<gk::bfloat16>(rows, random, "bfloat16");
  sweep_row<float>(rows, random, "float");
  sweep_row<float>(rows, random, "tf32", gk::precision::tf32);
  sweep_row<double>(rows, random, "double");
}

}  // namespace bench
