// Courses' kinds of program on one core at -O2: by the gpukit command, and by the library alone.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "support/host.hpp"
#include "support/sampling.hpp"

namespace {

namespace fs = std::filesystem;
using words = std::vector<std::string>;

constexpr const char* first_program = GPUKIT_SOURCE_DIR "/benchmarks/command/add.cu";

void run(const words& command) { bench::require(bench::succeeds(command), command[0]); }

// The seconds that `command` writes to the file that it is given last.
std::vector<double> samples_of(words command) {
  command.emplace_back("seconds");
  const bench::one_core batch_job;
  run(command);
  std::ifstream file("seconds");
  return {std::istream_iterator<double>(file), {}};
}

// The plain loop and gpukit have taken turns.
bench::times beside_loop(const words& command) {
  std::vector<double> sides[2];
  for (const double seconds : samples_of(command))
    sides[sides[0].size() > sides[1].size() ? 1 : 0].push_back(seconds);
  return {bench::median(sides[0]), bench::median(sides[1])};
}

constexpr const char* library_program = GPUKIT_SOURCE_DIR "/benchmarks/command/library.cu";

void build_library_program(const std::string& root, const std::string& program,
                           const words& flags = {"-O2"}) {
  words command{"c++",           "-std=c++20", "-pthread", "-I" + root + "/include", "-x", "c++",
                library_program, "-o",         program};
  command.insert(command.end(), flags.begin(), flags.end());
  run(command);
}

// Puts version 1.0's headers in the working folder.
bool unpack_first_version(const std::string& work) {
  if (!bench::succeeds({"git", "-C", GPUKIT_SOURCE_DIR, "archive", "-o", fs::absolute("first.tar"),
                        "69dc4f4", "include"})) {
    std::printf("skipping %s, which needs version 1.0 from the git history\n", work.c_str());
    return false;
  }
  run({"tar", "xf", "first.tar"});
  return true;
}

void tree_row(bench::report& rows, const std::string& work) {
  if (!unpack_first_version(work)) return;
  build_library_program(".", "first");
  const auto sample = [](const char* program) { return samples_of({program, "tree"}).back(); };
  rows.add(work, "gpukit 1.0", bench::in_turn(11, sample, "./first", "./present"), {1.5, 3});
}

void check_row(bench::report& rows, const std::string& work) {
  if (!unpack_first_version(work)) return;
  build_library_program(".", "races", {"-O1", "-g", "-fsanitize=thread"});
  run({GPUKIT_PROGRAM, "nvcc", "--gpukit-check", library_program, "-o", "checked"});
  const auto sample = [](const char* program) { return samples_of({program, "checked"}).back(); };
  rows.add(work, "1.0's race check", bench::in_turn(5, sample, "./races", "./checked"), {20, 100});
}

void measure(bench::report& rows) {
  if (const char* work = "adding kernel, 2^24 floats, by gpukit run"; rows.wants(work))
    rows.add(work, "a plain loop", beside_loop({GPUKIT_PROGRAM, "run", first_program, "--"}),
             {0.25, 0.8});
  build_library_program(GPUKIT_SOURCE_DIR, "present");
  if (const char* work = "adding kernel, 2^24 floats, by launch"; rows.wants(work))
    rows.add(work, "a plain loop", beside_loop({"./present", "launch"}), {0.12, 0.25});
  if (const char* work = "c = a + b, 2^24 floats"; rows.wants(work))
    rows.add(work, "a plain loop", beside_loop({"./present", "expression"}), {0.5, 1});
  if (const char* work = "256-thread tree sum, 2^20 floats"; rows.wants(work)) tree_row(rows, work);
  if (const char* work = "adding kernel, 2^17 floats, by gpukit check"; rows.wants(work))
    check_row(rows, work);
  if (const char* work = "first gpukit run of a 50-line program"; rows.wants(work)) {
    const auto sample = [](const words& command) {
      fs::remove_all("cache");
      return bench::wall_seconds([&] { run(command); });
    };
    rows.add(work, "nvcc's build of it",
             bench::in_turn(5, sample, words{GPUKIT_NVCC, first_program},
                            words{GPUKIT_PROGRAM, "run", first_program}),
             {1, 3});
  }
}

}  // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv, bench::processor_name, [](bench::report& rows) {
    const fs::path before = fs::current_path();
    const fs::path scratch = fs::temp_directory_path() / ("gpukit_" + std::to_string(getpid()));
    fs::create_directory(scratch);
    fs::current_path(scratch);
    setenv("GPUKIT_CACHE", "cache", 1);  // NOLINT(concurrency-mt-unsafe): there is one thread
    measure(rows);
    fs::current_path(before);
    fs::remove_all(scratch);
  });
}
