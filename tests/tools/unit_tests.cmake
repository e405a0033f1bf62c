# Builds gpukit_tests from the .cu files in the folders that mirror the library's layers.

# The slowest folder to compile is first, and the next two are far from it, to even out the batches.
set(unit_sources "")
foreach(folder IN ITEMS algorithm core backend kernel runtime measure elementwise execution launch
                        memory libraries)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cu)
  list(APPEND unit_sources ${sources})
endforeach()
set(GPUKIT_UNIT_TESTS "." CACHE STRING "Build only the unit tests whose paths match this regex")
list(FILTER unit_sources INCLUDE REGEX "${GPUKIT_UNIT_TESTS}")

add_library(unit_test_settings INTERFACE)
target_include_directories(unit_test_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_test_settings INTERFACE Catch2::Catch2WithMain)
if(backend STREQUAL "cuda")
  target_link_libraries(unit_test_settings INTERFACE CUDA::cublas)  # matmul's error is held to its.
endif()
foreach(component IN ITEMS linalg fft sparse sort npy dlpack)
  if(TARGET gpukit::${component})
    target_link_libraries(unit_test_settings INTERFACE gpukit::${component})
  elseif(GPUKIT_REQUIRE_GPU)
    message(FATAL_ERROR "${component} cannot be tested: ${gpukit_${component}_MISSING}.")
  else()
    message(STATUS "gpukit: no tests of ${component}: ${gpukit_${component}_MISSING}.")
    list(FILTER unit_sources EXCLUDE REGEX "^libraries/${component}")
  endif()
endforeach()

set(compiled_sources ${unit_sources})
if(GPUKIT_TEST_BATCHES)
  gpukit_batch_sources(compiled_sources ${GPUKIT_TEST_BATCHES})
  # Never built. It keeps each file in compile_commands.json, for clang-tidy and editors.
  gpukit_add_library(unbatched_tests OBJECT EXCLUDE_FROM_ALL ${unit_sources})
  target_link_libraries(unbatched_tests PRIVATE unit_test_settings)
endif()

gpukit_add_executable(gpukit_tests ${compiled_sources})
target_link_libraries(gpukit_tests PRIVATE unit_test_settings)

# GCC 12 gives this warning inside CUB's radix sort.
set(may_sort ${compiled_sources})
list(FILTER may_sort INCLUDE REGEX "(sort|groups|selection|/batch_[0-9]+)[.]cu$")
set_source_files_properties(${may_sort} PROPERTIES COMPILE_OPTIONS
                            $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-maybe-uninitialized>)

option(GPUKIT_UNIT_TESTS_AS_PTX "Leave the unit tests' kernels as PTX, and check its calls" OFF)
if(GPUKIT_UNIT_TESTS_AS_PTX AND backend STREQUAL "cuda")
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^([0-9]+[a-z]?).*$" "\\1-virtual"
       OUTPUT_VARIABLE virtual)
  set(kept ${CMAKE_CURRENT_BINARY_DIR}/unit_ptx)
  file(MAKE_DIRECTORY ${kept})
  set_property(TARGET gpukit_tests PROPERTY CUDA_ARCHITECTURES ${virtual})
  target_compile_options(gpukit_tests PRIVATE --keep --keep-dir=${kept})
  add_test(NAME codegen.stacks COMMAND ${CMAKE_CURRENT_LIST_DIR}/check_stacks.sh ${kept})
  set_tests_properties(codegen.stacks PROPERTIES LABELS "codegen;no_gpu")
endif()

set(compute_sanitizer "")
if(backend STREQUAL "cuda")
  find_program(GPUKIT_COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})
  if(GPUKIT_COMPUTE_SANITIZER)
    set(compute_sanitizer ${GPUKIT_COMPUTE_SANITIZER})
  elseif(GPUKIT_REQUIRE_GPU)
    message(FATAL_ERROR "compute-sanitizer was not found. Set GPUKIT_COMPUTE_SANITIZER to it.")
  else()
    message(STATUS "gpukit: no compute-sanitizer, so no memcheck or racecheck tests")
  endif()
endif()

# Only the built program knows its cases' tags, so CTest asks it each time that it starts.
file(GENERATE OUTPUT unit_tests-$<CONFIG>.cmake CONTENT "\
set(program [[$<TARGET_FILE:gpukit_tests>]])
set(sources [[${unit_sources}]])
set(large_tests [[${GPUKIT_LARGE_TESTS}]])
set(compute_sanitizer [[${compute_sanitizer}]])
include([[${CMAKE_CURRENT_LIST_DIR}/discover_unit_tests.cmake]])
")
if(multi_config)
  set(configuration "\${CTEST_CONFIGURATION_TYPE}")
else()
  set(configuration ${CMAKE_BUILD_TYPE})
endif()
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
             ${CMAKE_CURRENT_BINARY_DIR}/unit_tests-${configuration}.cmake)
