# Holds tensors, order statistics and .npy files to NumPy itself, and filters to SciPy.

function(imports_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy, scipy" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(GPUKIT_NUMPY_PYTHON python3 VALIDATOR imports_numpy DOC "A Python that has SciPy")
if(NOT GPUKIT_NUMPY_PYTHON)
  gpukit_skip_test(numpy.tensors "the comparison with NumPy and SciPy. Install python3-scipy")
  return()
endif()

# The inputs are tiny, so all of the time goes into compiling.
string(REGEX REPLACE "-O[1-3g]" -O0 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REGEX REPLACE "-O[1-3]" -O0 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

# add_comparison(<test> <program> <script> <library>...)
function(add_comparison name program script)
  gpukit_add_program(numpy_${program} ${program}.cu IN_BATCH ${GPUKIT_TEST_BATCHES} LINK ${ARGN})
  add_test(NAME numpy.${name} COMMAND ${GPUKIT_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${script}
                                      $<TARGET_FILE:numpy_${program}>)
  set_tests_properties(numpy.${name} PROPERTIES LABELS numpy)
endfunction()

add_comparison(tensors statements compare.py)
add_comparison(files files files.py)
add_comparison(order order compare.py)

include(module.cmake)

if(NOT TARGET gpukit::fft OR NOT TARGET gpukit::linalg)
  gpukit_skip_test(numpy.spectra "the comparison of transforms and decompositions with NumPy's")
  return()
endif()
add_comparison(spectra spectra compare.py gpukit::fft gpukit::linalg)
