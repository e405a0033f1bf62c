/// \file
/// Reads nvcc's command line.
#pragma once

#include "system.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace gpukit_command {

enum class language : std::uint8_t { cuda, cpp, c, linked };
enum class goal : std::uint8_t { program, objects, archive, device_link, preprocessed, version };

/// What a program is built to do beside running.
enum class observation : std::uint8_t { none, check, profile };

struct input {
  std::string name;  ///< A file, or a flag for the linker that must keep its place among them.
  language kind;
};

struct options {
  std::vector<input> inputs;
  goal wanted = goal::program;
  observation observed = observation::none;
  std::string json_file, html_file;
  std::string output;
  std::string compiler;
  std::string standard;  ///< Such as "17", if one was named.
  std::string forced_language;
  std::string optimisation = "-O0";  ///< For files without kernels, as with nvcc.
  words include_folders, library_folders;
  words preprocessor_flags, dependency_flags, compiler_flags;
  bool debugs_host = false, debugs_kernels = false, is_relocatable = false, is_verbose = false;
  bool runs_program = false;  ///< By nvcc's `-run`.
  words program_arguments;
};

using flag_action = void (*)(options& chosen, const std::string& name, const std::string& value);

struct flag {
  std::string_view names;  ///< Separated by spaces.
  bool has_value;
  flag_action apply;
};

inline void add_library(options& chosen, const std::string& name) {
  const bool is_cudas =
      is_one_of(name, {"cuda", "cudart", "cudart_static", "cudadevrt", "culibos", "curand",
                       "curand_static", "nvToolsExt", "cublas", "cufft", "cusparse", "cusolver",
                       "cublasLt", "cudnn", "nvrtc", "nvidia-ml"});
  if (!is_cudas) chosen.inputs.push_back({"-l" + name, language::linked});
}

inline std::string standard_of(const std::string& value) {
  const std::string year = value.substr(value.rfind('+') + 1);
  if (!is_one_of(year, {"98", "03", "11", "14", "17", "20"}))
    throw refusal("-std takes c++11, c++14, c++17 or c++20, not " + value);
  return is_one_of(year, {"17", "20"}) ? year : "14";  // A launch needs a generic lambda.
}

/// As with nvcc, `-DA=1,B=2` is two macros. One with a string or parentheses is kept whole.
inline void add_macros(options& chosen, const std::string& flag_name, const std::string& list) {
  const bool is_one = list.find_first_of("\"(") != std::string::npos;
  for (const std::string& macro : is_one ? words{list} : split(list, ","))
    chosen.preprocessor_flags.push_back(flag_name + macro);
}

/// A standard before C++14 is raised, as that of nvcc's own `-std` is.
inline void add_compiler_flags(options& chosen, const std::string& list) {
  for (const std::string& each : split(list, ", ")) {
    if (is_one_of(each, {"-std=c++98", "-std=c++03", "-std=c++0x", "-std=c++11", "-std=gnu++11"})) {
      if (chosen.standard.empty()) chosen.standard = "14";
    } else {
      chosen.compiler_flags.push_back(each);
    }
  }
}

// clang-format off
#define ACTION(statements) []([[maybe_unused]] options& o, [[maybe_unused]] const std::string& name, [[maybe_unused]] const std::string& value) { statements; }
inline constexpr flag known_flags[] = {
    {"-o --output-file", true, ACTION(o.output = value)},
    {"-c --compile -dw --device-w", false, ACTION(o.wanted = goal::objects)},
    {"-dc --device-c", false, ACTION(o.wanted = goal::objects; o.is_relocatable = true)},
    {"-dlink --device-link", false, ACTION(o.wanted = goal::device_link)},
    {"-lib --lib", false, ACTION(o.wanted = goal::archive)},
    {"-E --preprocess", false, ACTION(o.wanted = goal::preprocessed)},
    {"-M -MM", false, ACTION(o.wanted = goal::preprocessed; o.dependency_flags.push_back(name))},
    {"-MD -MMD -MP", false, ACTION(o.dependency_flags.push_back(name))},
    {"-MF -MT", true, ACTION(o.dependency_flags = o.dependency_flags + words({name, value}))},
    {"--gpukit-check", false, ACTION(o.observed = observation::check)},
    {"--gpukit-profile", false, ACTION(o.observed = observation::profile)},
    {"--json", true, ACTION(o.json_file = value)},
    {"--html", true, ACTION(o.html_file = value)},
    {"-V --version", false, ACTION(o.wanted = goal::version)},
    {"-v --verbose", false, ACTION(o.is_verbose = true)},
    {"-run --run", false, ACTION(o.runs_program = true)},
    {"-run-args --run-args", true, ACTION(o.program_arguments = o.program_arguments + split(value, ", "))},
    {"-x --x", true, ACTION(o.forced_language = value)},
    {"-std --std", true, ACTION(o.standard = standard_of(value))},
    {"-ccbin --compiler-bindir", true, ACTION(o.compiler = fs::is_directory(value) ? value + "/g++" : value)},
    {"-rdc --relocatable-device-code", true, ACTION(o.is_relocatable = value == "true")},
    {"-O --optimize", true, ACTION(o.optimisation = "-O" + value)},
    {"-g --debug", false, ACTION(o.debugs_host = true)},
    {"-G --device-debug", false, ACTION(o.debugs_kernels = true)},
    {"-w --disable-warnings", false, ACTION(o.compiler_flags.emplace_back("-w"))},
    {"-pg --profile", false, ACTION(o.compiler_flags.emplace_back("-pg"))},
    {"-ftemplate-depth --ftemplate-depth", true, ACTION(o.compiler_flags.push_back("-ftemplate-depth=" + value))},
    {"-shared --shared", false, ACTION(o.inputs.push_back({"-shared", language::linked}))},
    {"-I --include-path", true, ACTION(o.include_folders = o.include_folders + split(value, ","))},
    {"-isystem --system-include", true, ACTION(o.include_folders = o.include_folders + split(value, ","))},
    {"-L --library-path", true, ACTION(o.library_folders = o.library_folders + split(value, ","))},
    {"-D --define-macro", true, ACTION(add_macros(o, "-D", value))},
    {"-U --undefine-macro", true, ACTION(add_macros(o, "-U", value))},
    {"-include --pre-include", true, ACTION(o.preprocessor_flags = o.preprocessor_flags + words({"-include", value}))},
    {"-l --library", true, ACTION(for (const auto& each : split(value, ",")) add_library(o, each))},
    {"-Xcompiler --compiler-options", true, ACTION(add_compiler_flags(o, value))},
    {"-Xlinker --linker-options", true, ACTION(for (const auto& each : split(value, ", ")) o.inputs.push_back({"-Wl," + each, language::linked}))},
    {"-ptx --ptx -cubin --cubin -fatbin --fatbin -optix-ir --optix-ir", false,
     ACTION(throw refusal(name + " asks for GPU code, which only NVIDIA's nvcc can make"))},
    // These tune GPU code, or allow what is allowed here anyway.
    {"-arch --gpu-architecture -code --gpu-code -gencode --generate-code -maxrregcount --maxrregcount "
     "-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xfatbin -Xcudafe -fmad --fmad -ftz --ftz "
     "-prec-div --prec-div -prec-sqrt --prec-sqrt -cudart --cudart -default-stream --default-stream "
     "-t --threads -Werror --Werror -diag-suppress --diag-suppress -m --machine -keep-dir --keep-dir "
     "-dopt --dopt -cudadevrt --cudadevrt -diag-warn --diag-warn -diag-error --diag-error -split-compile "
     "--split-compile -Ofc --Ofast-compile -compress-mode --compress-mode -opt-info --optimization-info", true, ACTION()},
    {"-m64 -lineinfo --generate-line-info -use_fast_math --use_fast_math -extended-lambda --extended-lambda "
     "-expt-extended-lambda --expt-extended-lambda -expt-relaxed-constexpr --expt-relaxed-constexpr "
     "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -Wno-deprecated-declarations -link --link "
     "-res-usage --resource-usage -restrict --restrict -keep --keep -src-in-ptx --source-in-ptx -dlto "
     "-allow-unsupported-compiler --allow-unsupported-compiler -extra-device-vectorization "
     "--extra-device-vectorization -lto --lto -save-temps --save-temps -Wreorder --Wreorder -err-no "
     "--display-error-number -no-compress --no-compress -forward-unknown-to-host-compiler "
     "--forward-unknown-to-host-compiler --Wno-deprecated-declarations", false, ACTION()},
};
#undef ACTION
// clang-format on

inline const flag* flag_named(std::string_view name) {
  for (const flag& each : known_flags) {
    for (const std::string& own : split(each.names, " ")) {
      if (own == name) return &each;
    }
  }
  return nullptr;
}

inline language language_of(const std::string& file, const std::string& forced) {
  if (fs::is_directory(file)) throw refusal(file + " is a folder; name the files in it");
  if (!fs::is_regular_file(file)) {
    const bool may_be_argument = !fs::path(file).extension().string().starts_with(".c");
    throw refusal(
        "there is no file " + file +
        (may_be_argument ? "; with gpukit run, a program's own arguments go after --" : ""));
  }
  if (!is_one_of(forced, {"", "cu", "c++", "c"}))
    throw refusal("-x takes cu, c++ or c, not " + forced);
  const std::string ending = fs::path(file).extension();
  if (is_one_of(ending, {".o", ".obj", ".a", ".so", ".dylib"}) ||
      file.find(".so.") != std::string::npos)
    return language::linked;
  const std::string start = read_file(file).substr(0, 2);
  if (is_one_of(start, {"\xff\xfe", "\xfe\xff"}))
    throw refusal(file + " is in UTF-16, which the compiler cannot read; save it as UTF-8");
  const std::string kind = forced.empty() ? ending : "." + forced;
  if (kind == ".cu") return language::cuda;
  if (kind == ".c") return language::c;
  if (is_one_of(kind, {".cpp", ".cc", ".cxx", ".c++"})) return language::cpp;
  throw refusal(
      file +
      " is not a .cu, .cpp, .c, .o, .a or .so file; name its language with -x cu, -x c++ or -x c");
}

/// A value follows its flag after a space or `=`, or at once if the flag is one letter.
inline options read_options(const words& arguments) {
  options chosen;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (!argument.starts_with('-')) {
      chosen.inputs.push_back({argument, language::cuda});
      continue;
    }
    std::string name = argument.substr(0, argument.find('='));
    std::size_t value_at = name.size() + 1;
    if (flag_named(name) == nullptr &&
        is_one_of(name.substr(0, 2), {"-I", "-L", "-D", "-U", "-l", "-O"})) {
      name.resize(2);
      value_at = 2;
    }
    const flag* const found = flag_named(name);
    const bool has_value = value_at <= argument.size();
    if (found == nullptr || (has_value && !found->has_value))
      throw refusal("the flag " + argument +
                    " is not supported; if it is for the host compiler, put -Xcompiler before it");
    if (found->has_value && !has_value && ++i == arguments.size())
      throw refusal(name + " needs a value");
    found->apply(chosen, name, has_value ? argument.substr(value_at) : arguments[i]);
  }
  for (input& each : chosen.inputs) {
    if (each.kind != language::linked) each.kind = language_of(each.name, chosen.forced_language);
    for (const auto& [name, file] : {std::pair{"-o", chosen.output},
                                     {"--json", chosen.json_file},
                                     {"--html", chosen.html_file}}) {
      std::error_code absent;
      if (fs::equivalent(each.name, file, absent))
        throw refusal(name + (" would overwrite the input " + each.name));
    }
  }
  const fs::path folder = fs::path(chosen.output).parent_path();
  if (!folder.empty() && !fs::is_directory(folder))
    throw refusal("there is no folder " + folder.string() + " for -o to write in");
  return chosen;
}

/// Reads a C++ compiler's command that compiles one file, as CMake gives it to a launcher.
inline options read_compiler_command(const words& command) {
  options chosen;
  chosen.wanted = goal::objects;
  chosen.compiler = command.at(0);
  chosen.standard = "20";
  for (std::size_t i = 1; i < command.size(); ++i) {
    const std::string& word = command[i];
    if (word == "-c") {
      const std::string& file = command.at(++i);
      chosen.inputs.push_back({file, is_one_of(fs::path(file).extension().string(), {".cu", ".c"})
                                         ? language_of(file, "")
                                         : language::cpp});
    } else if (word == "-o") {
      chosen.output = command.at(++i);
    } else if (word == "-x") {
      ++i;
    } else if (word.starts_with("-std=")) {
      chosen.standard = word.substr(word.rfind('+') + 1);
    } else if (word.starts_with("-M")) {
      chosen.dependency_flags.push_back(word);
      if (word != "-MD" && word != "-MMD") chosen.dependency_flags.push_back(command.at(++i));
    } else if (is_one_of(word.substr(0, 2), {"-I", "-D", "-U", "-i"})) {
      chosen.preprocessor_flags.push_back(word);
      if (is_one_of(word, {"-isystem", "-include", "-isysroot"}))
        chosen.preprocessor_flags.push_back(command.at(++i));
    } else {
      chosen.compiler_flags.push_back(word);
    }
  }
  return chosen;
}

}  // namespace gpukit_command
