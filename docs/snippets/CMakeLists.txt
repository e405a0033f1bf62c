# Builds and runs the manual's code. tests/tools/check_readme.cmake holds the pages to these files.

add_test(NAME source.readme_rules
         COMMAND ${CMAKE_COMMAND} -DCHECK=${PROJECT_SOURCE_DIR}/tests/tools/check_readme.cmake
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/check_rules.cmake)
set_tests_properties(source.readme_rules PROPERTIES LABELS "source;no_gpu")

# The sanitizers' builds would take minutes longer, for calls that the unit tests make too.
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG}" MATCHES -fsanitize)
  return()
endif()

# Their inputs are tiny, so all of their time goes into compiling.
string(REPLACE -O3 -O0 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE -O3 -O0 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

# add_snippets(<name> <target that it needs>...)
function(add_snippets name)
  foreach(needed IN LISTS ARGN)
    if(NOT TARGET ${needed})
      gpukit_skip_test(manual.${name} "the manual's ${name}.cu, which needs ${needed}")
      return()
    endif()
  endforeach()
  set(run COMMAND $<TARGET_FILE:manual_${name}> LABELS manual)
  if(name STREQUAL "distributed")
    gpukit_add_program(manual_${name} ${name}.cu LINK ${ARGN})
    gpukit_add_mpi_test(manual.${name} RANKS 3 ${run} distributed)
  else()
    gpukit_add_program(manual_${name} ${name}.cu IN_BATCH ${GPUKIT_TEST_BATCHES} LINK ${ARGN})
    gpukit_add_run_test(manual.${name} ${run})
  endif()
endfunction()

add_snippets(core)
add_snippets(classes)
add_snippets(reference gpukit::linalg gpukit::fft gpukit::sort)
add_snippets(tensors)
add_snippets(libraries gpukit::linalg gpukit::fft gpukit::sparse gpukit::sort gpukit::dlpack)
if(backend STREQUAL "cuda")
  add_snippets(interop CUDA::cublas)
endif()
if(mpi_can_run)
  add_snippets(distributed gpukit::distributed)
else()
  gpukit_skip_test(manual.distributed "the manual's distributed.cu: ${why_no_mpi}")
endif()
