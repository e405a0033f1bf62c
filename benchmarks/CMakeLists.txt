# Each NAME.cu here is the program benchmark_NAME. The target "benchmarks" builds them all.

if(NOT backend STREQUAL "cuda")
  message(FATAL_ERROR "GPUKIT_BUILD_BENCHMARKS needs CUDA. Use the \"cuda\" or \"gpu\" preset.")
endif()

add_custom_target(benchmarks)

file(GLOB sources CONFIGURE_DEPENDS *.cu *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  set(target benchmark_${name})
  if(name STREQUAL "compile_time")
    # It times nvcc on the files in compile_time/, and does not use gpukit itself.
    add_executable(${target} ${source})
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_compile_definitions(${target} PRIVATE
      GPUKIT_NVCC="${CMAKE_CUDA_COMPILER}" GPUKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  elseif(name STREQUAL "cpu_backend")
    gpukit_add_executable(${target} BACKEND cpu ${source})
    target_compile_options(${target} PRIVATE -O3)
  else()
    gpukit_add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE CUDA::cublas)
    # CMake leaves nvcc's own library folder out of the run path, though the loader may not know it.
    target_link_options(${target} PRIVATE "LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}")
  endif()
  add_dependencies(benchmarks ${target})
endforeach()
