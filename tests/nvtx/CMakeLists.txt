# Runs programs that link gpukit::nvtx under a stand-in for a profiler, which prints their ranges.

if(NOT TARGET CUDA::toolkit)
  message(STATUS "gpukit: no CUDA toolkit, so no NVTX tests")
  return()
endif()

string(REPLACE -Og -O0 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE -O1 -O0 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

add_library(nvtx_recorder MODULE recorder.cpp)
target_link_libraries(nvtx_recorder PRIVATE CUDA::toolkit)

function(add_range_test name source backend ranges)
  gpukit_add_executable(nvtx_${name} BACKEND ${backend} ${source})
  target_link_libraries(nvtx_${name} PRIVATE gpukit::nvtx)
  gpukit_add_run_test(nvtx.${name} COMMAND $<TARGET_FILE:nvtx_${name}> OUTPUT "^${ranges}$"
                      LABELS nvtx no_gpu)
  set_tests_properties(nvtx.${name} PROPERTIES
    ENVIRONMENT NVTX_INJECTION64_PATH=$<TARGET_FILE:nvtx_recorder>)
endfunction()

if(backend STREQUAL "cuda")
  add_range_test(with_nvcc with_nvcc.cu cuda " gpukit/launch end")
endif()

set(ranges "")
foreach(call IN ITEMS construct copy copy_async assign assign eval fill transform for_each_index
                      launch launch_async synchronize get set to_host resize sum dot any_of find
                      inclusive_scan histogram matmul copy tune)
  string(APPEND ranges " gpukit/${call} end")
endforeach()
string(APPEND ranges " gpukit/graph::record gpukit/fill end end gpukit/graph::run end"
                     " gpukit/benchmark gpukit/sum end end")
add_range_test(calls calls.cpp cpu "${ranges}")
