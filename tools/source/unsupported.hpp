/// \file
/// The parts of CUDA that the CPU back end lacks, and how to tell that a program has failed for
/// one.
#pragma once

#include "functions.hpp"
#include "launches.hpp"
#include "tokens.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit_command {

struct missing_feature {
  std::string_view subject;                      ///< Ends in "is" or "are".
  std::vector<std::string_view> headers, words;  ///< Prefixes of the names.
};

inline const std::vector<missing_feature>& missing_features() {
  static const std::vector<missing_feature> all{
      {"textures and surfaces are",
       {"texture_", "surface_", "cuda_texture_", "channel_descriptor"},
       {"texture", "tex1D", "tex2D", "tex3D", "texCube", "surf1D", "surf2D", "surf3D",
        "cudaTexture", "cudaSurface", "cudaArray", "cudaMallocArray", "cudaMalloc3DArray",
        "cudaChannelFormat", "cudaCreateChannelDesc", "cudaBindTexture", "cudaResourceDesc"}},
      {"tensor cores (wmma) are", {"mma.h"}, {"nvcuda", "wmma"}},
      {"pipelines are", {"cuda/pipeline", "cuda_pipeline"}, {}},
      {"latches, and barriers other than cuda::barrier, are",
       {"cuda/latch", "cuda/std/latch", "cuda/std/barrier", "cuda_awbarrier"},
       {}},
      {"thread block clusters are",
       {},
       {"__cluster_dims__", "this_cluster", "cluster_group", "cudaLaunchConfig_t"}},
      {"the driver API is",
       {},
       {"cuInit", "cuDevice", "cuCtx", "cuModule", "cuMem", "CUresult", "CUdevice", "CUcontext",
        "CUmodule", "CUfunction", "CUmem"}},
      {"graphics interoperation is",
       {"cuda_gl_", "cuda_egl_", "cudaGL", "cudaEGL"},
       {"cudaGraphics", "cudaGL"}},
      {"sharing memory between processes is", {}, {"cudaIpc"}},
      {"cuRAND's scrambled and Mersenne Twister states are",
       {"curand_mtgp32"},
       {"CURAND_RNG_QUASI_SCRAMBLED", "curandStateScrambled", "curandStateMtgp"}},
      {"8-bit floating-point types are", {"cuda_fp8"}, {}},
      {"the intrinsics for packed bytes and halves of words are",
       {},
       {"__vabs", "__vadd", "__vavg", "__vcmp", "__vhadd", "__viadd", "__vibm", "__vim", "__vmax",
        "__vmin", "__vneg", "__vsad", "__vset", "__vsub"}},
      {"CUB is", {"cub/"}, {}},
      {"cuBLAS is", {"cublas"}, {}},
      {"cuFFT is", {"cufft"}, {}},
      {"cuSPARSE is", {"cusparse"}, {}},
      {"cuSOLVER is", {"cusolver"}, {}},
      {"cuDNN is", {"cudnn"}, {}},
      {"NCCL is", {"nccl.h"}, {}},
      {"NPP is", {"npp"}, {}},
      {"NVRTC is", {"nvrtc"}, {}},
      {"NVML is", {"nvml.h"}, {}},
  };
  return all;
}

inline bool starts_with_any(std::string_view text, const std::vector<std::string_view>& starts) {
  return std::ranges::any_of(starts,
                             [text](std::string_view start) { return text.starts_with(start); });
}

[[noreturn]] inline void refuse_feature(std::string_view subject, std::string_view sign,
                                        const std::string& place) {
  throw refusal(std::string(subject) + " not supported on the CPU (" + std::string(sign) + ")",
                place);
}

/// `header` is a name as `#include` has it, at `place`.
inline void refuse_if_unsupported(std::string_view header, const std::string& place) {
  for (const missing_feature& feature : missing_features()) {
    if (starts_with_any(header, feature.headers)) refuse_feature(feature.subject, header, place);
  }
}

/// Throws if an unsupported header was found, as beside Thrust's. It would fail obscurely later.
inline void refuse_unsupported_headers(const token_list& code) {
  for (const source_file& file : code.files) {
    if (file.is_users || file.included_at.empty()) continue;
    std::size_t slash = file.name.size();
    for (int parts = 0; parts < 3 && slash != std::string::npos && slash != 0; ++parts) {
      slash = file.name.rfind('/', slash - 1);
      refuse_if_unsupported(std::string_view(file.name).substr(slash + 1), file.included_at);
    }
  }
}

/// Throws if the preprocessor's `messages` say that it lacks a header of CUDA's.
inline void explain_missing_header(std::string_view messages) {
  constexpr std::string_view mark = ": fatal error: ";
  const std::size_t at = messages.find(mark);
  if (at == std::string_view::npos) return;
  const std::string_view located = messages.substr(0, at).substr(messages.rfind('\n', at) + 1);
  const std::string place(located.substr(0, located.rfind(':')));
  std::string_view header = messages.substr(at + mark.size());
  if (header.starts_with('\'')) header.remove_prefix(1);
  header = header.substr(0, header.find_first_of(":'"));
  refuse_if_unsupported(header, place);
  if (header.starts_with("thrust/") || header.starts_with("cuda/")) {
    throw refusal(
        std::string(header) +
            " was not found: install Thrust (libthrust-dev, or CCCL), or name its folder with -I",
        place);
  }
}

/// Throws if the compiler's `messages` are about an unsupported feature. A name counts only if they
/// mention it, since a program may have its own `texture`.
inline void explain_failure(const token_list& code, const function_map& functions,
                            std::string_view messages) {
  const auto mentions = [messages](std::string_view text) {
    return messages.find(text) != std::string_view::npos;
  };
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (!code.is_word(i) || !code.is_users(i)) continue;
    const bool is_on_device =
        functions.side_of(i) == space::device || functions.side_of(i) == space::both;
    if (is_on_device && is_one_of(code[i], {"asm", "__asm", "__asm__"}) &&
        (mentions("asm") || mentions("Assembler")))
      refuse_feature("inline PTX is", code[i], code.place_of(i));
    if (code[i].starts_with("texture") && (code[i] != "texture" || code[i + 1] != "<")) continue;
    for (const missing_feature& feature : missing_features()) {
      if (starts_with_any(code[i], feature.words) && mentions("'" + std::string(code[i]) + "'"))
        refuse_feature(feature.subject, code[i], code.place_of(i));
    }
  }
}

/// Throws if a file that is not CUDA has failed to compile because it has a kernel or a launch.
inline void refuse_kernels_outside_cuda(const token_list& code, std::string_view messages) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    const bool is_cuda = opens_launch(code, i) || code[i] == "__global__";
    if (is_cuda && code.is_users(i) &&
        messages.find(code.place_of(i) + ":") != std::string_view::npos)
      throw refusal("kernels and launches belong in a .cu file: rename this one, or add -x cu",
                    code.place_of(i));
  }
}

/// A line to follow the compiler's `messages`, if they miss a name that looks like one of CUDA's.
/// Those alone would make it seem the user's mistake.
inline std::string note_on_missing_name(const token_list& code, std::string_view messages) {
  const auto mentions = [messages](const std::string& text) {
    return messages.find(text) != std::string_view::npos;
  };
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (!code.is_users(i) || !starts_with_any(code[i], {"cuda", "curand", "nvtx", "__"})) continue;
    const std::string name = "'" + std::string(code[i]) + "'";
    if (mentions(name + " was not declared") || mentions(name + " does not name a type") ||
        mentions("undeclared identifier " + name) || mentions("unknown type name " + name)) {
      return code.place_of(i) + ": gpukit: note: if nvcc knows " + name +
             " with these headers, it is a part of CUDA that is not supported on the CPU\n";
    }
  }
  return {};
}

}  // namespace gpukit_command
