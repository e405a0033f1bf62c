/// \file
/// Drives the C++ compiler: it preprocesses a file, rewrites it if it is CUDA, compiles it, and
/// links.
#pragma once

#include "../source/functions.hpp"
#include "../source/rewrite.hpp"
#include "../source/tokens.hpp"
#include "../source/two_passes.hpp"
#include "../source/unsupported.hpp"
#include "code_flags.hpp"
#include "installation.hpp"
#include "options.hpp"
#include "system.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <string_view>

namespace gpukit_command {

/// A tool has failed, and its own messages have been shown.
struct tool_failure : std::exception {};

inline void say(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

class builder {
 public:
  explicit builder(const options& chosen)
      : chosen_(chosen), compiler_(find_compiler(chosen)), includes_(include_flags(chosen)) {}

  /// Everything but the contents of files that compile() depends on.
  [[nodiscard]] words recipe_of(const input& source) const {
    return words{fs::current_path(), chosen_.is_relocatable ? "-rdc" : ""} +
           preprocess_command(source, chosen_.standard) + code_flags(source);
  }

  /// Writes what the preprocessor makes of `source`, to standard output if `to` is empty.
  void preprocess(const input& source, const std::string& to) const {
    run_tool(preprocess_command(source, chosen_.standard) + chosen_.dependency_flags +
             (to.empty() ? words{} : words{"-o", to}));
  }

  /// Compiles `source` into `object`, and returns the files that the result depends on.
  [[nodiscard]] words compile(const input& source, const std::string& object) const {
    const scratch_folder scratch;
    std::string standard = chosen_.standard;
    std::string text = first_pass(source, object, standard, scratch);
    words read = files_in(token_list(text), source);
    const std::string joined = source.kind == language::cuda
                                   ? with_device_pass(source, standard, text, read, scratch)
                                   : text;
    const token_list code(joined);
    refuse_unsupported_headers(code);
    const function_map functions(code);
    words flags = standard_flags(source, standard) + code_flags(source);
    const bool is_clang = joined.find("struct gpukit_compiled_by_clang") != std::string::npos;
    bool steps_warps = false;
    if (is_rewritten(source)) {
      rewriter rewritten(code, functions, chosen_.is_relocatable || source.kind != language::cuda);
      if (is_observed()) rewritten.add_observation();
      text = rewritten.result();
      steps_warps = source.kind == language::cuda && rewritten.says_volatile();
    }
    if (source.kind == language::cuda) flags = lenient_flags(is_clang) + flags;
    if (joined.find("struct gpukit_compiled_by_clang_15_or_later") != std::string::npos)
      flags = unset_argument_flags() + flags;
    flags = flags + instrumenting_flags(is_clang, steps_warps, chosen_.observed);
    const std::string plain = scratch / (source.kind == language::c ? "plain.i" : "plain.ii");
    write_file(plain, text);
    const words as_c = source.kind == language::c ? words{"-x", "cpp-output"} : words{};
    if (!attempt(words{compiler_} + flags + as_c + words{"-c", plain, "-o", object},
                 scratch / "log")) {
      const std::string messages = read_file(scratch / "log");
      if (source.kind != language::cuda) refuse_kernels_outside_cuda(code, messages);
      explain_failure(code, functions, messages);
      say(messages + note_on_missing_name(code, messages));
      throw tool_failure();
    }
    say(read_file(scratch / "log"));
    return read + words{compiler_};
  }

  /// `inputs` are objects, libraries and flags, in order.
  [[nodiscard]] words link_command(const words& inputs) const {
    words command = words{compiler_} + chosen_.compiler_flags + inputs;
    for (const std::string& folder : chosen_.library_folders) command.push_back("-L" + folder);
    // The C++ library is asked for, since -ccbin may be a C compiler's driver.
    return command + runtime_libraries(chosen_.observed) +
           words{"-pthread", on_mac ? "--driver-mode=g++" : "-lstdc++", "-lm"};
  }

  /// Links a program that does not need its objects afterwards. A Mac's linker leaves the line
  /// numbers in them, so there they are copied out.
  void link_standalone(const words& objects, const std::string& program) const {
    run_tool(link_command(objects) + words{"-o", program});
    if (on_mac && is_observed()) run_tool({"dsymutil", program});
  }

  void run_tool(const words& command) const {
    const scratch_folder scratch;
    if (!attempt(command, scratch / "log")) fail(scratch / "log");
    say(read_file(scratch / "log"));
  }

 private:
  [[nodiscard]] bool is_observed() const { return chosen_.observed != observation::none; }

  /// A `.cpp` file that uses gpukit can launch kernels too.
  [[nodiscard]] bool is_rewritten(const input& source) const {
    return source.kind == language::cuda || (source.kind == language::cpp && is_observed());
  }

  [[noreturn]] static void fail(const std::string& log) {
    say(read_file(log));
    throw tool_failure();
  }

  [[nodiscard]] bool attempt(const words& command, const std::string& log) const {
    if (chosen_.is_verbose) {
      std::string line = "#$";
      for (const std::string& word : command) line += " " + word;
      say(line + "\n");
    }
    return succeeds(command, log);
  }

  static words standard_flags(const input& source, const std::string& standard) {
    if (source.kind == language::c) return {};
    return {"-std=gnu++" + (standard.empty() ? "17" : standard)};
  }

  /// Kernels are optimised unless they are to be debugged, as with nvcc.
  [[nodiscard]] words code_flags(const input& source) const {
    const bool debugs = chosen_.debugs_host || chosen_.debugs_kernels;
    words flags =
        words{debugs ? "-g" : "-g1", chosen_.optimisation, "-pthread"} + chosen_.compiler_flags;
    // With nvcc, the host compiler's -ffast-math would not reach the kernels.
    if (source.kind == language::cuda)
      flags = flags + words{chosen_.debugs_kernels ? "-Og" : "-O2", "-fno-fast-math"};
    if (is_observed()) flags = flags + words{"-O1", "-gdwarf-4", debugs ? "-g" : "-g1"};
    return flags;
  }

  [[nodiscard]] words preprocess_command(const input& source, const std::string& standard) const {
    words command = words{compiler_, "-E", "-x", source.kind == language::c ? "c" : "c++",
                          "-DGPUKIT_LINKED_RUNTIME"} +
                    standard_flags(source, standard) + code_flags(source) + includes_;
    if (source.kind == language::cuda) {
      command =
          command +
          split(
              "-DGPUKIT_COMMAND -D__CUDACC__ -D__NVCC__ -D__CUDACC_VER_MAJOR__=13 "
              "-D__CUDACC_VER_MINOR__=0 -D__CUDACC_VER_BUILD__=0 -D__CUDACC_EXTENDED_LAMBDA__ "
              "-DEIGEN_NO_CUDA -include gpukit/toolkit/cuda_runtime.h",
              " ");
    }
    if (is_observed())
      command = command + observing_definitions(chosen_.observed, is_rewritten(source));
    return command + chosen_.preprocessor_flags + words{source.name};
  }

  /// Preprocesses for the host. An empty `standard` becomes C++20 if the program uses gpukit.
  std::string first_pass(const input& source, const std::string& object, std::string& standard,
                         const scratch_folder& scratch) const {
    words dependencies = chosen_.dependency_flags;
    const auto lacks = [&](const char* flag) {
      return !dependencies.empty() && std::ranges::count(dependencies, flag) == 0;
    };
    if (lacks("-MF"))
      dependencies = dependencies + words{"-MF", fs::path(object).replace_extension(".d")};
    if (lacks("-MT")) dependencies = dependencies + words{"-MQ", object};
    const auto works = [&] {
      return attempt(
          preprocess_command(source, standard) + dependencies + words{"-o", scratch / "host"},
          scratch / "log");
    };
    bool has_worked = works();
    if (standard.empty() &&
        read_file(scratch / "log").find("gpukit needs C++20") != std::string::npos) {
      standard = "20";
      has_worked = works();
    }
    const std::string messages = read_file(scratch / "log");
    if (!has_worked) {
      explain_missing_header(messages);
      fail(scratch / "log");
    }
    say(messages);
    return read_file(scratch / "host");
  }

  static words files_in(const token_list& code, const input& source) {
    words names{source.name};
    for (const source_file& file : code.files) {
      if (fs::is_regular_file(file.name)) names.push_back(file.name);
    }
    return names;
  }

  /// If the user's files ask whether they are being compiled for the device, they are preprocessed
  /// for it too. The files that this reads are added to `read`.
  std::string with_device_pass(const input& source, const std::string& standard,
                               const std::string& for_host, words& read,
                               const scratch_folder& scratch) const {
    const token_list host(for_host);
    const auto asks = [](const source_file& file) {
      return file.is_users && fs::is_regular_file(file.name) &&
             read_file(file.name).find("__CUDA_ARCH__") != std::string::npos;
    };
    if (std::ranges::none_of(host.files, asks)) return for_host;
    if (!attempt(preprocess_command(source, standard) +
                     words{"-D__CUDA_ARCH__=900", "-o", scratch / "device"},
                 scratch / "log")) {
      explain_missing_header(read_file(scratch / "log"));
      fail(scratch / "log");
    }
    const std::string for_device = read_file(scratch / "device");
    const token_list device(for_device);
    refuse_unsupported_headers(device);
    read = read + files_in(device, source);
    const pass_joiner joined(host, device);
    say(joined.warnings);
    return joined.result();
  }

  const options& chosen_;
  std::string compiler_;
  words includes_;
};

}  // namespace gpukit_command
