// A sparse matrix stores only the entries that are not zero, row after row. List them in any order,
// and multiply with the same matmul() as for a dense one.
#include <gpukit/gpukit.hpp>
#include <gpukit/sparse.hpp>

#include "example.hpp"

namespace gk = gpukit;

gk::csr_matrix<double> symmetric_tridiagonal(const std::vector<double>& diagonal,
                                             const std::vector<double>& beside) {
  std::vector<gk::triplet<double>> entries;
  entries.reserve(diagonal.size() + 2 * beside.size());
  for (std::size_t i = 0; i < diagonal.size(); ++i) entries.emplace_back(i, i, diagonal[i]);
  for (std::size_t i = 0; i < beside.size(); ++i) {
    entries.emplace_back(i, i + 1, beside[i]);
    entries.emplace_back(i + 1, i, beside[i]);
  }
  return {diagonal.size(), diagonal.size(), entries};
}

void exercise(int n) {
  const auto small = symmetric_tridiagonal({4, 10, 29, 25, 5}, {-2, -6, 15, 8});
  std::cout << small.to_dense() << "\nrow offsets " << small.row_offsets() << '\n';
  example::check("stored entries", small.nonzeros(), 13);

  const gk::device_vector<double> sums = gk::matmul(small, gk::ones<double>(5));
  std::cout << "times ones " << sums << '\n';
  const double expected[] = {2, 2, 38, 48, 13};
  example::check_each("row sums", sums.to_host(), [&](auto i) { return expected[i]; });

  // With a million rows this takes 40 MB. Dense, it would take 8 TB.
  const auto diagonal = example::random_values<double>(n, 1, 100);
  const auto beside = example::random_values<double>(n - 1, 1, 100);
  const auto x = example::random_values<double>(n, 1, 100);
  const auto large = symmetric_tridiagonal(diagonal, beside);
  example::check_each("large product", gk::matmul(large, x).to_host(), [&](std::size_t i) {
    return diagonal[i] * x[i] + (i > 0 ? beside[i - 1] * x[i - 1] : 0) +
           (i < beside.size() ? beside[i] * x[i + 1] : 0);
  });
}

int main(int argc, char** argv) {
  return example::run(argc, argv, exercise,
                      {.title = "Multiply a sparse matrix by a vector",
                       .size_is = "rows",
                       .cpu_size = 100'000,
                       .max_size = 20'000'000});
}
