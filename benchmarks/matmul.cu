// matmul in every type and mode beside cuBLAS, with any repacking inside the timed call.

#include "matmul/layer.hpp"
#include "matmul/rows.hpp"
#include "matmul/shapes.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, bench::device_name, [](bench::report& rows) {
    using gpukit::precision;
    bench::mode_rows<gpukit::bfloat16>(rows, {"bfloat16", precision::ieee, {0.92, 1.05}, {2, 4}});
    bench::mode_rows<gpukit::half>(rows, {"half", precision::ieee, {0.92, 1.05}, {2, 4}});
    bench::mode_rows<double>(rows, {"double", precision::ieee, {0.85, 1.02}});
    bench::mode_rows<float>(rows, {"float", precision::ieee, {0.92, 1.03}});
    bench::mode_rows<float>(rows, {"split", precision::split, {1.6, 2.5}});
    bench::mode_rows<float>(rows, {"tf32", precision::tf32, {0.7, 1.0}});
    bench::mode_rows<int>(rows, {"int", precision::ieee, {11, 20}});
    bench::shape_rows(rows);
    bench::layer_rows(rows);
    bench::product_sweep_rows(rows);
  });
}
