// k-means: give each point to its nearest centre, move each centre to the mean of its points, and
// repeat until no point changes hands. A point or a centre is a row of a matrix.
#include <gpukit/gpukit.hpp>

#include <utility>

#include "example.hpp"

namespace gk = gpukit;

using matrix = gk::device_matrix<float>;
using indices = gk::device_vector<std::size_t>;

constexpr std::size_t clusters = 16;
constexpr std::size_t features = 32;

// The flat index of every element in the given rows, for gather() and scatter_add().
auto elements_of(const indices& rows) {
  return gk::repeat_cols(rows, features) * features +
         gk::repeat_rows(gk::iota(features), rows.size());
}

// Each is the point farthest from those chosen before it.
matrix first_centres(const matrix& points) {
  matrix centres(clusters, features);
  gk::device_vector<float> distance(points.rows(), 1e30f);
  for (std::size_t k = 0; k < clusters; ++k) {
    gk::copy(points.row(gk::argmax(distance)), centres.row(k));
    const auto offsets = points - gk::repeat_rows(centres.row(k), points.rows());
    distance = gk::minimum(distance, gk::sum(gk::abs2(offsets), gk::per_row));
  }
  return centres;
}

// |p - c|^2 is |c|^2 - 2 p.c, plus a term that is the same for every centre.
indices nearest(const matrix& points, const matrix& centres) {
  const auto lengths = gk::repeat_rows(gk::sum(gk::abs2(centres), gk::per_row), points.rows());
  return gk::argmin(lengths - 2 * gk::matmul(points, gk::transpose(centres)), gk::per_row);
}

matrix means(const matrix& points, const indices& labels) {
  matrix sums(clusters, features);
  gk::scatter_add(points, elements_of(labels), sums);
  return sums / gk::repeat_cols(gk::histogram(labels, clusters, 0, clusters), features);
}

void exercise(int each) {
  const std::size_t n = clusters * each;
  const matrix planted = gk::random::normal(clusters, features, 1);
  const indices origins = gk::iota(n) % clusters;
  const matrix points =
      gk::gather(planted, elements_of(origins)) + 0.25 * gk::random::normal(n, features, 2);

  matrix centres = first_centres(points);
  indices labels = nearest(points, centres), previous;
  for (int round = 1; round <= 100; ++round) {
    centres = means(points, labels);
    previous = std::exchange(labels, nearest(points, centres));
    const auto moved = gk::count_if(labels != previous);
    std::cout << "  round " << round << ": " << moved << " points changed cluster\n";
    if (moved == 0) break;
  }

  // Point k came from planted centre k, so the first labels put the centres in that order.
  labels.resize(clusters);
  const auto found = gk::gather(centres, elements_of(labels)).to_host();
  const auto values = points.to_host(), truth = planted.to_host();
  std::vector<double> loop(found.size());
  for (std::size_t i = 0; i < values.size(); ++i) loop[i % loop.size()] += values[i];
  example::check_each("each cluster's mean", found, [&](auto i) { return loop[i] / each; }, 0.005);
  if (each >= 1000) {  // enough for the noise to average out
    example::check_each("planted centres", found, [&](auto i) { return truth[i]; }, 0.05);
  }
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Find 16 clusters by k-means",
                       .size_is = "points a cluster",
                       .size = 62'500,
                       .cpu_size = 2000,
                       .max_size = 250'000});
}
