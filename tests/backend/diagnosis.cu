// The cause and the cure that each set of facts gets when a GPU cannot be used.
#include <gpukit/backend/diagnosis.hpp>

#include "support/checks.hpp"

#include <string>

namespace {

using gk::detail::architecture_advice;
using gk::detail::cuda_failure;
using gk::detail::job_environment;
using gk::detail::no_device_advice;

constexpr cuda_failure no_driver{.status = 35, .driver = 0, .toolkit = 13000};
constexpr cuda_failure old_driver{.status = 35, .driver = 12080, .toolkit = 13000};
constexpr cuda_failure no_card{.status = 100, .driver = 13000, .toolkit = 13000};
constexpr cuda_failure stub{.status = 34, .driver = 0, .toolkit = 13000};

constexpr job_environment login_node{.has_slurm = true};
constexpr job_environment salloc_shell{.job = "42", .has_slurm = true};
constexpr job_environment cpu_job{.job = "42", .has_slurm = true, .on_compute_node = true};
constexpr job_environment gpu_job{
    .visible_devices = "0", .job = "42", .on_compute_node = true, .has_gpus = true};

job_environment seeing(job_environment environment, const char* devices) {
  environment.visible_devices = devices;
  return environment;
}

// The advice must hold these fragments, and name no second cause.
void check_only(const std::string& advice, std::initializer_list<std::string> fragments) {
  test::check_mentions(advice, fragments);
  CAPTURE(advice);
  CHECK(advice.find("Also") == std::string::npos);
}

}  // namespace

TEST_CASE("a machine with no driver or no card is sent to the CPU back end") {
  check_only(no_device_advice(no_driver, {}), {"no NVIDIA driver", "-DGPUKIT_BACKEND=cpu"});
  check_only(no_device_advice(no_driver, seeing({}, "")), {"no NVIDIA driver"});
  check_only(no_device_advice(no_card, {}), {"finds no GPU", "-DGPUKIT_BACKEND=cpu"});
}

TEST_CASE("the place in a cluster comes before a missing driver or card") {
  for (const cuda_failure& failure : {no_driver, no_card}) {
    check_only(no_device_advice(failure, login_node), {"login node", "srun --gres=gpu:1"});
    check_only(no_device_advice(failure, salloc_shell), {"job 42", "still on", "srun PROGRAM"});
    for (const char* devices : {static_cast<const char*>(nullptr), "", "NoDevFiles"}) {
      check_only(no_device_advice(failure, seeing(cpu_job, devices)),
                 {"job 42 asked for no GPU", "--gres=gpu:1"});
    }
  }
}

TEST_CASE("a fault of the machine is added to the place") {
  test::check_mentions(no_device_advice(stub, login_node), {"login node", "Also, the toolkit's"});
  test::check_mentions(no_device_advice(old_driver, cpu_job), {"asked for no GPU", "CUDA 12.8"});
  test::check_mentions(no_device_advice(no_card, seeing(login_node, "")),
                       {"login node", "Also, CUDA_VISIBLE_DEVICES is empty"});
}

TEST_CASE("a job that has a GPU is told why it cannot reach it") {
  check_only(no_device_advice(no_driver, gpu_job), {"no NVIDIA driver", "--nv"});
  check_only(no_device_advice(no_card, seeing(gpu_job, nullptr)), {"this process sees none"});
  check_only(no_device_advice(no_card, seeing(gpu_job, "")), {"is empty", "as Slurm sets it"});
}

TEST_CASE("CUDA_VISIBLE_DEVICES is quoted when it leaves no GPU") {
  check_only(no_device_advice(no_card, seeing({}, "")), {"is empty", "Unset it"});
  for (const char* devices : {"-1", "NoDevFiles"}) {
    check_only(no_device_advice(no_card, seeing({}, devices)), {devices, "hides every GPU"});
  }
  check_only(no_device_advice(no_card, seeing({}, "7")), {"\"7\"", "not a list", "nvidia-smi -L"});
  check_only(no_device_advice({101, 13000, 13000}, seeing({}, "0,0")), {"\"0,0\"", "not a list"});
}

TEST_CASE("an old driver gets both versions, and a toolkit that gpukit supports") {
  check_only(no_device_advice(old_driver, gpu_job),
             {"built with CUDA 13.0", "only CUDA 12.8", "Rebuild with CUDA 12.8", "update the"});
  check_only(no_device_advice({35, 12020, 13000}, {}), {"only CUDA 12.2", "with CUDA 12.6"});
  check_only(no_device_advice({35, 11040, 12060}, {}), {"only CUDA 11.4. Update the driver"});
}

TEST_CASE("each other failure of the driver has its own cure") {
  check_only(no_device_advice(stub, gpu_job), {"stub libcuda", "LD_LIBRARY_PATH"});
  check_only(no_device_advice({46, 13000, 13000}, gpu_job), {"busy", "its own GPU"});
  check_only(no_device_advice({802, 13000, 13000}, gpu_job), {"not ready", "fabricmanager"});
  check_only(no_device_advice({805, 13000, 13000}, gpu_job), {"MPS", "CUDA_MPS_PIPE_DIRECTORY"});
  check_only(no_device_advice({803, 13000, 13000}, gpu_job), {"differ in version", "reboot"});
  check_only(no_device_advice({804, 13000, 13000}, gpu_job), {"cuda-compat"});
  check_only(no_device_advice({999, 13000, 13000}, gpu_job), {"could not start"});
  check_only(no_device_advice({35, 13000, 13000}, {}), {"could not start"});
}

TEST_CASE("a program for another architecture is told this GPU and its flag") {
  constexpr cuda_failure no_image{.status = 209, .driver = 13000, .toolkit = 13000};
  test::check_mentions(architecture_advice(no_image, "H100", 90),
                       {"H100", "Rebuild with -arch=sm_90a,", "ARCHITECTURES=90a"});
  CHECK(architecture_advice(no_image, "A40", 86).ends_with("ARCHITECTURES=86"));
  test::check_mentions(architecture_advice(no_image, "V100", 70), {"under CUDA 12", "sm_70,"});
  test::check_mentions(architecture_advice({209, 12060, 12060}, "V100", 70), {"Rebuild with -"});
}

TEST_CASE("the advice never names an architecture that gpukit or the toolkit would refuse") {
  for (const cuda_failure& failure :
       {cuda_failure{209, 13000, 13000}, {209, 12060, 12060}, {222, 12020, 12060}}) {
    const std::string advice = architecture_advice(failure, "GTX 1080", 61);
    test::check_mentions(advice, {"GTX 1080 is sm_61", "sm_70 or newer", "-DGPUKIT_BACKEND=cpu"});
    CHECK(advice.find("-arch") == std::string::npos);
  }
  test::check_mentions(architecture_advice({222, 12020, 13000}, "V100", 70), {"under CUDA 12"});
  test::check_mentions(architecture_advice({209, 13000, 12060}, "RTX 5090", 120),
                       {"under CUDA 12.8 or newer, with -arch=sm_120"});
  test::check_mentions(architecture_advice({209, 13000, 12080}, "RTX 5090", 120),
                       {"Rebuild with -arch=sm_120"});
}

TEST_CASE("PTX that is newer than the driver gets both versions and both cures") {
  test::check_mentions(architecture_advice({222, 12020, 12080}, "H100", 90),
                       {"PTX for H100", "CUDA 12.8", "CUDA 12.2", "Update the", "-arch=sm_90a,"});
}
