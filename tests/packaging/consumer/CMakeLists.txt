# A user's project. It finds an installed gpukit, or fetches one if it is given GPUKIT_URL.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

set(COMPONENTS linalg fft sparse sort npy dlpack distributed CACHE STRING "The components to use")
if(GPUKIT_URL)
  add_subdirectory(dependencies)
else()
  find_package(gpukit 1.0 REQUIRED COMPONENTS ${COMPONENTS})
  find_package(gpukit REQUIRED)  # as when a dependency uses gpukit too
endif()

add_subdirectory(app)
