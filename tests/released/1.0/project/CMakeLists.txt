# A project that uses each of gpukit's CMake functions, keywords, targets and components, which
# ../build_ways.cmake configures and checks.
#
#   WAY         package, subdirectory or fetch
#   SOURCE      gpukit's source folder
#   EXPECTED    the back end that gpukit::gpukit should have
#   COMPONENTS  those that this machine can have, with commas between
cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES CXX)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(WAY STREQUAL "package")
  find_package(gpukit 1.0 REQUIRED COMPONENTS sort
               OPTIONAL_COMPONENTS linalg fft sparse distributed)
elseif(WAY STREQUAL "subdirectory")
  add_subdirectory(${SOURCE} gpukit)
else()
  include(FetchContent)
  FetchContent_Declare(gpukit SOURCE_DIR ${SOURCE})
  FetchContent_MakeAvailable(gpukit)
endif()

foreach(name IN ITEMS gpukit cpu cuda nvtx cpu_sort cuda_sort)
  if(NOT TARGET gpukit::${name})
    message(SEND_ERROR "There is no target gpukit::${name}.")
  endif()
endforeach()
string(REPLACE "," ";" COMPONENTS "${COMPONENTS}")
foreach(name IN LISTS COMPONENTS)
  if(NOT TARGET gpukit::${name} OR NOT TARGET gpukit::${EXPECTED}_${name})
    message(SEND_ERROR "The component ${name} lacks a target.")
  elseif(WAY STREQUAL "package" AND NOT gpukit_${name}_FOUND)
    message(SEND_ERROR "gpukit_${name}_FOUND is not set.")
  endif()
endforeach()

foreach(type IN ITEMS STATIC SHARED MODULE OBJECT)
  gpukit_add_library(library_${type} ${type} BACKEND ${EXPECTED} host.cpp)
  get_target_property(actual library_${type} TYPE)
  if(NOT actual STREQUAL "${type}_LIBRARY")
    message(SEND_ERROR "A ${type} library is a ${actual}.")
  endif()
endforeach()
gpukit_add_executable(program program.cu)
gpukit_add_executable(traced BACKEND ${EXPECTED} program.cu)
target_link_libraries(traced PRIVATE gpukit::nvtx gpukit::sort)
gpukit_add_library(races CHECK races host.cpp)
gpukit_add_executable(memory CHECK memory host.cpp)
add_library(linked host.cpp)
target_link_libraries(linked PRIVATE gpukit::gpukit)
