# Builds the example module in examples/python, and passes arrays through it.

set(Python_EXECUTABLE ${GPUKIT_NUMPY_PYTHON})
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND OR NOT TARGET gpukit::dlpack)
  gpukit_skip_test(numpy.dlpack "the Python module, which needs python3-dev and DLPack")
  return()
endif()

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE own_nanobind
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
set(places ${own_nanobind} ${PROJECT_BINARY_DIR}/nanobind)
find_package(nanobind CONFIG QUIET PATHS ${places})
if(NOT nanobind_FOUND AND GPUKIT_DOWNLOAD)
  gpukit_conda_install(${PROJECT_BINARY_DIR}/nanobind nanobind=2.12)
  find_package(nanobind CONFIG QUIET PATHS ${places})
endif()
if(NOT nanobind_FOUND)
  gpukit_skip_test(numpy.dlpack "the Python module, which needs nanobind")
  return()
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/python module)
target_compile_options(nanobind-static PRIVATE -w)

function(add_module_test library cases)
  execute_process(COMMAND ${Python_EXECUTABLE} -c
                          "import importlib.util as u; exit(not u.find_spec('${library}'))"
                  RESULT_VARIABLE is_missing)
  if(is_missing)
    gpukit_skip_test(numpy.dlpack.${library} "the exchange with ${library}, which is not installed")
    return()
  endif()
  add_test(NAME numpy.dlpack.${library} COMMAND ${Python_EXECUTABLE}
           ${PROJECT_SOURCE_DIR}/examples/python/test_scaling.py ${cases})
  set_tests_properties(numpy.dlpack.${library} PROPERTIES LABELS numpy
                       ENVIRONMENT PYTHONPATH=$<TARGET_FILE_DIR:scaling>)
endfunction()

if(backend STREQUAL "cpu")
  add_module_test(numpy WithNumPy)
else()
  add_module_test(torch WithTorch)
  add_module_test(cupy WithCuPy)
endif()
