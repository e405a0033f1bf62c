// Shortest paths between all pairs of towns. A product with min for + and + for * joins two trips
// at the best town between them, so each squaring of the distances doubles the roads in a trip.
#include <gpukit/gpukit.hpp>

#include <algorithm>
#include <utility>

#include "example.hpp"

namespace gk = gpukit;

using matrix = gk::device_matrix<int>;

constexpr int no_path = gk::min_plus::infinity<int>;

// Three one-way roads leave each town. None leads to the last, which so cannot be reached.
std::vector<int> random_roads(int n) {
  std::vector<int> roads(static_cast<std::size_t>(n) * n, no_path);
  const auto ends = example::random_values<int>(3 * n, 0, std::max(n - 2, 0));
  const auto lengths = example::random_values<int>(3 * n, 1, 100);
  for (int road = 0; road < 3 * n; ++road) roads[road / 3 * n + ends[road]] = lengths[road];
  for (int town = 0; town < n; ++town) roads[town * n + town] = 0;
  return roads;
}

matrix shortest_paths(matrix distances) {
  for (std::size_t roads = 1; roads + 1 < distances.rows(); roads *= 2) {
    matrix shorter = gk::matmul(distances, distances, gk::min_plus{});
    if (gk::equal(shorter, distances)) break;
    distances = std::move(shorter);
    std::cout << "  with up to " << 2 * roads << " roads, " << gk::count_if(distances == no_path)
              << " pairs have no path\n";
  }
  return distances;
}

// The plain loop must take care not to add to no_path. min_plus does that itself.
std::vector<int> floyd_warshall(int n, std::vector<int> distances) {
  for (int via = 0; via < n; ++via) {
    for (int from = 0; from < n; ++from) {
      const int first = distances[from * n + via];
      if (first == no_path) continue;
      for (int to = 0; to < n; ++to) {
        const int second = distances[via * n + to];
        int& best = distances[from * n + to];
        if (second != no_path) best = std::min(best, first + second);
      }
    }
  }
  return distances;
}

void exercise(int n) {
  const std::vector<int> roads = random_roads(n);
  const matrix distances = shortest_paths(matrix(n, n, roads));

  const std::vector<int> loop = floyd_warshall(n, roads);
  example::check_each("distances", distances.to_host(), [&](auto i) { return loop[i]; });
  example::check("towns with no path to the last", gk::count_if(distances.col(n - 1) == no_path),
                 n - 1);
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Find all shortest paths by min-plus products",
                       .size_is = "towns",
                       .size = 1000,
                       .cpu_size = 200,
                       .max_size = 4000});
}
