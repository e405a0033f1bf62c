include(${PROJECT_SOURCE_DIR}/cmake/catch2.cmake)
if(NOT TARGET Catch2::Catch2WithMain)
  message(STATUS "gpukit: leaving out the tests, which need Catch2 3.4. Install it, or set "
                 "GPUKIT_DOWNLOAD.")
  return()
endif()

# The tests take far longer to compile than to run. nvcc optimises device code fully at any level.
string(REPLACE -O3 -Og CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE -O3 -O1 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

# Command lines for the tests that run a compiler themselves.
set(cxx ${CMAKE_CXX_COMPILER} -std=c++20 -pthread -I${PROJECT_SOURCE_DIR}/include)
if(CUDAToolkit_FOUND)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit_includes)
  set(cxx_for_cuda ${cxx} -DGPUKIT_BACKEND_CUDA ${toolkit_includes})
endif()
if(backend STREQUAL "cuda")
  set(nvcc ${CMAKE_CUDA_COMPILER} -std=c++20 --extended-lambda --expt-relaxed-constexpr
           --Werror=cross-execution-space-call -I${PROJECT_SOURCE_DIR}/include)
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND nvcc -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
endif()

include(tools/unit_tests.cmake)
include(tools/compile_fail.cmake)
include(tools/headers.cmake)
add_subdirectory(distributed)
gpukit_skip_test(slurm.needs_root
                 "the Slurm test, which starts daemons as root; \".ci/run slurm\" runs it")
if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG}" MATCHES -fsanitize)
  add_subdirectory(command)
  add_subdirectory(packaging)
  add_subdirectory(nvtx)
  add_subdirectory(numpy)
  if(backend STREQUAL "cpu")
    add_subdirectory(checking)
  endif()
  if(backend STREQUAL "cpu" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    gpukit_add_run_test(codegen.loop_after_calls
      COMMAND ${cxx} -O1 -ftree-vectorize -fopt-info-vec-optimized -S -o loop_after_calls.s
              ${CMAKE_CURRENT_SOURCE_DIR}/codegen/loop_after_calls.cpp
      OUTPUT "loop_after_calls.cpp:[0-9:]+ optimized: loop vectorized" LABELS codegen no_gpu)
  endif()
endif()

# Programs that test what happens before and after main(). Each must succeed in silence.
file(GLOB programs CONFIGURE_DEPENDS programs/*.cu)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  gpukit_add_executable(program_${name} ${source})
  gpukit_add_run_test(program.${name} COMMAND $<TARGET_FILE:program_${name}> OUTPUT "^$"
                      LABELS program)
  set_tests_properties(program.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipping")
  if(name STREQUAL "fast_math")
    target_compile_options(program_${name} PRIVATE
      "$<IF:$<COMPILE_LANGUAGE:CUDA>,--use_fast_math;-Xcompiler=-ffast-math,-O2;-ffast-math>")
  elseif(name STREQUAL "no_device")
    set_tests_properties(program.${name} PROPERTIES
      ENVIRONMENT CUDA_VISIBLE_DEVICES= LABELS "program;no_gpu")
  endif()
endforeach()

# The assembler is silent unless a kernel keeps registers in memory, or serialises its tensor-core
# instructions. Either would halve its speed and leave it right.
if(backend STREQUAL "cuda" AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  foreach(architecture IN ITEMS 80 90a)
    gpukit_add_run_test(codegen.matmul.sm_${architecture}
      COMMAND ${nvcc} -gencode=arch=compute_${architecture},code=sm_${architecture} -cubin
              -Xptxas=--warn-on-local-memory-usage -o matmul_${architecture}.cubin
              ${CMAKE_CURRENT_SOURCE_DIR}/codegen/matmul.cu
      OUTPUT "^$" LABELS codegen no_gpu)
  endforeach()
endif()

if(backend STREQUAL "cuda")
  set(narrowing ${CMAKE_CURRENT_SOURCE_DIR}/codegen/narrowing.cu)
  gpukit_add_run_test(codegen.narrowing.sm_75
    COMMAND ${nvcc} -arch=sm_75 -ptx -o - ${narrowing}
    OUTPUT "cvt.rn.f16.f32" LABELS codegen no_gpu)
  set_tests_properties(codegen.narrowing.sm_75 PROPERTIES FAIL_REGULAR_EXPRESSION "cvt.rn.bf16")
  gpukit_add_run_test(codegen.narrowing.sm_80
    COMMAND ${nvcc} -arch=sm_80 -ptx -o - ${narrowing}
    OUTPUT "cvt.rn.f16.f32.*cvt.rn.bf16.f32" LABELS codegen no_gpu)
  gpukit_add_run_test(codegen.normal_packs
    COMMAND ${nvcc} -arch=sm_80 -ptx -o - ${CMAKE_CURRENT_SOURCE_DIR}/codegen/normal_packs.cu
    OUTPUT "sqrt.rn.*sqrt.rn" LABELS codegen no_gpu)
  set_tests_properties(codegen.normal_packs
                       PROPERTIES FAIL_REGULAR_EXPRESSION "sqrt.rn.*sqrt.rn.*sqrt.rn")
endif()

foreach(check IN ITEMS layering layering_rules messages messages_rules readme released)
  add_test(NAME source.${check}
           COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/tools/check_${check}.cmake)
  set_tests_properties(source.${check} PROPERTIES LABELS "source;no_gpu")
endforeach()

add_subdirectory(no_device)
add_subdirectory(soak)
# That folder cannot change, and lowers only -O1 to -O3.
block()
  string(REPLACE -Og -O0 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  add_subdirectory(released/1.0)
endblock()
