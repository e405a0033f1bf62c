// Statements on vectors: several outputs, several statistics, random numbers, and everyday ones.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cmath>
#include <cstddef>
#include <string>

#include "checks.hpp"

namespace bench {

inline constexpr std::size_t long_vector = 100'000'000;
inline constexpr std::size_t long_vector_bytes = long_vector * sizeof(float);

inline void adam_row(report& rows, const std::string& work) {
  const auto g = random_vector<float>(long_vector, 1), first = random_vector<float>(long_vector, 2);
  gk::device_vector<float> p, m, v;
  const auto moved = [g = g.data(), x = first.data()] __device__(std::size_t i) {
    return x[i] - 0.1 * (0.9 * x[i] + 0.1 * g[i]) /
                      (sqrt(0.999 * (x[i] + 2.0) + 0.001 * g[i] * g[i]) + 1e-8);
  };
  const auto mean = [g = g.data(), x = first.data()] __device__(std::size_t i) {
    return 0.9 * x[i] + 0.1 * g[i];
  };
  const auto spread = [g = g.data(), x = first.data()] __device__(std::size_t i) {
    return 0.999 * (x[i] + 2.0) + 0.001 * g[i] * g[i];
  };
  add_beside_python(rows, work, 7 * long_vector_bytes, {0.98, 1.02}, [&] {
    p = m = first;
    v = first + 2;
    const double seconds = device_seconds([&] {
      const auto new_m = 0.9F * m + 0.1F * g;
      const auto new_v = 0.999F * v + 0.001F * g * g;
      gk::copy(gk::zip(p - 0.1F * new_m / (gk::sqrt(new_v) + 1e-8F), new_m, new_v),
               gk::zip(p, m, v));
    });
    require_each(long_vector, near(p.data(), moved), work);
    require_each(long_vector, near(m.data(), mean), work);
    require_each(long_vector, near(v.data(), spread), work);
    return seconds;
  });
}

// The numbers are uniform in [-1, 1), which fixes their statistics to within about 1e-4.
inline void summary_row(report& rows, const std::string& work) {
  const auto x = random_vector<float>(long_vector, 1);
  add_beside_python(rows, work, long_vector_bytes, {1.3, 1.55}, [&] {
    gk::array_summary<float> found{};
    gk::synchronize();
    const double seconds = wall_seconds([&] { found = gk::summary(x); });
    require(found.count == long_vector && found.min == -1 && found.max > 0.9999F && found.max < 1 &&
                std::abs(found.mean) < 3e-4F && std::abs(found.variance - 1.0F / 3) < 3e-4F,
            work);
    return seconds;
  });
}

inline void normal_row(report& rows, const std::string& work) {
  gk::device_vector<float> x(long_vector);
  const auto box_muller = [] GPUKIT_FN(std::size_t i) {
    gk::random::engine words(7);
    words.discard(i / 2 * 2);
    const double radius = sqrt(-2 * log((static_cast<float>(words()) + 1) * 0x1p-32));
    const double angle = 6.283185307179586 * words.uniform();
    return radius * (i % 2 == 0 ? cos(angle) : sin(angle));
  };
  add_beside_python(rows, work, long_vector_bytes, {0.8, 1.5}, [&] {
    return checked_seconds(
        x, [&] { x = gk::random::normal(long_vector, 7); }, near(x.data(), box_muller), work);
  });
}

inline void gelu_row(report& rows, const std::string& work) {
  const auto x = random_vector<float>(long_vector, 1);
  auto y = gk::similar(x);
  const auto expected = [x = x.data()] __device__(std::size_t i) {
    return 0.5 * x[i] * (1 + tanh(0.7978845608 * (x[i] + 0.044715 * x[i] * x[i] * x[i])));
  };
  add_beside_python(rows, work, 2 * long_vector_bytes, {}, [&] {
    return checked_seconds(
        y, [&] { y = 0.5F * x * (1 + gk::tanh(0.7978845608F * (x + 0.044715F * x * x * x))); },
        near(y.data(), expected), work);
  });
}

inline void gather_row(report& rows, const std::string& work) {
  const auto x = random_vector<float>(long_vector, 1);
  const gk::device_vector<int> indices =
      gk::random::integers(long_vector / 10, 2, 0, long_vector - 1);
  gk::device_vector<float> y(indices.size());
  const auto expected = [x = x.data(), at = indices.data()] __device__(std::size_t i) {
    return x[at[i]];
  };
  add_beside_python(rows, work, 3 * y.size() * sizeof(float), {}, [&] {
    return checked_seconds(y, [&] { y = gk::gather(x, indices); }, near(y.data(), expected), work);
  });
}

// It is timed by the host's clock, 100 at a time, since starting it is its cost.
inline void small_update_row(report& rows, const std::string& work) {
  const auto x = random_vector<float>(10'000, 1);
  auto y = gk::similar(x);
  const auto expected = [x = x.data()] __device__(std::size_t i) { return 50.0 * x[i]; };
  add_beside_python(rows, work, 3 * x.size() * sizeof(float), {}, [&] {
    gk::fill(y, 0);
    gk::synchronize();
    const double seconds = wall_seconds([&] {
      for (int i = 0; i < 100; ++i) y += 0.5F * x;
      gk::synchronize();
    });
    require_each(y.size(), near(y.data(), expected), work);
    return seconds / 100;
  });
}

inline void statement_rows(report& rows) {
  const auto add = [&](const std::string& work, void (*row)(report&, const std::string&)) {
    if (rows.wants(work)) row(rows, work);
  };
  add("Adam's three updates, 1e8", adam_row);
  add("summary, 1e8, wall", summary_row);
  add("random::normal, 1e8", normal_row);
  add("GELU, 1e8", gelu_row);
  add("gather, 1e7 of 1e8", gather_row);
  add("y += a * x, 10,000, wall", small_update_row);
}

}  // namespace bench
