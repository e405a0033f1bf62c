// Each wrapper of a vendor's library beside the bare call.

#include "libraries/fft.hpp"
#include "libraries/linalg.hpp"
#include "libraries/sort.hpp"
#include "libraries/sparse.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, bench::device_name, [](bench::report& rows) {
    bench::linalg_rows(rows);
    bench::fft_rows(rows);
    bench::sparse_rows(rows);
    bench::sort_rows(rows);
  });
}
