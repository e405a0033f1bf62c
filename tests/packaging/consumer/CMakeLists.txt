# A user's project. build_consumer.cmake sets the variables in capitals.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(BACKEND STREQUAL "cuda" AND NOT ENABLE_CUDA_LATE)
  enable_language(CUDA)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(METHOD STREQUAL "find_package")
  find_package(gpukit REQUIRED ${COMPONENTS})
  find_package(gpukit REQUIRED)  # as when a dependency uses gpukit too
else()
  include(FetchContent)
  FetchContent_Declare(gpukit SOURCE_DIR ${FETCHCONTENT_SOURCE_DIR_GPUKIT})
  FetchContent_MakeAvailable(gpukit)
endif()

gpukit_add_executable(consumer ../../../examples/00_readme.cu)
foreach(component IN LISTS COMPONENTS)
  target_link_libraries(consumer PRIVATE gpukit::${component})
endforeach()

if(ENABLE_CUDA_LATE)
  enable_language(CUDA)
endif()
