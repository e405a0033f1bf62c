# Each NN_NAME.cu here is the program NN_NAME. The target "demo" builds them and runs them in order.

file(GLOB sources CONFIGURE_DEPENDS *.cu)
if(NOT backend STREQUAL "cuda")
  list(FILTER sources EXCLUDE REGEX "/13_adopt\\.cu$")
endif()
if(backend STREQUAL "cpu")
  # They take far longer to compile than to run, and their times say nothing about a GPU.
  string(REPLACE -O3 -Og CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()
find_path(GPUKIT_STB_DIR stb_image_write.h PATH_SUFFIXES stb DOC "The folder of stb's headers")
if(NOT GPUKIT_STB_DIR)
  message(STATUS "gpukit: leaving out the examples 21_photo and 34_edges, which need stb. Install "
                 "libstb-dev, or set GPUKIT_STB_DIR.")
  list(FILTER sources EXCLUDE REGEX "/(21_photo|34_edges)\\.cu$")
endif()

# The demo runs it on two ranks. A size of 2 leaves some of the tests' ranks with nothing.
macro(add_ranks_example name)
  gpukit_add_run_test(example.${name}.help COMMAND ${program} --help
                      OUTPUT "--size N" LABELS example no_gpu)
  if(mpi_can_run)
    list(APPEND run_all COMMAND ${CMAKE_COMMAND} -E env ${mpi_environment}
                                ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${program})
    foreach(ranks RANGE 1 4)
      gpukit_add_mpi_test(example.${name}.ranks_${ranks} RANKS ${ranks} COMMAND ${program}
                          OUTPUT "${backend} back end.* ${ranks} ranks.*\nPassed"
                          LABELS example distributed)
    endforeach()
    gpukit_add_mpi_test(example.${name}.size_2 RANKS 4 COMMAND ${program} --size 2
                        OUTPUT "\nPassed" LABELS example distributed)
  else()
    list(APPEND run_all COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${why_no_mpi}.")
  endif()
endmacro()

set(run_all "")
set(programs "")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  file(STRINGS ${source} component LIMIT_COUNT 1
       REGEX "^#include <gpukit/(linalg|fft|sparse|sort|distributed)")
  string(REGEX REPLACE "^.*/([a-z]+).*$" "\\1" component "${component}")
  if(GPUKIT_SKIP_DEMO_EXAMPLES AND NOT (eigen_was_downloaded AND component MATCHES "linalg|fft"))
    continue()
  elseif(gpukit_${component}_MISSING)
    message(STATUS "gpukit: leaving out the example ${name}: ${gpukit_${component}_MISSING}.")
    continue()
  endif()
  list(TRANSFORM component PREPEND gpukit:: OUTPUT_VARIABLE libraries)
  set(in_batch ${GPUKIT_BATCH_EXAMPLES})
  if(name MATCHES "^(21_photo|34_edges)$")
    list(APPEND libraries image_file)
  elseif(component STREQUAL "distributed" OR name STREQUAL "00_readme")
    set(in_batch FALSE)
  endif()
  gpukit_add_program(${name} ${source} IN_BATCH ${in_batch} LINK ${libraries})
  list(APPEND programs ${name})
  set(program $<TARGET_FILE:${name}>)
  list(APPEND run_all COMMAND ${CMAKE_COMMAND} -E echo "--- ${name}")
  if(component STREQUAL "distributed")
    add_ranks_example(${name})
    continue()
  endif()
  list(APPEND run_all COMMAND ${name})

  set(says_backend "${backend} back end")
  if(name STREQUAL "00_readme")
    gpukit_add_run_test(example.${name} COMMAND ${program} OUTPUT ${says_backend} LABELS example)
    continue()
  endif()

  set(passes "${says_backend}.*\nPassed")
  gpukit_add_run_test(example.${name} COMMAND ${program} OUTPUT ${passes} LABELS example_default)
  set(sizes 1 131)
  if(name MATCHES "^(17_regression|18_heat|32_heat_3d|37_poisson_3d)$")
    set(sizes 1 5)  # 131 would be more work than the CPU's default
  endif()
  foreach(size IN LISTS sizes)
    gpukit_add_run_test(example.${name}.size_${size} COMMAND ${program} --size ${size}
                        OUTPUT ${passes} LABELS example)
  endforeach()
  if(name MATCHES "^(35_by_key|38_molecules)$")
    # Each run reads back the files that it wrote.
    set_tests_properties(example.${name} example.${name}.size_1 example.${name}.size_131
                         PROPERTIES RESOURCE_LOCK ${name})
  endif()
  gpukit_add_run_test(example.${name}.help COMMAND ${program} --help
                      OUTPUT "--size N" LABELS example no_gpu)
endforeach()

if(GPUKIT_SKIP_DEMO_EXAMPLES)
  return()
endif()

add_custom_target(demo ${run_all} COMMENT "Running the examples" USES_TERMINAL VERBATIM)
add_dependencies(demo ${programs})
if(TARGET gpukit_command)
  add_dependencies(demo gpukit_command)
endif()

# The examples share their command line, so one stands for all.
function(add_refusal name message)
  gpukit_add_run_test(example.refuses_${name} COMMAND $<TARGET_FILE:02_add_arrays> ${ARGN}
                      EXIT_CODE 2 OUTPUT ${message} LABELS example no_gpu)
endfunction()
add_refusal(zero "from 1 to [0-9]+, not \"0\"" --size 0)
add_refusal(negative "not \"-5\"" --size -5)
add_refusal(text "not \"12x\"" --size 12x)
add_refusal(too_large "not \"2000000000\"" --size 2000000000)
add_refusal(overflow "not \"4294967297\"" --size 4294967297)
add_refusal(missing_value "--size needs a value" --size)
add_refusal(unknown_option "unknown option \"--sise\"" --sise 5)

if(GPUKIT_STB_DIR)
  gpukit_add_library(image_file STATIC image_file.cpp)
  target_include_directories(image_file SYSTEM PRIVATE ${GPUKIT_STB_DIR})
  set_property(TARGET image_file PROPERTY POSITION_INDEPENDENT_CODE ON)

  # Each is 16 x 8 pixels: 6 light columns, and then 10 dark ones.
  set(photo $<TARGET_FILE:21_photo>)
  set(pictures ${PROJECT_SOURCE_DIR}/tests/pictures)
  foreach(file IN ITEMS grey.png palette.png alpha.png 16_bit.png colour.jpg)
    gpukit_add_run_test(example.21_photo.${file} COMMAND ${photo} ${pictures}/${file}
                        OUTPUT " 48 of 128 pixels.*\nPassed" LABELS example)
  endforeach()
  # Its values are 200 and 20 out of 65,535, so every high byte is zero.
  gpukit_add_run_test(example.21_photo.16_bit_dim.png COMMAND ${photo} ${pictures}/16_bit_dim.png
                      OUTPUT "from 0[.][.]200 to .* 48 of 128 pixels.*\nPassed" LABELS example)
  foreach(file IN ITEMS truncated.png missing.png)
    gpukit_add_run_test(example.21_photo.${file} COMMAND ${photo} ${pictures}/${file}
                        EXIT_CODE 1 OUTPUT "cannot read .*${file}" LABELS example)
  endforeach()
  gpukit_add_run_test(example.34_edges.colour.jpg COMMAND $<TARGET_FILE:34_edges> ${pictures}/colour.jpg
                      OUTPUT "wrote colour_edges.png.*\nPassed" LABELS example)
  gpukit_add_run_test(example.21_photo.two_files COMMAND ${photo} a.png b.png
                      EXIT_CODE 2 OUTPUT "only one file" LABELS example no_gpu)
endif()
