# Tests of gpukit as another project meets it. consumer/ is built in three ways: against the CPack
# archive, by FetchContent, and with only an include path. Its programs are shared among the ways,
# and are built unoptimised, because compiling is nearly all that these tests cost.

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(scratch ${CMAKE_CURRENT_BINARY_DIR})

include(settings.cmake)

# add_step(<name> COMMAND <command>... [NEEDS <step>]): a test that needs no GPU.
function(add_step name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDS" "COMMAND")
  add_test(NAME packaging.${name} COMMAND ${arg_COMMAND})
  set_tests_properties(packaging.${name} PROPERTIES
    FIXTURES_SETUP ${name} FIXTURES_REQUIRED "${arg_NEEDS}" LABELS "packaging;no_gpu")
endfunction()

# add_run(<name> <step that it needs> <options of gpukit_add_run_test>...)
function(add_run name step)
  if("RANKS" IN_LIST ARGN)
    gpukit_add_mpi_test(packaging.${name} ${ARGN} LABELS packaging)
  else()
    gpukit_add_run_test(packaging.${name} ${ARGN} LABELS packaging)
  endif()
  set_tests_properties(packaging.${name} PROPERTIES FIXTURES_REQUIRED ${step})
endfunction()

# add_program(<way> <target of the consumer> <options of add_run>...): builds it, and runs it.
function(add_program way program)
  set(name ${way}.${program})
  add_step(${name}.build NEEDS ${way}.configure
           COMMAND ${CMAKE_COMMAND} --build ${scratch}/${way} --target ${program})
  set_tests_properties(packaging.${name}.build PROPERTIES RESOURCE_LOCK ${way})
  add_run(${name}.run ${name}.build ${ARGN}
          COMMAND ${scratch}/${way}/app/${program} ${${program}_arguments})
endfunction()

function(add_components way)
  foreach(component IN LISTS components)
    if(component STREQUAL "distributed")
      add_program(${way} ${component} RANKS 2 OUTPUT "by (MPI|NCCL)")
    else()
      add_program(${way} ${component})
    endif()
    # FetchContent's build already compiles it, so nvcc does so again only where it can be run.
    if(way STREQUAL "archive" AND backend STREQUAL "cuda")
      set_tests_properties(packaging.archive.${component}.build PROPERTIES LABELS packaging)
    endif()
  endforeach()
endfunction()

set(says_backend OUTPUT "^${backend} back end\n$")

add_step(listed_state COMMAND ${CMAKE_COMMAND} -P ${here}/listed_state.cmake)

# --- Against the archive

if(GPUKIT_INSTALL)
  add_step(archive.unpack COMMAND ${CMAKE_COMMAND} -DWITH_COMMAND=${GPUKIT_BUILD_COMMAND}
           -P ${here}/unpack.cmake)
  add_step(archive.configure NEEDS archive.unpack
           COMMAND ${CMAKE_COMMAND} -DWAY=archive -P ${here}/configure_consumer.cmake)
  add_program(archive mixed_sources ${says_backend})
  add_program(archive shared_pool)
  set(plugins_arguments ${scratch}/archive/app/libdefault_plugin.so
                        ${scratch}/archive/app/libhidden_plugin.so)
  add_program(archive plugins)
  if(LINUX)
    add_step(archive.plugins.exports NEEDS archive.plugins.build
             COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DPROGRAM=${scratch}/archive/app/plugins
                     -P ${here}/exported_state.cmake)
  endif()
  if(backend STREQUAL "cuda")
    set(build ${CMAKE_COMMAND} --build ${scratch}/archive --target)
    add_run(archive.host_call.lenient archive.configure COMMAND ${build} host_call_lenient
            OUTPUT "warning #20011")
    add_run(archive.host_call.strict archive.configure COMMAND ${build} host_call_strict
            EXIT_CODE failure OUTPUT "error: calling a __host__ function[^\n]*twice")
    set_tests_properties(packaging.archive.host_call.lenient packaging.archive.host_call.strict
                         PROPERTIES RESOURCE_LOCK archive LABELS "packaging;no_gpu")
  endif()
  if(backend STREQUAL "cpu")
    add_step(checked.configure NEEDS archive.unpack
             COMMAND ${CMAKE_COMMAND} -P ${here}/configure_checked.cmake)
    add_step(checked.build NEEDS checked.configure COMMAND ${CMAKE_COMMAND} --build ${scratch}/checked)
    add_run(checked.forgotten checked.build COMMAND ${CMAKE_COMMAND} --build ${scratch}/checked --target unchecked
            EXIT_CODE failure OUTPUT "so it needs the same option")
    add_run(checked.run checked.build COMMAND ${scratch}/checked/checked EXIT_CODE 66
            OUTPUT "main.cpp:[0-9]+: error: the host uses .*kernels.cu:[0-9]+.*found 1 mistake")
  endif()
  add_components(archive)
  if(GPUKIT_BUILD_COMMAND)
    add_run(archive.command archive.unpack EXIT_CODE 66 OUTPUT "reverse.cu:[0-9]+: error: "
            COMMAND ${CMAKE_COMMAND} -E env GPUKIT_CACHE=${scratch}/cache
                    "${scratch}/another place/gpukit-${PROJECT_VERSION}/bin/gpukit" check
                    -ccbin ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/examples/broken/reverse.cu)
  endif()
  add_step(refusals NEEDS archive.unpack COMMAND ${CMAKE_COMMAND} -P ${here}/refusals.cmake)
else()
  gpukit_skip_test(packaging.archive "the tests of the archive: GPUKIT_INSTALL is off")
endif()

# --- By FetchContent, where gpukit's headers are not system headers, so that its warnings show

if(NOT GIT_EXECUTABLE)
  gpukit_skip_test(packaging.fetch_content.clone
                   "FetchContent's clone, which needs git. It gets a plain folder instead")
endif()
add_step(fetch_content.configure
         COMMAND ${CMAKE_COMMAND} -DWAY=fetch_content -P ${here}/configure_consumer.cmake)
add_program(fetch_content mixed_sources ${says_backend})
add_program(fetch_content tour OUTPUT "^gpukit ${PROJECT_VERSION}")
add_components(fetch_content)

# --- With only an include path

add_step(include_path.build COMMAND ${CMAKE_COMMAND} -P ${here}/build_by_hand.cmake)
foreach(program IN ITEMS cpp_first cu_first)
  add_run(include_path.${program}.run include_path.build
          COMMAND ${scratch}/include_path/${program} ${says_backend})
endforeach()

if(CUDAToolkit_FOUND)
  set(cxx_for_other_backend ${cxx})
  if(backend STREQUAL "cpu")
    set(cxx_for_other_backend ${cxx_for_cuda})
  endif()
  add_run(include_path.mixed_backends include_path.build
    COMMAND ${cxx_for_other_backend} ${here}/consumer/app/mixed_sources/main.cpp
            include_path/kernels.o -o include_path/mixed_backends
    EXIT_CODE failure OUTPUT "undefined [^\n]*doubled_sum.*undefined [^\n]*squares")
  set_property(TEST packaging.include_path.mixed_backends APPEND PROPERTY LABELS no_gpu)
endif()

# CUDA 13 cannot build for sm_52, which is CUDA 12's default, so the C++ compiler plays nvcc.
gpukit_add_run_test(packaging.include_path.old_architecture
  COMMAND ${cxx} -E -D__NVCC__ -D__CUDACC__ -D__CUDACC_EXTENDED_LAMBDA__
          -D__CUDACC_RELAXED_CONSTEXPR__ -D__CUDA_ARCH__=520 -o old_architecture.ii
          -x c++ ${PROJECT_SOURCE_DIR}/include/gpukit/core/config.hpp
  EXIT_CODE failure OUTPUT "needs sm_70 or newer: add -arch=" LABELS packaging no_gpu)

gpukit_add_run_test(packaging.include_path.windows
  COMMAND ${cxx} -E -D_WIN32 -o windows.ii -x c++ ${PROJECT_SOURCE_DIR}/include/gpukit/core/config.hpp
  EXIT_CODE failure OUTPUT "On Windows, use it inside WSL2" LABELS packaging no_gpu)

function(add_missing_library name header library_header message)
  add_step(include_path.${name}
           COMMAND ${CMAKE_COMMAND} -DHEADER=${header} -DLIBRARY_HEADER=${library_header}
                   -DMESSAGE=${message} -P ${here}/missing_library.cmake)
  set_tests_properties(packaging.include_path.${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "^Skipping")
endfunction()

add_missing_library(no_dlpack dlpack.hpp dlpack/dlpack.h "install dlpack 1.0")
add_missing_library(no_mpi distributed.hpp mpi.h "install libopenmpi-dev.*mpicxx")
if(backend STREQUAL "cpu")
  add_missing_library(linalg_no_eigen linalg.hpp Eigen/Core "install libeigen3-dev")
  add_missing_library(fft_no_eigen fft.hpp unsupported/Eigen/FFT "install libeigen3-dev")
else()
  add_missing_library(no_cusolver linalg.hpp cusolverDn.h "install libcusolver-dev")
  add_missing_library(no_cublas linalg.hpp cublas_v2.h "install .*libcublas-dev")
  add_missing_library(no_cufft fft.hpp cufft.h "install .*libcufft-dev")
  add_missing_library(no_cusparse sparse.hpp cusparse.h "install .*libcusparse-dev")
  if("distributed" IN_LIST components)
    add_missing_library(no_nccl distributed.hpp nccl.h "install libnccl-dev.*-DGPUKIT_NO_NCCL")
  endif()

  # Machine code alone, with no PTX to fall back on, and for another generation than this build's.
  set(other 80)
  if(CMAKE_CUDA_ARCHITECTURES MATCHES "^8[0-9](-real)?$")
    set(other 90)
  endif()
  add_step(wrong_architecture.build
           COMMAND ${nvcc} ${quick_nvcc} -gencode=arch=compute_${other},code=sm_${other}
                   ${here}/wrong_architecture.cu -o wrong_architecture)
  add_run(wrong_architecture.run wrong_architecture.build COMMAND ${scratch}/wrong_architecture)
  set_tests_properties(packaging.wrong_architecture.run PROPERTIES
    SKIP_REGULAR_EXPRESSION "Skipped: ")
endif()

# Never built. It puts the consumer's files in compile_commands.json, for clang-tidy and editors.
file(GLOB_RECURSE consumer_sources consumer/*.cu consumer/*.cpp)
list(FILTER consumer_sources EXCLUDE REGEX "/host_call[.]cu$")  # it must not compile
gpukit_add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL ${consumer_sources})
foreach(component IN LISTS components)
  target_link_libraries(consumer_sources PRIVATE gpukit::${component})
endforeach()
