/// \file
/// What the emulator is asked to run, and how that can fail.
#pragma once

#include <gpukit/backend/cpu/api/runtime_types.hpp>
#include <gpukit/backend/cpu/api/services.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/text.hpp>

#include <cstdint>
#include <string>

namespace gpukit::inline GPUKIT_ABI::detail::backend {

using gpukit_cpu::code_site;
using gpukit_cpu::for_each_lane;
using gpukit_cpu::lane_request;
using gpukit_cpu::thread_body;

enum class launch_kind : std::uint8_t {
  checked,      ///< By gpukit::launch: it exposes mistakes that a GPU may hide.
  plain,        ///< By `<<<>>>` or a runtime call: it tolerates what a GPU tolerates.
  cooperative,  ///< A plain one that may have barriers across the grid.
};

struct grid_launch {
  thread_body body;
  code_site site;
  launch_kind kind = launch_kind::checked;
};

/// Why a kernel failed. An empty `reason` means success.
struct kernel_failure {
  std::string reason;
  cudaError_t status = cudaErrorLaunchFailure;
};

inline std::string coordinates_text(uint3 at) {
  return text({"(", at.x, ", ", at.y, ", ", at.z, ")"});
}

}  // namespace gpukit::inline GPUKIT_ABI::detail::backend
