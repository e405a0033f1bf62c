/// \file
/// Works out from plain facts why a program cannot use a GPU, and says what to do about it.
#pragma once

#include <gpukit/backend/environment.hpp>
#include <gpukit/backend/status_codes.hpp>
#include <gpukit/core/config.hpp>
#include <gpukit/core/text.hpp>

#include <string>
#include <string_view>

namespace gpukit::inline GPUKIT_ABI::detail {

/// A CUDA call's failure. Versions are in CUDA's form, in which 12060 is 12.6.
struct cuda_failure {
  int status = 0;
  int driver = 0;   ///< The newest CUDA that the driver supports; 0 if there is no driver
  int toolkit = 0;  ///< The CUDA that the program was built with
};

[[gnu::noinline]] inline std::string version_text(int version) {
  return text({version / 1000, ".", version % 1000 / 10});
}

[[gnu::cold]] inline std::string version_gap_text(const cuda_failure& failure) {
  return text({"this program was built with CUDA ", version_text(failure.toolkit),
               ", but the driver supports only CUDA ", version_text(failure.driver)});
}

/// The advice for a driver that is there but cannot be used, or nothing.
[[gnu::cold]] inline std::string driver_advice(const cuda_failure& failure) {
  switch (failure.status) {
    case cuda_status::stub_library:
      return "the toolkit's stub libcuda was loaded in place of the driver. Take its \"stubs\" "
             "folder out of LD_LIBRARY_PATH and the program's run path";
    case cuda_status::devices_unavailable:
      return "the GPU is busy: it admits one process at a time, or none. See who has it with "
             "nvidia-smi, and give each process its own GPU";
    case cuda_status::system_not_ready:
      return "a service that the driver needs is not ready. On a machine with NVSwitch, start "
             "nvidia-fabricmanager, of the driver's version; on a cluster, report this node";
    case cuda_status::mps_connection_failed:
      return "the Multi-Process Service (MPS) cannot be reached. Check CUDA_MPS_PIPE_DIRECTORY, "
             "and restart or stop nvidia-cuda-mps-control";
    case cuda_status::driver_mismatch:
      return "libcuda and the kernel's NVIDIA module differ in version. Take any other libcuda "
             "out of LD_LIBRARY_PATH, or reboot if the driver was just updated";
    case cuda_status::compatibility_unsupported:
      return "this GPU cannot use the cuda-compat package. Take its \"compat\" folder out of the "
             "library path, and update the driver if it is then too old";
    default:
      break;
  }
  if (failure.status != cuda_status::insufficient_driver || failure.driver == 0 ||
      failure.driver >= failure.toolkit) {
    return {};
  }
  // A driver runs every toolkit of its major version, and gpukit needs 12.6.
  if (failure.driver < 12000) {
    return text(
        {version_gap_text(failure), ". Update the driver: gpukit needs one for CUDA 12 or newer"});
  }
  const int usable = failure.driver < 12060 ? 12060 : failure.driver;
  return text({version_gap_text(failure), ". Rebuild with CUDA ", version_text(usable),
               " (on a cluster, see \"module avail cuda\"), or update the driver"});
}

/// The advice for a CUDA_VISIBLE_DEVICES that leaves a working driver no GPU, or nothing.
[[gnu::cold]] inline std::string visibility_advice(const cuda_failure& failure,
                                                   const job_environment& environment) {
  // CUDA gives the second status for a list that names a GPU twice.
  const bool sees_none =
      failure.status == cuda_status::none_found || failure.status == cuda_status::invalid_device;
  if (!sees_none || !environment.visible_devices) return {};
  const std::string_view list = environment.visible_devices;
  const char* cure = environment.job ? "Leave it as Slurm sets it"
                                     : "Unset it, or give it numbers from \"nvidia-smi -L\"";
  if (list.empty()) return text({"CUDA_VISIBLE_DEVICES is empty, which hides every GPU. ", cure});
  const bool is_deliberate = list.starts_with('-') || list == "NoDevFiles";
  return text({"CUDA_VISIBLE_DEVICES is \"", list, "\", which ",
               is_deliberate ? "hides every GPU. " : "is not a list of this machine's GPUs. ",
               cure});
}

/// The advice for a process that Slurm has not put beside a GPU, or nothing.
[[gnu::cold]] inline std::string placement_advice(const job_environment& environment) {
  if (!environment.job) {
    if (!environment.has_slurm) return {};
    return "this looks like a cluster's login node: Slurm is here, but this is not a job. Submit "
           "the program with \"srun --gres=gpu:1 PROGRAM\", or with sbatch";
  }
  if (!environment.on_compute_node) {
    return text({"this shell holds Slurm job ", environment.job,
                 ", but is still on the login node. Start the program with \"srun PROGRAM\", "
                 "after \"salloc --gres=gpu:1\""});
  }
  if (environment.has_gpus) return {};
  return text({"Slurm job ", environment.job,
               " asked for no GPU. Submit it again with --gres=gpu:1, to a partition with GPUs"});
}

/// The advice when nothing more particular is wrong.
[[gnu::cold]] inline const char* machine_advice(const cuda_failure& failure, bool in_job) {
  if (failure.driver == 0) {
    return in_job ? "the job has a GPU, but no NVIDIA driver was found. In a container, pass the "
                    "driver in (apptainer --nv); otherwise report this node"
                  : "this machine has no NVIDIA driver. Install one if it has a GPU; otherwise "
                    "build for the CPU back end (-DGPUKIT_BACKEND=cpu, or g++ in place of nvcc)";
  }
  if (failure.status != cuda_status::none_found) {
    return "the driver could not start. See what nvidia-smi says";
  }
  return in_job ? "the job has a GPU, but this process sees none. Give its srun --gres=gpu:1, "
                  "and see what nvidia-smi says there"
                : "the driver finds no GPU. See what nvidia-smi says; without a GPU, build for "
                  "the CPU back end (-DGPUKIT_BACKEND=cpu, or g++ in place of nvcc)";
}

/// Why there is no usable GPU, and the cure.
[[gnu::cold]] inline std::string no_device_advice(const cuda_failure& failure,
                                                  const job_environment& environment) {
  std::string fault = driver_advice(failure);
  // Slurm itself hides the GPUs from a job that asked for none.
  if (fault.empty() && (!environment.job || environment.has_gpus)) {
    fault = visibility_advice(failure, environment);
  }
  // Advice on where the program runs comes first, since a login node or a CPU node is not meant to
  // have a driver. A fault is still added: a workstation may have Slurm too, and a job inherits a
  // library path that names the stub libcuda.
  std::string place = placement_advice(environment);
  if (place.empty()) {
    return fault.empty() ? machine_advice(failure, environment.job != nullptr) : fault;
  }
  return fault.empty() ? place : text({place, ". Also, ", fault});
}

/// The first CUDA that builds for `architecture`, or 0 if every one that gpukit supports does.
/// For a card that came after CUDA 13.0, it is a lower bound.
constexpr int first_toolkit_for(int architecture) {
  if (architecture == 100 || architecture == 101 || architecture == 120) return 12080;
  if (architecture == 103 || architecture == 121) return 12090;
  return architecture == 88 || architecture > 90 ? 13000 : 0;
}

/// Why the GPU called `name` can run none of the program's kernels, and how to build them.
/// `architecture` is 86 for compute capability 8.6.
[[gnu::cold]] inline std::string architecture_advice(const cuda_failure& failure, const char* name,
                                                     int architecture) {
  if (architecture < 70) {
    return text({name, " is sm_", architecture,
                 ", and gpukit needs sm_70 or newer. Use another GPU, or build for the CPU back "
                 "end (-DGPUKIT_BACKEND=cpu, or g++ in place of nvcc)"});
  }
  // matmul's fastest kernels exist only under Hopper's "a" suffix.
  const std::string target = text({architecture, architecture == 90 ? "a" : ""});
  std::string how =
      text({"with -arch=sm_", target, ", or in CMake with -DCMAKE_CUDA_ARCHITECTURES=", target});
  if (failure.toolkit >= 13000 && architecture < 75) {
    how = text({"under CUDA 12, the last to support it, ", how});
  } else if (const int needed = first_toolkit_for(architecture); failure.toolkit < needed) {
    how = text({"under CUDA ", version_text(needed), " or newer, ", how});
  }
  if (failure.status == cuda_status::unsupported_ptx) {
    return text({"the driver cannot compile this program's PTX for ", name, ": ",
                 version_gap_text(failure), ". Update the driver, or build machine code ", how});
  }
  return text({"this program has no kernel that ", name, " can run. Rebuild ", how});
}

}  // namespace gpukit::inline GPUKIT_ABI::detail
