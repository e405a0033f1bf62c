// Array algorithms beside Thrust, CUB, cuBLAS and a device copy.

#include "arrays/matrix.hpp"
#include "arrays/offset.hpp"
#include "arrays/regression.hpp"
#include "arrays/whole.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, bench::device_name, [](bench::report& rows) {
    bench::whole_array_rows(rows);
    bench::matrix_shape_rows(rows);
    bench::unaligned_rows(rows);
    if (const char* work = "regression, 100 steps, wall"; rows.wants(work)) {
      bench::regression_row(rows, work);
    }
  });
}
