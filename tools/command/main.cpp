// The gpukit command, which builds and runs CUDA programs on the CPU.

#include "builder.hpp"
#include "cache.hpp"
#include "options.hpp"
#include "system.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <string>
#include <thread>

namespace gpukit_command {
namespace {

constexpr const char* usage =
    R"(Builds and runs CUDA programs on the CPU, with no GPU and no CUDA toolkit.

  gpukit run     [nvcc flags] files... [-- arguments]   build, and run
  gpukit check   [nvcc flags] files... [-- arguments]   the same, and report mistakes
  gpukit profile [nvcc flags] files... [-- arguments]   the same, and report memory traffic by line
  gpukit nvcc    [nvcc flags] files...                  stand in for nvcc: make NVCC="gpukit nvcc"
  gpukit --version

  --json FILE        with check or profile: also write the report as JSON
  --html FILE        with profile: also write it as a web page
  --gpukit-check     with nvcc: build a program that checks itself
  --gpukit-profile   with nvcc: build a program that profiles itself

The files are .cu, .cpp, .c, .o, .a or .so. Builds are kept in ~/.cache/gpukit, or in $GPUKIT_CACHE.
)";

// Gives the linker's inputs, with `object_of(source, number)` in the place of each source. Those
// calls run side by side.
words compile_all(const options& chosen,
                  const std::function<std::string(const input&, std::size_t)>& object_of) {
  std::deque<std::future<std::string>> running;
  words results;
  const auto finish_first = [&] {
    results.push_back(running.front().get());
    running.pop_front();
  };
  for (std::size_t i = 0; i < chosen.inputs.size(); ++i) {
    if (running.size() > std::thread::hardware_concurrency()) finish_first();
    running.push_back(std::async(std::launch::async, [&, i] {
      const input& each = chosen.inputs[i];
      return each.kind == language::linked ? each.name : object_of(each, i);
    }));
  }
  while (!running.empty()) finish_first();
  return results;
}

std::size_t count_files(const options& chosen) {
  const auto count = std::ranges::count_if(
      chosen.inputs, [](const input& each) { return !each.name.starts_with('-'); });
  if (count == 0) throw refusal("no source file was given");
  return static_cast<std::size_t>(count);
}

void stand_in_for_nvcc(const options& chosen) {
  if (chosen.wanted == goal::version) {
    std::puts("gpukit " GPUKIT_VERSION
              ", standing in for nvcc on the CPU\nCuda compilation tools, release 13.0, V13.0.0");
    return;
  }
  const bool is_each_apart = chosen.wanted == goal::objects || chosen.wanted == goal::preprocessed;
  if (count_files(chosen) > 1 && is_each_apart && !chosen.output.empty())
    throw refusal("with -c or -E, -o can name the output of only one file");
  const auto output_or = [&](const std::string& usual) {
    return chosen.output.empty() ? usual : chosen.output;
  };
  if (!chosen.json_file.empty() || !chosen.html_file.empty())
    throw refusal("nvcc runs nothing; set GPUKIT_JSON or GPUKIT_HTML when you run the program");
  const builder build(chosen);
  const scratch_folder scratch;
  if (chosen.wanted == goal::preprocessed) {
    for (const input& each : chosen.inputs) {
      if (each.kind != language::linked) build.preprocess(each, chosen.output);
    }
  } else if (chosen.wanted == goal::device_link) {
    // The objects already hold all of their code, so this one is empty.
    write_file(scratch / "empty.c", "");
    static_cast<void>(build.compile({scratch / "empty.c", language::c}, output_or("a_dlink.o")));
  } else {
    const words objects = compile_all(chosen, [&](const input& source, std::size_t number) {
      std::string object = is_each_apart ? output_or(fs::path(source.name).stem().string() + ".o")
                                         : scratch / (std::to_string(number) + ".o");
      static_cast<void>(build.compile(source, object));
      return object;
    });
    if (chosen.wanted == goal::program) build.link_standalone(objects, output_or("a.out"));
    if (chosen.wanted != goal::archive) return;
    fs::remove(output_or("a.a"));
    build.run_tool(words{"ar", "rcs", output_or("a.a")} + objects);
  }
}

// The files that the linker reads, or would read if they came to exist.
words linked_files(const options& chosen, const words& command) {
  words files;
  for (const std::string& word : command) {
    if (!word.starts_with('-')) files.push_back(word);
    if (!word.starts_with("-l")) continue;
    for (const std::string& folder : chosen.library_folders) {
      for (const char* ending : {".a", ".so", ".dylib"})
        files.push_back(folder + "/lib" + word.substr(2) + ending);
    }
  }
  return files;
}

// The program writes the report, so the file is named in its environment. One that cannot be
// written is refused before the build, and none is left from an earlier run.
void name_report(const char* variable, const std::string& file) {
  if (file.empty()) return;
  write_file(file, "");
  setenv(variable, file.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is one thread
}

[[noreturn]] void run(const options& chosen, const words& arguments) {
  if (chosen.wanted != goal::program)
    throw refusal("run builds a whole program; for -c and the like, use gpukit nvcc");
  count_files(chosen);
  if (!chosen.html_file.empty() && chosen.observed != observation::profile)
    throw refusal("--html is for gpukit profile");
  if (!chosen.json_file.empty() && chosen.observed == observation::none)
    throw refusal("--json is for gpukit check and gpukit profile");
  name_report("GPUKIT_JSON", chosen.json_file);
  name_report("GPUKIT_HTML", chosen.html_file);
  const builder build(chosen);
  const words command =
      build.link_command(compile_all(chosen, [&](const input& source, std::size_t /*number*/) {
        return cached(build.recipe_of(source), "object.o",
                      [&](const fs::path& object) { return build.compile(source, object); });
      }));
  const fs::path program =
      cached(command + words{fs::current_path()}, "program", [&](const fs::path& made) {
        build.run_tool(command + words{"-o", made});
        return linked_files(chosen, command);
      });
  if (!chosen.output.empty()) {
    // A Mac kills a program whose file was overwritten in place.
    if (fs::is_regular_file(chosen.output)) fs::remove(chosen.output);
    fs::copy_file(program, chosen.output, fs::copy_options::overwrite_existing);
  }
  // Programs look for their data from this name, so it is the one that nvcc would give.
  words call = words{chosen.output.empty() ? "./a.out" : chosen.output} + arguments;
  execv(program.c_str(), argument_vector(call).data());
  throw refusal("cannot run " + program.string() + ": " + std::generic_category().message(errno));
}

void carry_out(const std::string& verb, const words& arguments) {
  const auto own_end = std::ranges::find(arguments, "--");
  if (is_one_of(verb, {"--help", "-h", "help"}) ||
      std::find(arguments.begin(), own_end, "--help") != own_end) {
    static_cast<void>(std::fputs(usage, stdout));
  } else if (verb == "--version") {
    std::puts("gpukit " GPUKIT_VERSION);
  } else if (verb == "nvcc") {
    const options chosen = read_options(arguments);
    if (chosen.runs_program) run(chosen, chosen.program_arguments);
    stand_in_for_nvcc(chosen);
  } else if (is_one_of(verb, {"run", "check", "profile"})) {
    run(read_options((verb == "run" ? words{} : words{"--gpukit-" + verb}) +
                     words(arguments.begin(), own_end)),
        {own_end + (own_end == arguments.end() ? 0 : 1), arguments.end()});
  } else if (is_one_of(verb, {"--launch-check", "--launch-profile"})) {
    // For CMake's CHECK all and PROFILE.
    options chosen = read_compiler_command(arguments);
    chosen.observed = verb == "--launch-check" ? observation::check : observation::profile;
    stand_in_for_nvcc(chosen);
  } else {
    throw refusal("there is no command " + verb +
                  "; the commands are run, check, profile and nvcc");
  }
}

}  // namespace
}  // namespace gpukit_command

int main(int argc, char** argv) {
  using namespace gpukit_command;
  try {
    // A link of this name serves a Makefile that has no variable for its compiler.
    if (argc > 0 && fs::path(argv[0]).filename() == "nvcc") {
      carry_out("nvcc", {argv + 1, argv + argc});
      return 0;
    }
    if (argc < 2) {
      say(usage);
      return 1;
    }
    carry_out(argv[1], {argv + 2, argv + argc});
    return 0;
  } catch (const tool_failure&) {
    return 1;
  } catch (const refusal& reason) {
    say(std::string(reason.what()) + "\n");
  } catch (const std::exception& reason) {
    say(std::string("gpukit: ") + reason.what() + "\n");
  }
  return 1;
}
