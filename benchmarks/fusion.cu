// Whole statements beside the best of PyTorch, torch.compile, JAX and CuPy.

#include "fusion/rows.hpp"
#include "fusion/statements.hpp"
#include "fusion/stencils.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, bench::device_name, [](bench::report& rows) {
    bench::row_statement_rows(rows);
    bench::row_sweep_rows(rows);
    bench::stencil_rows(rows);
    bench::statement_rows(rows);
  });
}
