# Builds the consumer's mixed_sources with no CMake: by the README's command lines, with warnings.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(build ${scratch}/include_path)
set(sources ${CMAKE_CURRENT_LIST_DIR}/consumer/app/mixed_sources)
file(REMOVE_RECURSE ${build})
file(MAKE_DIRECTORY ${build})

if(backend STREQUAL "cuda")
  run(${cxx_for_cuda} ${warnings} -c ${sources}/main.cpp -o ${build}/main.o)
  run(${nvcc} ${nvcc_warnings} ${quick_nvcc} -c ${sources}/kernels.cu -o ${build}/kernels.o)
  set(link ${nvcc})
else()
  run(${cxx} ${warnings} -c ${sources}/main.cpp -o ${build}/main.o)
  run(${cxx} ${warnings} -x c++ -c ${sources}/kernels.cu -o ${build}/kernels.o)
  set(link ${cxx})
endif()

# Unoptimised, both files hold copies of gpukit's inline functions. The linker keeps the first, so
# each order tests one file's copies.
run(${link} ${build}/main.o ${build}/kernels.o -o ${build}/cpp_first)
run(${link} ${build}/kernels.o ${build}/main.o -o ${build}/cu_first)
