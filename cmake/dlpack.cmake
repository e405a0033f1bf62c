# Provides dlpack::dlpack for the tests, if it can: the installed DLPack, else conda-forge's.

include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)

set(own_dlpack ${PROJECT_BINARY_DIR}/dlpack)
find_package(dlpack QUIET NO_MODULE HINTS ${own_dlpack})
if(NOT dlpack_FOUND)
  gpukit_conda_install(${own_dlpack} dlpack=1.3)
  find_package(dlpack QUIET NO_MODULE HINTS ${own_dlpack})
endif()
