cmake_minimum_required(VERSION 3.25)

set(version_header include/gpukit/core/version.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} version REGEX "^#define GPUKIT_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE "^.* " "")
list(JOIN version "." version)

project(gpukit VERSION ${version} LANGUAGES CXX
        DESCRIPTION "A header-only C++20 library for moving CPU loops to an NVIDIA GPU")

if(WIN32)
  message(FATAL_ERROR "gpukit runs on Linux and macOS. On Windows, use it inside WSL2: wsl --install")
endif()

option(GPUKIT_INSTALL "Generate gpukit's install rules" ${PROJECT_IS_TOP_LEVEL})
option(GPUKIT_BUILD_COMMAND "Build the gpukit command" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/gpukit-functions.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
endif()

find_package(Threads REQUIRED)
if(NOT GPUKIT_BACKEND STREQUAL "cpu")
  find_package(CUDAToolkit QUIET)
endif()
_gpukit_choose_backend(backend)

# A program exports gpukit's state, or a plugin that it opens would get a pool of its own. A plugin
# then stays loaded, since that state may point to its code. macOS's loader does both unasked.
set(installed_include "$<INSTALL_PREFIX>")
cmake_path(APPEND installed_include ${CMAKE_INSTALL_INCLUDEDIR})
set(include_dir
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>$<INSTALL_INTERFACE:${installed_include}>")
set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
# Not LINKER:, which would split the path at a comma.
set(export_state "SHELL:-Xlinker \"--dynamic-list=${include_dir}/gpukit/exports.list\"")
set(share_state "$<${is_program}:${export_state}>" "$<$<NOT:${is_program}>:LINKER:-z,nodelete>")

foreach(name IN ITEMS cpu cuda)
  add_library(gpukit_${name} INTERFACE)
  add_library(gpukit::${name} ALIAS gpukit_${name})
  set_target_properties(gpukit_${name} PROPERTIES EXPORT_NAME ${name} GPUKIT_BACKEND ${name}
                                                  EXPORT_PROPERTIES GPUKIT_BACKEND)
  target_include_directories(gpukit_${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(gpukit_${name} INTERFACE cxx_std_20)
  target_link_libraries(gpukit_${name} INTERFACE Threads::Threads)
  target_link_options(gpukit_${name} INTERFACE "$<$<PLATFORM_ID:Linux>:$<HOST_LINK:${share_state}>>")
endforeach()

target_compile_definitions(gpukit_cuda INTERFACE GPUKIT_BACKEND_CUDA)
# CMake 3.25.1 does not know the cuda_std_20 feature, so the standard is given as a flag.
target_compile_options(gpukit_cuda INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--extended-lambda;--expt-relaxed-constexpr>")
# Follow the consumer's CUDA_RUNTIME_LIBRARY, so that its .cpp and .cu files use one runtime.
set(shared_runtime "$<STREQUAL:$<LOWER_CASE:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>,shared>")
target_link_libraries(gpukit_cuda INTERFACE
  "$<IF:${shared_runtime},CUDA::cudart,CUDA::cudart_static>")

# Linking this names the library's calls in Nsight. The CPU back end borrows the toolkit's header.
add_library(gpukit_nvtx INTERFACE)
add_library(gpukit::nvtx ALIAS gpukit_nvtx)
set_target_properties(gpukit_nvtx PROPERTIES EXPORT_NAME nvtx)
target_compile_definitions(gpukit_nvtx INTERFACE GPUKIT_NVTX)
target_link_libraries(gpukit_nvtx INTERFACE ${CMAKE_DL_LIBS}
  "$<INSTALL_INTERFACE:$<TARGET_NAME_IF_EXISTS:CUDA::toolkit>>")
if(TARGET CUDA::toolkit)
  target_link_libraries(gpukit_nvtx INTERFACE $<BUILD_INTERFACE:CUDA::toolkit>)
endif()

add_library(gpukit::gpukit ALIAS gpukit_${backend})

if(PROJECT_IS_TOP_LEVEL AND GPUKIT_BUILD_TESTS AND GPUKIT_DOWNLOAD)
  include(cmake/dlpack.cmake)
  if(backend STREQUAL "cpu")
    include(cmake/eigen.cmake)
  endif()
endif()
include(cmake/gpukit-components.cmake)
_gpukit_add_components(${backend} GLOBAL)

if(GPUKIT_BUILD_COMMAND)
  add_subdirectory(tools)
endif()
if(GPUKIT_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  # CMake leaves nvcc's own library folder out of the run path, though the loader may not know it.
  if(backend STREQUAL "cuda")
    add_link_options("LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}")
  endif()
  enable_testing()
  include(cmake/mpi_tests.cmake)
  if(GPUKIT_BUILD_TESTS)
    add_subdirectory(tests)
  endif()
  if(GPUKIT_BUILD_EXAMPLES)
    add_subdirectory(examples)
  endif()
  if(GPUKIT_BUILD_BENCHMARKS)
    add_subdirectory(benchmarks)
  endif()
  add_subdirectory(docs)
endif()
