# Each NAME.cu here is the program benchmark_NAME. The target "benchmarks" builds them all, and
# "figures" runs them and rewrites docs/performance.md.

if(NOT backend STREQUAL "cuda")
  message(FATAL_ERROR "GPUKIT_BUILD_BENCHMARKS needs CUDA. Use the \"cuda\" or \"gpu\" preset.")
endif()

add_custom_target(benchmarks)
add_custom_target(figures
  COMMAND ${CMAKE_COMMAND} -E env ${mpi_environment}
          ${CMAKE_CURRENT_SOURCE_DIR}/publish.py --run ${PROJECT_BINARY_DIR}
  USES_TERMINAL VERBATIM)
add_dependencies(figures benchmarks)

file(GLOB sources CONFIGURE_DEPENDS *.cu *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  set(target benchmark_${name})
  set(missing "${gpukit_linalg_MISSING}${gpukit_fft_MISSING}${gpukit_sparse_MISSING}")
  if(name STREQUAL "libraries" AND NOT missing STREQUAL "")
    message(STATUS "gpukit: leaving out ${target}, which needs cuSOLVER, cuFFT and cuSPARSE.")
    continue()
  endif()
  if(name STREQUAL "distributed" AND gpukit_distributed_MISSING)
    message(STATUS "gpukit: leaving out ${target}: ${gpukit_distributed_MISSING}.")
    continue()
  endif()
  if(name STREQUAL "compile_time")
    # It times nvcc on the files in compile_time/, and does not use gpukit itself.
    add_executable(${target} ${source})
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_compile_definitions(${target} PRIVATE
      GPUKIT_NVCC="${CMAKE_CUDA_COMPILER}" GPUKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  elseif(name MATCHES "^(cpu_backend|distributed)$")
    gpukit_add_executable(${target} BACKEND cpu ${source})
    target_compile_options(${target} PRIVATE -O3)
    if(name STREQUAL "distributed")
      target_link_libraries(${target} PRIVATE gpukit::cpu_distributed)
    endif()
  else()
    gpukit_add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE CUDA::cublas)
    if(name STREQUAL "libraries")
      target_link_libraries(${target} PRIVATE gpukit::linalg gpukit::fft gpukit::sparse gpukit::sort)
    endif()
  endif()
  add_dependencies(benchmarks ${target})
endforeach()
