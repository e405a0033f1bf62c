# Holds the semantics of tensors to NumPy's own, and of filters to SciPy's.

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
string(REGEX REPLACE "-O[1-3]" -O0 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REGEX REPLACE "-O[1-3]" -O0 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

gpukit_add_executable(numpy_statements statements.cu)
add_test(NAME numpy.tensors COMMAND ${GPUKIT_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
                                    $<TARGET_FILE:numpy_statements>)
set_tests_properties(numpy.tensors PROPERTIES LABELS numpy)
