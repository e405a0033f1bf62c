add_test(NAME other_cards.architectures
         COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures.cmake)
set_tests_properties(other_cards.architectures PROPERTIES LABELS "program;no_gpu")

# What no_device says in each setting, through the real CUDA runtime. A mock stands in front of any
# driver, so these give the same results with a GPU and without one.
if(NOT backend STREQUAL "cuda")
  return()
endif()

set(scratch ${CMAKE_CURRENT_BINARY_DIR})
gpukit_add_executable(no_device_report report.cpp)
add_library(mock_driver SHARED mock_driver.cpp)
set_target_properties(mock_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${scratch}/mock)
file(WRITE ${scratch}/slurm/sbatch "")

# add_case(<name> <regex> <VARIABLE=value>...): those variables are the whole environment.
function(add_case name message)
  gpukit_add_run_test(no_device.${name}
    COMMAND env -i LD_LIBRARY_PATH=$<TARGET_FILE_DIR:mock_driver> ${ARGN}
            $<TARGET_FILE:no_device_report>
    OUTPUT "no usable GPU [(]cuda[A-Za-z]+[)]: ${message}" LABELS program no_gpu)
endfunction()

set(toolkit ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})
math(EXPR current "${CUDAToolkit_VERSION_MAJOR} * 1000 + ${CUDAToolkit_VERSION_MINOR} * 10")
set(no_card MOCK_VERSION=${current} MOCK_STATUS=100)
set(job SLURM_JOB_ID=42 SLURMD_NODENAME=node1)

add_case(no_driver "this machine has no NVIDIA driver.*CPU back end" PATH=${scratch})
add_case(no_card "the driver finds no GPU" ${no_card})
add_case(login_node "this looks like a cluster's login node.*srun --gres=gpu:1"
         PATH=${scratch}::${scratch}/slurm)
add_case(login_node_by_conf "this looks like a cluster's login node" SLURM_CONF=slurm.conf)
add_case(salloc "this shell holds Slurm job 42.*srun" SLURM_JOB_ID=42)
add_case(job_on_cpu_node "Slurm job 42 asked for no GPU" ${job})
add_case(job_on_gpu_node "Slurm job 42 asked for no GPU" ${job} ${no_card} CUDA_VISIBLE_DEVICES=)
add_case(job_without_driver "the job has a GPU, but no NVIDIA driver" ${job} SLURM_STEP_GPUS=0)
add_case(hidden_in_job "CUDA_VISIBLE_DEVICES is empty.*as Slurm sets it"
         ${job} SLURM_JOB_GPUS=0 ${no_card} CUDA_VISIBLE_DEVICES=)
add_case(hidden "CUDA_VISIBLE_DEVICES is empty.*Unset it" ${no_card} CUDA_VISIBLE_DEVICES=)
add_case(wrong_list "CUDA_VISIBLE_DEVICES is \"7\"" ${no_card} CUDA_VISIBLE_DEVICES=7)
add_case(old_driver "this program was built with CUDA ${toolkit}, but .* only CUDA 11.4"
         MOCK_VERSION=11040)
add_case(busy "the GPU is busy" MOCK_VERSION=${current} MOCK_STATUS=46)
add_case(mismatch "libcuda and the kernel's" MOCK_VERSION=${current} MOCK_STATUS=803)
add_case(not_ready "a service that the driver needs" MOCK_VERSION=${current} MOCK_STATUS=802)
add_case(no_mps "the Multi-Process Service" MOCK_VERSION=${current} MOCK_STATUS=805)

find_file(GPUKIT_STUB_DRIVER stubs/libcuda.so PATHS ${CUDAToolkit_LIBRARY_DIR} NO_DEFAULT_PATH)
if(GPUKIT_STUB_DRIVER)
  file(MAKE_DIRECTORY ${scratch}/stubs)
  file(CREATE_LINK ${GPUKIT_STUB_DRIVER} ${scratch}/stubs/libcuda.so.1 SYMBOLIC)
  add_case(stub "the toolkit's stub libcuda" LD_LIBRARY_PATH=${scratch}/stubs)
else()
  add_case(stub "the toolkit's stub libcuda" MOCK_VERSION=${current} MOCK_STATUS=34)
endif()

# --- Cards that are not at hand, through a mock runtime. What it leaves out is the shared library's.

set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
gpukit_add_library(mock_runtime OBJECT mock_runtime.cpp)
gpukit_add_executable(other_cards other_cards.cpp)
target_link_libraries(other_cards PRIVATE mock_runtime)

function(add_card kind output)
  gpukit_add_run_test(other_cards.${kind} COMMAND $<TARGET_FILE:other_cards> ${kind}
                      OUTPUT "${output}" LABELS program no_gpu)
endfunction()

set(never_wait "copy_async is queued\na captured copy is queued\n")
add_card(concurrent "^a constructor is queued\ncopy is queued\n${never_wait}$")
add_card(exclusive "^a constructor waited\ncopy waited\n${never_wait}$")
add_card(integrated "^8 MiB fit\n[^\n]*cannot allocate[^\n]*allow_oversubscription\n$")
add_card(discrete "^[^\n]*cannot allocate 8[^\n]*allow_oversubscription\n[^\n]*cannot allocate")
add_card(illegal_address "cudaErrorIllegalAddress.*host pointer.*captured this.*compute-sanitizer")
add_card(misaligned_address "cudaErrorMisalignedAddress.[.] To find the line")
