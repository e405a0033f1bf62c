// How long nvcc takes over small programs, written with Thrust and with gpukit.

#include <unistd.h>

#include <filesystem>
#include <string>

#include "support/host.hpp"
#include "support/sampling.hpp"

namespace {

double seconds_to_compile(const char* name) {
  const std::string root = GPUKIT_SOURCE_DIR;
  const auto object =
      std::filesystem::temp_directory_path() / ("gpukit_" + std::to_string(getpid()) + ".o");
  bool compiled = false;
  const double seconds = bench::wall_seconds([&] {
    compiled = bench::succeeds({GPUKIT_NVCC, "-std=c++20", "-O3", "--extended-lambda",
                                "--expt-relaxed-constexpr", "-arch=sm_90", "-I" + root + "/include",
                                "-c", root + "/benchmarks/compile_time/" + name, "-o", object});
  });
  bench::require(std::filesystem::remove(object) && compiled, std::string("nvcc on ") + name);
  return seconds;
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, bench::processor_name, [](bench::report& rows) {
    if (const char* work = "nvcc time, one transform and one sum"; rows.wants(work)) {
      rows.add(work, "Thrust",
               bench::in_turn(3, seconds_to_compile, "with_thrust.cu", "with_gpukit.cu"),
               {1.7, 2.5});
    }
    if (const char* work = "nvcc time, softmax"; rows.wants(work)) {
      rows.add(work, "Thrust, as above",
               bench::in_turn(3, seconds_to_compile, "with_thrust.cu", "softmax.cu"), {1, 1.5});
    }
  });
}
