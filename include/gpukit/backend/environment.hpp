/// \file
/// What a process's environment says about its Slurm job and the GPUs that it may use.
#pragma once

#include <gpukit/core/config.hpp>
#include <gpukit/core/text.hpp>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace gpukit::inline GPUKIT_ABI::detail {

struct job_environment {
  const char* visible_devices = nullptr;  ///< CUDA_VISIBLE_DEVICES; null if it is not set
  const char* job = nullptr;              ///< The Slurm job's number; null outside a job
  bool has_slurm = false;
  bool on_compute_node = false;  ///< False in salloc's shell, which has a job but runs outside it
  bool has_gpus = false;         ///< Whether Slurm gave the job a GPU on this node
};

/// Whether one of `folders`, which are separated by colons, holds a readable file called `name`.
[[gnu::cold]] inline bool is_on_path(std::string_view folders, const char* name) {
  while (!folders.empty()) {
    const std::size_t colon = folders.find(':');
    const std::string_view folder = folders.substr(0, colon);
    if (std::FILE* file = std::fopen(text({folder, "/", name}).c_str(), "r")) {
      std::fclose(file);
      return true;
    }
    if (colon == std::string_view::npos) break;
    folders.remove_prefix(colon + 1);
  }
  return false;
}

// NOLINTBEGIN(concurrency-mt-unsafe): getenv races only with setenv, and CUDA calls it too.
[[gnu::cold]] inline job_environment read_job_environment() {
  const auto has = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0';
  };
  const char* path = std::getenv("PATH");
  return {.visible_devices = std::getenv("CUDA_VISIBLE_DEVICES"),
          .job = has("SLURM_JOB_ID") ? std::getenv("SLURM_JOB_ID") : nullptr,
          .has_slurm = has("SLURM_CONF") || (path != nullptr && is_on_path(path, "sbatch")),
          .on_compute_node = has("SLURMD_NODENAME"),
          // sbatch sets the first, and srun the second.
          .has_gpus = has("SLURM_JOB_GPUS") || has("SLURM_STEP_GPUS")};
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace gpukit::inline GPUKIT_ABI::detail
