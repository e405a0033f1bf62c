// gpukit's kernels and fixed costs beside CUB, Thrust and hand-written CUDA.

#include "core/elementwise.hpp"
#include "core/overhead.hpp"
#include "core/reduction.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, bench::device_name, [](bench::report& rows) {
    bench::elementwise_rows(rows);
    bench::reduction_rows(rows);
    bench::overhead_rows(rows);
  });
}
