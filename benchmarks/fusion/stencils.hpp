// Stencils and a convolution, all with periodic boundaries.
#pragma once

#include <gpukit/gpukit.hpp>

#include <cstddef>
#include <string>

#include "checks.hpp"

namespace bench {

inline constexpr float diffusion = 0.125F;

struct heat_step {
  GPUKIT_FN float operator()(const gk::window<float, 2>& w) const {
    return w(0, 0) + diffusion * (w(-1, 0) + w(1, 0) + w(0, -1) + w(0, 1) - 4 * w(0, 0));
  }
  GPUKIT_FN float operator()(const gk::window<float, 3>& w) const {
    return w(0, 0, 0) + diffusion * (w(-1, 0, 0) + w(1, 0, 0) + w(0, -1, 0) + w(0, 1, 0) +
                                     w(0, 0, -1) + w(0, 0, 1) - 6 * w(0, 0, 0));
  }
};

struct box_mean {
  GPUKIT_FN float operator()(const gk::window<float, 3>& w) const {
    float sum = 0;
    for (int i = -1; i <= 1; ++i) {
      for (int j = -1; j <= 1; ++j) sum += w(i, j, -1) + w(i, j, 0) + w(i, j, 1);
    }
    return sum * (1.0F / 27);
  }
};

// The sum of the elements within `radius` along each of `rank` axes of `side`, each times a weight.
// Without `weights`, one depends only on how many of the offsets are not 0.
struct weighted_neighbours {
  const float* in;
  int rank, side, radius;
  double by_axes_moved[4];
  const float* weights = nullptr;

  __device__ double operator()(std::size_t i) const {
    const int width = 2 * radius + 1;
    double sum = 0;
    for (int cell = 0; cell < width * width * (rank == 3 ? width : 1); ++cell) {
      int place = 0;
      int moved = 0;
      for (int axis = 0, rest = cell, stride = 1; axis < rank;
           ++axis, rest /= width, stride *= side) {
        const int offset = rest % width - radius;
        place += (static_cast<int>(i) / stride % side + offset + side) % side * stride;
        moved += offset != 0 ? 1 : 0;
      }
      sum += in[place] * (weights != nullptr ? weights[cell] : by_axes_moved[moved]);
    }
    return sum;
  }
};

// `statement(u)` is the expression to assign.
template <int Rank, class Statement>
void neighbours_row(report& rows, const std::string& work, target aim, weighted_neighbours expected,
                    const Statement& statement, bool has_python_peer = true) {
  if (!rows.wants(work)) return;
  std::size_t extents[Rank];
  for (std::size_t& extent : extents) extent = static_cast<std::size_t>(expected.side);
  const floats<Rank> u = random_tensor(extents, 1);
  floats<Rank> next = gk::similar(u);
  expected.in = u.data();
  const auto sample = [&] {
    return checked_seconds(next, [&] { next = statement(u); }, near(next.data(), expected), work);
  };
  if (has_python_peer) {
    add_beside_python(rows, work, 2 * u.size() * sizeof(float), aim, sample);
  } else {
    add_beside_copy(rows, work, 2 * u.size() * sizeof(float), sample, aim);
  }
}

inline void stencil_rows(report& rows) {
  const auto heat = [](const auto& u) { return gk::stencil(u, heat_step{}, gk::boundary::wrap); };
  const auto heat_in = [](int rank, int side) {
    return weighted_neighbours{
        nullptr, rank, side, 1, {1 - 2 * rank * double{diffusion}, diffusion}};
  };
  neighbours_row<2>(rows, "5-point stencil, 8,192^2", {0.97, 1.08}, heat_in(2, 8'192), heat);
  neighbours_row<3>(rows, "7-point stencil, 512^3", {1.05, 1.18}, heat_in(3, 512), heat);
  neighbours_row<3>(rows, "7-point stencil, 501^3", {0.82, 0.95}, heat_in(3, 501), heat, false);
  constexpr double share = 1.0 / 27;
  neighbours_row<3>(rows, "27-point stencil, 512^3", {},
                    {nullptr, 3, 512, 1, {share, share, share, share}},
                    [](const auto& u) { return gk::stencil(u, box_mean{}, gk::boundary::wrap); });
  const floats<2> weights = random_tensor({5, 5}, 2);
  neighbours_row<2>(rows, "5 x 5 correlation, 8,192^2", {},
                    {nullptr, 2, 8'192, 2, {}, weights.data()},
                    [&](const auto& u) { return gk::correlate(u, weights, gk::boundary::wrap); });
}

}  // namespace bench
