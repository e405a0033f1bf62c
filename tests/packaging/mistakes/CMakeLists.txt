# A project that sets gpukit up as the variables in capitals say. refusals.cmake configures it.
cmake_minimum_required(VERSION 3.25)
project(mistakes LANGUAGES CXX)

cmake_language(EVAL CODE "${BEFORE}")
if(PRETENDED_NVCC)
  set(CMAKE_CUDA_COMPILER_VERSION ${PRETENDED_NVCC})
endif()

if(SUBPROJECT)
  add_subdirectory(${SUBPROJECT} gpukit)
else()
  string(REPLACE " " ";" arguments "${FIND}")
  find_package(gpukit ${arguments} PATHS ${INSTALLED} NO_DEFAULT_PATH)
endif()

add_subdirectory(app)
cmake_language(EVAL CODE "${AFTER}")
