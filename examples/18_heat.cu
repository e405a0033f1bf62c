// The edges of a square plate are held at fixed temperatures. Each Jacobi step sets every inner
// point to the mean of its four neighbours, until the plate settles.
#include <gpukit/gpukit.hpp>

#include <cstdint>
#include <fstream>

#include "example.hpp"

namespace gk = gpukit;

using matrix = gk::device_matrix<double>;

// Its Laplacian is zero, so a plate with these edges settles to it. It ranges from 0 to 1.
double steady_state(double x, double y) { return (x * x * x - 3 * x * y * y + 2) / 3; }

void write_picture(const matrix& plate, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file << "P5 " << plate.cols() << ' ' << plate.rows() << " 255\n";
  for (const std::uint8_t grey : gk::cast<std::uint8_t>(255 * plate).to_host()) {
    file.put(static_cast<char>(grey));
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
  std::cout << "  wrote " << path << '\n';
}

void exercise(int n) {
  const int side = n + 2;
  const double h = 1.0 / (n + 1);
  std::vector<double> expected;
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) expected.push_back(steady_state(j * h, i * h));
  }

  matrix plate(side, side, expected);
  gk::fill(plate.block(1, 1, n, n), 0);  // only the edges start right
  matrix next = plate;

  // The error is about the last change divided by 5 h^2.
  double change = 1;
  for (int step = 1; change > 1e-3 * h * h; ++step) {
    const auto shifted = [&](int i, int j) { return plate.block(1 + i, 1 + j, n, n); };
    gk::copy(0.25 * (shifted(-1, 0) + shifted(1, 0) + shifted(0, -1) + shifted(0, 1)),
             next.block(1, 1, n, n));
    plate.swap(next);

    if (step % 1000 == 0) {  // steps only queue up, but max() waits for the device
      change = gk::max(gk::abs(plate - next));
      std::cout << "\r  step " << step << ", largest change " << change << "    " << std::flush;
    }
  }
  std::cout << '\n';

  example::check_each("steady state", plate.to_host(), [&](auto i) { return expected[i]; }, 1e-3);
  write_picture(plate, "heat.pgm");
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Solve the heat equation",
                       .size_is = "inner points across",
                       .size = 256,
                       .cpu_size = 48,
                       .max_size = 1024});
}
