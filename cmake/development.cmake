# Settings for building gpukit's own tests, examples and benchmarks. No consumer reads this file.

option(GPUKIT_BUILD_EXAMPLES "Build the examples" ON)
option(GPUKIT_SKIP_DEMO_EXAMPLES "Build only the examples that need the tests' download of Eigen" OFF)
option(GPUKIT_BATCH_EXAMPLES "Compile most of the examples, and of the benchmarks, in batches" OFF)
option(GPUKIT_BUILD_TESTS "Build the tests, which need Catch2 3" OFF)
set(GPUKIT_TEST_BATCHES 0 CACHE STRING "Compile the unit tests in this many batches; 0 for none")
option(GPUKIT_BUILD_BENCHMARKS "Build the benchmarks, which need CUDA and its libraries" OFF)
option(GPUKIT_DOWNLOAD "Download what the tests need if it is not installed" ON)
option(GPUKIT_LARGE_TESTS "Run the tests that need gigabytes of device memory" OFF)
option(GPUKIT_REQUIRE_GPU "Fail unless there is a usable GPU" OFF)

get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(NOT multi_config AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(${CMAKE_CURRENT_LIST_DIR}/find_gpu.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/testing.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/batches.cmake)

if(GPUKIT_BACKEND STREQUAL "cpu")
  if(GPUKIT_REQUIRE_GPU)
    message(FATAL_ERROR "GPUKIT_REQUIRE_GPU is on, but GPUKIT_BACKEND is cpu.")
  endif()
else()
  gpukit_find_gpus(gpu_architectures gpu_description)
  message(STATUS "gpukit: ${gpu_description}")
  if(GPUKIT_REQUIRE_GPU AND NOT gpu_architectures)
    message(FATAL_ERROR "This build requires a GPU, but ${gpu_description}. The \"test\" preset "
                        "runs without one, and the \"cuda\" preset builds for one elsewhere.")
  endif()
  if(gpu_architectures OR GPUKIT_BACKEND STREQUAL "cuda")
    if(NOT CUDAToolkit_NVCC_EXECUTABLE)
      message(FATAL_ERROR "The CUDA back end needs nvcc. Put it on the PATH (on a cluster, "
                          "\"module load\" CUDA), or set CUDAToolkit_ROOT.")
    endif()
    if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
      set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "The CUDA compiler")
    endif()
    # Left out of the cache, so that configuring again on another node follows that node's card.
    if(NOT CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
      if(gpu_architectures)
        set(CMAKE_CUDA_ARCHITECTURES ${gpu_architectures})
      else()
        set(CMAKE_CUDA_ARCHITECTURES 80 90a)
      endif()
    endif()
    enable_language(CUDA)
  endif()
endif()

set(warnings -Wall -Wextra -Wconversion -Wshadow)
list(JOIN warnings "," host_warnings)
# Clang's -Wconversion, unlike GCC's, objects to CUDA's idiom "int i = threadIdx.x".
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-Wno-sign-conversion>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_warnings};-lineinfo>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=cross-execution-space-call>")
