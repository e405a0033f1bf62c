# The Python module "scaling". This folder is also a project of its own:
#
#   cmake -B build -Dnanobind_ROOT="$(python3 -m nanobind --cmake_dir)"
#
# For a GPU, add -DCMAKE_CUDA_COMPILER=nvcc.
cmake_minimum_required(VERSION 3.25)

if(NOT TARGET gpukit::dlpack)
  project(scaling LANGUAGES CXX)
  if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
  endif()
  find_package(gpukit REQUIRED COMPONENTS dlpack)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(nanobind CONFIG REQUIRED)
endif()

gpukit_add_library(scaling MODULE scaling.cu)
nanobind_build_library(nanobind-static AS_SYSINCLUDE)
target_link_libraries(scaling PRIVATE gpukit::dlpack nanobind-static)
nanobind_extension(scaling)
nanobind_link_options(scaling)
