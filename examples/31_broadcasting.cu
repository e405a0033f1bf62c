// All-pairs distances and k-means for a cloud of points, by broadcasting. Each statement has its
// NumPy original above it. Unlike NumPy, gpukit never stores the points x centres x 3 differences.
#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include "example.hpp"

namespace gk = gpukit;

using gk::along, gk::new_axis, gk::slice;
using table = gk::device_tensor<float, 2>;
using labelling = gk::device_tensor<std::size_t, 1>;

constexpr std::size_t clusters = 8;

// np.sqrt(((a[:, None] - b) ** 2).sum(-1))
auto distances(const table& a, const table& b) {
  return gk::sqrt(gk::sum(gk::abs2(slice(a, gk::all, new_axis) - b), along(-1)));
}

table means(const table& points, const labelling& labels) {
  // member = labels[:, None, None] == np.arange(clusters)[:, None]
  const auto member =
      slice(labels, gk::all, new_axis, new_axis) == slice(gk::iota(clusters), gk::all, new_axis);
  // (member * points[:, None]).sum(0) / member.sum(0)
  return gk::sum(member * slice(points, gk::all, new_axis), along(0)) / gk::sum(member, along(0));
}

void exercise(int each) {
  // A blob at each corner of a cube of side 10. Point i belongs to corner i % 8.
  const table corners = gk::generate(
      {clusters, 3}, [] GPUKIT_FN(long corner, long axis) { return 10 * (corner >> axis & 1); });
  const table points = gk::reshape(corners + gk::random::uniform({each, clusters, 3}, 1), {-1, 3});

  // centres = points[:clusters]
  table centres = slice(points, gk::range(0, clusters));
  labelling labels({points.extent(0)}, clusters);
  for (int round = 1; round <= 100; ++round) {
    // nearest = distances(points, centres).argmin(1)
    const labelling nearest = gk::argmin(distances(points, centres), along(1));
    const auto moved = gk::count_if(nearest != labels);
    std::cout << "  round " << round << ": " << moved << " points changed cluster\n";
    if (moved == 0) break;
    labels = nearest;
    centres = means(points, labels);
  }

  const auto values = points.to_host(), found = centres.to_host();
  std::vector<double> sums(found.size());
  for (std::size_t i = 0; i < values.size(); ++i) sums[i % sums.size()] += values[i];
  example::check_each("each cluster's mean", found, [&](auto i) { return sums[i] / each; }, 0.001);

  const table apart = distances(centres, centres);
  std::cout << "  the first centre's distance to each: " << slice(apart, 0) << '\n';
  example::check_each(
      "all-pairs distances", apart.to_host(),
      [&](auto pair) {
        const float *a = &found[pair / clusters * 3], *b = &found[pair % clusters * 3];
        return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
      },
      0.0001);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Find distances and clusters by broadcasting",
                       .size_is = "points a cluster",
                       .size = 250'000,
                       .cpu_size = 2000,
                       .max_size = 5'000'000});
}
