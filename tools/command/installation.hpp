/// \file
/// Finds the compiler, gpukit's own files, and Thrust.
#pragma once

#include "cache.hpp"
#include "options.hpp"
#include "system.hpp"

#include <algorithm>
#include <string>

namespace gpukit_command {

/// The folder of gpukit's libraries. It is relative to the command, so an installation can move.
inline fs::path own_folder() {
  fs::path folder = own_program().parent_path().parent_path() / "lib/gpukit";
  if (!fs::exists(folder / "include/gpukit/toolkit/cuda_runtime.h"))
    throw refusal("its headers and library are not in " + folder.string() +
                  "; install it with cmake --install, not by copying the one file");
  return folder;
}

inline words runtime_libraries(observation wanted) {
  if (wanted == observation::none) return {own_folder() / "libgpukit_runtime.a"};
  return {
      "@" + (own_folder() / "observer.flags").string(),
      own_folder() / (wanted == observation::check ? "libgpukit_check.a" : "libgpukit_profile.a"),
      own_folder() / "libgpukit_observer.a"};
}

inline std::string find_compiler(const options& chosen) {
  const words names =
      chosen.compiler.empty() ? words{"c++", "g++", "clang++"} : words{chosen.compiler};
  for (const std::string& name : names) {
    if (const fs::path found = find_program(name); !found.empty()) return found;
  }
  if (!chosen.compiler.empty()) throw refusal("the compiler " + chosen.compiler + " was not found");
  throw refusal("there is no C++ compiler on the PATH; " +
                std::string(on_mac ? "run xcode-select --install" : "install g++") +
                ", or name one with -ccbin");
}

/// Writes, for each header of Thrust and libcu++ that programs include, one that sets Thrust up and
/// hides the macros by which it would take the compiler for nvcc. The real ones go in `include`,
/// without the toolkit's other headers that lie beside them.
inline void write_thrust_wrappers(const fs::path& real, const fs::path& made) {
  fs::create_directories(made / "include");
  for (const char* folder : {"thrust", "cub", "cuda", "nv"})
    fs::create_directory_symlink(real / folder, made / "include" / folder);
  const auto wrap = [&](const fs::path& header, bool is_kept) {
    std::string text;
    for (const std::string macro : {"__CUDACC__", "__NVCC__", "__CUDA_ARCH__"})
      text.append("#pragma push_macro(\"").append(macro).append("\")\n#undef ").append(macro) +=
          '\n';
    if (header.string().starts_with("thrust")) text += "#include <gpukit/toolkit/thrust.hpp>\n";
    if (is_kept) text += "#include_next <" + header.string() + ">\n";
    for (const std::string macro : {"__CUDACC__", "__NVCC__", "__CUDA_ARCH__"})
      text += "#pragma pop_macro(\"" + macro + "\")\n";
    fs::create_directories((made / "wrappers/include" / header).parent_path());
    write_file(made / "wrappers/include" / header, text);
  };
  for (const char* folder : {"thrust", "thrust/detail", "thrust/iterator", "thrust/mr",
                             "thrust/random", "cuda", "cuda/std"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(real / folder, absent)) {
      if (entry.is_regular_file()) wrap(folder / entry.path().filename(), true);
    }
  }
  wrap("thrust/system/cuda/execution_policy.h", false);
  write_file(made / "wrappers/include/cuda/barrier", "#include <gpukit/toolkit/cuda/barrier>\n");
}

/// The include flags for Thrust, the user's folders (except a real CUDA toolkit's) and gpukit.
inline words include_flags(const options& chosen) {
  words candidates = chosen.include_folders;
  for (const std::string& root :
       {environment("CUDA_HOME"), environment("CUDA_PATH"), environment("CONDA_PREFIX"),
        std::string("/usr/local/cuda"), std::string("/usr/local"), std::string("/usr")}) {
    if (!root.empty()) candidates.push_back(root + "/include");
  }
  words found;
  for (const std::string& candidate : candidates) {
    const fs::path real =
        fs::absolute(fs::exists(candidate + "/cccl") ? candidate + "/cccl" : candidate);
    if (!fs::exists(real / "thrust/version.h")) continue;
    const fs::path made = cached({real}, "thrust", [&](const fs::path& folder) {
      write_thrust_wrappers(real, folder);
      return words{real / "thrust"};
    });
    found = {"-isystem", made / "wrappers/include", "-isystem", made / "include",
             // libcu++ would take gpukit's cuda_fp16.h for NVIDIA's, and use its internals.
             "-DCCCL_DISABLE_FP16_SUPPORT"};
    break;
  }
  for (const std::string& folder : chosen.include_folders) {
    if (fs::exists(folder + "/cuda_runtime_api.h")) continue;
    found = found + words{fs::exists(folder + "/thrust/version.h") ? "-idirafter" : "-I", folder};
  }
  const fs::path own = own_folder() / "include";
  return found + words{"-isystem", own / "gpukit/toolkit", "-isystem", own};
}

}  // namespace gpukit_command
