# Tests of gpukit as another project meets it: installed, fetched, linked, or built by hand.

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(scratch ${CMAKE_CURRENT_BINARY_DIR})
set(readme_program ${PROJECT_SOURCE_DIR}/examples/00_readme.cu)

# Adds packaging.NAME.build, which needs no GPU, and packaging.NAME.run, which runs what it made.
function(add_build_and_run name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "BUILD;RUN")
  add_test(NAME packaging.${name}.build COMMAND ${arg_BUILD})
  set_tests_properties(packaging.${name}.build PROPERTIES
    FIXTURES_SETUP ${name} LABELS "packaging;no_gpu")
  gpukit_add_run_test(packaging.${name}.run COMMAND ${arg_RUN} LABELS packaging)
  set_tests_properties(packaging.${name}.run PROPERTIES FIXTURES_REQUIRED ${name})
endfunction()

# --- Through CMake

set(settings -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
if(backend STREQUAL "cuda")
  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
  list(APPEND settings -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}
                       -DCMAKE_CUDA_ARCHITECTURES=${architecture})
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND settings -DCMAKE_CUDA_HOST_COMPILER=${CMAKE_CUDA_HOST_COMPILER})
  endif()
endif()
file(CONFIGURE OUTPUT settings.cmake CONTENT [[
set(source_dir "@PROJECT_SOURCE_DIR@")
set(binary_dir "@PROJECT_BINARY_DIR@")
set(backend @backend@)
set(settings -G "@CMAKE_GENERATOR@" "@settings@")
]] @ONLY)

foreach(method IN ITEMS find_package fetch_content)
  add_build_and_run(${method}
    BUILD ${CMAKE_COMMAND} -DMETHOD=${method} -P ${here}/build_consumer.cmake
    RUN ${scratch}/${method}/consumer OUTPUT "${backend} back end")
endforeach()

# --- By the two command lines in the README

add_build_and_run(gcc_command
  BUILD ${cxx} -x c++ ${readme_program} -o by_gcc
  RUN ${scratch}/by_gcc OUTPUT "cpu back end")

if(backend STREQUAL "cuda")
  add_build_and_run(nvcc_command
    BUILD ${nvcc} ${readme_program} -o by_nvcc
    RUN ${scratch}/by_nvcc OUTPUT "cuda back end")

  # Machine code alone, with no PTX to fall back on, and for another generation than this build's.
  set(other 80)
  if(CMAKE_CUDA_ARCHITECTURES MATCHES "^8[0-9](-real)?$")
    set(other 90)
  endif()
  add_build_and_run(wrong_architecture
    BUILD ${nvcc} -gencode=arch=compute_${other},code=sm_${other} ${here}/wrong_architecture.cu
          -o wrong_architecture
    RUN ${scratch}/wrong_architecture)
  set_tests_properties(packaging.wrong_architecture.run PROPERTIES
    SKIP_REGULAR_EXPRESSION "Skipped: ")
endif()

# --- A vector made in a .cpp file and used in a .cu file

# The linker keeps the first copy of each inline function, so each order tests one file's copies.
gpukit_add_library(mixed_main OBJECT mixed_sources/main.cpp)
gpukit_add_library(mixed_kernels OBJECT mixed_sources/kernels.cu)
gpukit_add_executable(cpp_first $<TARGET_OBJECTS:mixed_main> $<TARGET_OBJECTS:mixed_kernels>)
gpukit_add_executable(cu_first $<TARGET_OBJECTS:mixed_kernels> $<TARGET_OBJECTS:mixed_main>)
foreach(object IN ITEMS mixed_main mixed_kernels)
  target_compile_options(${object} PRIVATE -fno-inline)  # or there are no copies to choose from
endforeach()
foreach(program IN ITEMS cpp_first cu_first)
  gpukit_add_run_test(packaging.${program} COMMAND $<TARGET_FILE:${program}> LABELS packaging)
endforeach()

if(CUDAToolkit_FOUND)
  set(cxx_for_other_backend ${cxx})
  if(backend STREQUAL "cpu")
    set(cxx_for_other_backend ${cxx_for_cuda})
  endif()
  gpukit_add_run_test(packaging.mixed_backends
    COMMAND ${cxx_for_other_backend} ${here}/mixed_sources/main.cpp $<TARGET_OBJECTS:mixed_kernels>
            -o mixed_backends
    EXIT_CODE failure OUTPUT "undefined [^\n]*doubled_sum.*undefined [^\n]*squares"
    LABELS packaging no_gpu)
endif()

# --- Shared libraries that export nothing of gpukit's

foreach(library IN ITEMS producer observer)
  gpukit_add_library(${library} SHARED shared_pool/${library}.cu)
  set_target_properties(${library} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endforeach()
add_executable(shared_pool shared_pool/main.cpp)
target_link_libraries(shared_pool PRIVATE producer observer)
gpukit_add_run_test(packaging.shared_pool COMMAND $<TARGET_FILE:shared_pool> LABELS packaging)
