// The heat equation with the plate cut into bands of rows, one for each rank. A band has one more
// row above and below, its halo, which the neighbours fill after each step. Run it with mpirun -n
// 4, or under srun.
#include <gpukit/distributed.hpp>

#include "ranks.hpp"

namespace gk = gpukit;

using matrix = gk::device_matrix<double>;

constexpr int steps = 200;

// The inner rows `rows` of a plate with n x n inner points, and all that borders them. Its edges
// are warm, each point differently, and its inside starts cold.
matrix make_band(gk::share rows, std::size_t n) {
  matrix band(rows.count + 2, n + 2, gk::no_init);
  const auto points = band.view();
  gk::for_each_index(band.rows(), band.cols(), [=] GPUKIT_FN(std::size_t i, std::size_t j) {
    const std::size_t row = rows.first + i;
    const bool on_edge = row == 0 || row == n + 1 || j == 0 || j == n + 1;
    points(i, j) = on_edge ? static_cast<double>(1 + row + 2 * j) / static_cast<double>(n) : 0;
  });
  return band;
}

// One Jacobi step. `spare` ends with the temperatures before it.
void relax(matrix& band, matrix& spare) {
  const auto inner = [](matrix& m, int i, int j) {
    return m.block(1 + i, 1 + j, m.rows() - 2, m.cols() - 2);
  };
  gk::copy(0.25 * (inner(band, -1, 0) + inner(band, 1, 0) + inner(band, 0, -1) + inner(band, 0, 1)),
           inner(spare, 0, 0));
  band.swap(spare);
}

void exercise(const gk::communicator& world, int size) {
  const auto n = static_cast<std::size_t>(size);
  const gk::share rows = world.partition(n);
  // With more ranks than rows, the last ranks have none, and are no one's neighbours.
  const int above = rows.count > 0 && rows.first > 0 ? world.rank() - 1 : gk::no_rank;
  const int below = rows.first + rows.count < n ? world.rank() + 1 : gk::no_rank;

  matrix band = make_band(rows, n);
  matrix spare = band;
  for (int step = 0; step < steps; ++step) {
    relax(band, spare);
    world.send_receive(band.row(1), above, band.row(rows.count + 1), below);
    world.send_receive(band.row(rows.count), below, band.row(0), above);
  }
  const auto inside = band.block(1, 1, rows.count, n);
  const double change = world.max(gk::abs(inside - spare.block(1, 1, rows.count, n)));
  const gk::device_vector<double> temperatures = world.all_gather(inside);

  if (world.rank() != 0) return;
  matrix plate = make_band({0, n}, n);
  matrix before = plate;
  for (int step = 0; step < steps; ++step) relax(plate, before);
  const auto expected = plate.block(1, 1, n, n).to_host();
  example::check("points", temperatures.size(), expected.size());
  example::check_each("the temperatures of one process", temperatures.to_host(),
                      [&](auto i) { return expected[i]; });
  example::check("its last change", change, gk::max(gk::abs(plate - before)));
}

int main(int argc, char** argv) {
  return example::run_on_ranks(argc, argv, exercise,
                               {.title = "Spread heat through a plate on several ranks",
                                .size_is = "inner points across",
                                .size = 256,
                                .cpu_size = 48,
                                .max_size = 16'384});
}
