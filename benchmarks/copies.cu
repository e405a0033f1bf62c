// The copies that gpukit hides, beside the ones that a CUDA programmer writes. All are wall times.

#include <string>
#include <string_view>

#include "copies/first_copy.hpp"
#include "copies/transfer.hpp"
#include "copies/whole_job.hpp"

int main(int argc, char** argv) {
  if (argc == 4 && argv[1] == bench::first_copy_option) {
    return bench::time_first_copy(std::stoul(argv[2]), std::string_view(argv[3]) == "up");
  }
  return bench::run(argc, argv, bench::device_name, [](bench::report& rows) {
    bench::transfer_rows(rows);
    bench::whole_job_rows(rows);
    bench::first_copy_rows(rows);
  });
}
