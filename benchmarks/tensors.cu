// Tensors beside a device copy, the same work on vectors, and compiled Python.

#include "arrays/matrix.hpp"
#include "tensors/statements.hpp"
#include "tensors/sweep.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, bench::device_name, [](bench::report& rows) {
    bench::python_rows(rows);
    bench::contiguous_rows(rows);
    for (const std::size_t cols : {3U, 10U, 100U, 1'001U, 15'000U}) {
      bench::matrix_rows(rows, 150'000'000 / cols, cols, {0.75, 0.92}).measure();
    }
    bench::sweep_rows(rows);
  });
}
