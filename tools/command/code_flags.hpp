/// \file
/// The flags that make GCC's and Clang's code behave like nvcc's, and report its accesses.
#pragma once

#include "options.hpp"
#include "system.hpp"

#include <string>

namespace gpukit_command {

/// nvcc does not optimise host code unless told to, and programs get away with things there: mixed
/// types of pointer, overflow, and a function that ends without its `return`.
inline words lenient_flags(bool is_clang) {
  return split(
      std::string("-fno-strict-aliasing -fwrapv -ffp-contract=off -Wno-register "
                  "-fsanitize=shift-exponent,float-cast-overflow ") +
          (is_clang ? "-fno-strict-return -Wno-c++11-narrowing" : "-fsanitize=unreachable"),
      " ");
}

/// In `if (lane == 0) x = ...; x = __shfl_sync(mask, x, 0);` most lanes pass an unset `x`. Clang
/// would conclude that every lane takes the branch.
inline words unset_argument_flags() { return {"-Xclang", "-no-enable-noundef-analysis"}; }

/// Preprocessor flags for an observed build. They differ for `check` and `profile`, which keeps
/// their objects apart in the cache.
inline words observing_definitions(observation wanted, bool is_rewritten) {
  const words all{"-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=0", "-include",
                  "gpukit/backend/cpu/api/linkage.hpp",
                  wanted == observation::check ? "-DGPUKIT_OBSERVED=1" : "-DGPUKIT_OBSERVED=2"};
  return is_rewritten
             ? all + words{"-DGPUKIT_REWRITTEN", "-include", "gpukit/backend/cpu/api/observer.hpp"}
             : all;
}

/// Flags that make the code call tools/runtime/access_callbacks.cpp. Keeping lanes in step needs
/// code laid out in source order, and the profiler needs accesses not to be duplicated.
inline words instrumenting_flags(bool is_clang, bool steps_warps, observation wanted) {
  if (!steps_warps && wanted == observation::none) return {};
  std::string flags = "-fsanitize=thread";
  const auto add = [&](const char* for_gcc, const char* for_clang) {
    flags.append(" ").append(is_clang ? for_clang : for_gcc);
  };
  add("--param=tsan-distinguish-volatile=1 -Wno-tsan", "-mllvm -tsan-distinguish-volatile");
  if (steps_warps || wanted == observation::profile) {
    add("-fno-reorder-blocks -fno-reorder-blocks-and-partition -fno-thread-jumps",
        "-mllvm -disable-block-placement -mllvm -jump-threading-threshold=0");
  }
  if (wanted == observation::none) {
    add("--param=tsan-instrument-func-entry-exit=0",
        "-mllvm -tsan-instrument-func-entry-exit=0 -mllvm -tsan-instrument-atomics=0 "
        "-mllvm -tsan-instrument-memintrinsics=0");
    return split(flags, " ");
  }
  flags += " -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset -fno-lto";
  if (!on_mac) flags += " -fstack-clash-protection";  // Apple Clang probes by default.
  // On a Mac, a loop that fills an array would become a call that nothing observes.
  add("-fno-ipa-icf", "-mllvm -tsan-instrument-read-before-write -mllvm -disable-loop-idiom-all");
  if (wanted == observation::check) {
    flags += " -fsanitize=alignment";
  } else {
    add("-fsanitize-coverage=trace-pc", "-fsanitize-coverage=trace-pc,bb,no-prune");
  }
  return split(flags, " ");
}

}  // namespace gpukit_command
