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

gpukit_add_executable(numpy_statements statements.cu)
add_test(NAME numpy.tensors COMMAND ${GPUKIT_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
                                    $<TARGET_FILE:numpy_statements>)
gpukit_add_executable(numpy_files files.cu)
add_test(NAME numpy.files COMMAND ${GPUKIT_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/files.py
                                  $<TARGET_FILE:numpy_files>)
gpukit_add_executable(numpy_order order.cu)
add_test(NAME numpy.order COMMAND ${GPUKIT_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
                                  $<TARGET_FILE:numpy_order>)
set_tests_properties(numpy.tensors numpy.files numpy.order PROPERTIES LABELS numpy)

include(module.cmake)

if(NOT TARGET gpukit::fft OR NOT TARGET gpukit::linalg)
  gpukit_skip_test(numpy.spectra "the comparison of transforms and decompositions with NumPy's")
  return()
endif()
gpukit_add_executable(numpy_spectra spectra.cu)
target_link_libraries(numpy_spectra PRIVATE gpukit::fft gpukit::linalg)
add_test(NAME numpy.spectra COMMAND ${GPUKIT_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
                                    $<TARGET_FILE:numpy_spectra>)
set_tests_properties(numpy.spectra PROPERTIES LABELS numpy)
