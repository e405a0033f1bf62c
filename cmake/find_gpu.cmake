# gpukit_find_gpus(<architectures> <description>)
#
# Sets <architectures> to those of the usable GPUs, in CMake's spelling, or to nothing. Sets
# <description> to their names, or to the reason why there is none. It asks the CUDA runtime rather
# than nvidia-smi, so a driver that is too old, or a card hidden from this job, does not count.
function(gpukit_find_gpus architectures description)
  set(${architectures} "" PARENT_SCOPE)

  find_package(CUDAToolkit QUIET)
  if(NOT CUDAToolkit_FOUND)
    set(${description} "no CUDA toolkit was found" PARENT_SCOPE)
    return()
  endif()
  if(CUDAToolkit_VERSION VERSION_LESS 12.6)
    set(${description} "CUDA ${CUDAToolkit_VERSION} is older than the 12.6 needed" PARENT_SCOPE)
    return()
  endif()
  if(CMAKE_CROSSCOMPILING)
    set(${description} "no GPU is looked for when cross-compiling" PARENT_SCOPE)
    return()
  endif()

  try_run(status compiled SOURCES ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/list_gpus.cpp NO_CACHE
          LINK_LIBRARIES CUDA::cudart_static
          COMPILE_OUTPUT_VARIABLE log RUN_OUTPUT_VARIABLE output)
  string(STRIP "${output}" output)
  if(NOT compiled)
    set(${description} "no program could be linked with the CUDA runtime:\n${log}" PARENT_SCOPE)
    return()
  endif()
  if(NOT status EQUAL 0)
    set(${description} "no usable GPU was found (${output})" PARENT_SCOPE)
    return()
  endif()

  string(REPLACE "\n" ";" gpus "${output}")
  list(REMOVE_DUPLICATES gpus)
  list(JOIN gpus ", " names)
  set(${description} "found ${names}" PARENT_SCOPE)

  list(TRANSFORM gpus REPLACE "^.*\\(sm_([0-9]+)\\)$" "\\1")
  # Hopper's tensor-core and bulk-copy instructions exist only under the "a" suffix.
  list(TRANSFORM gpus REPLACE "^90$" "90a")
  list(REMOVE_DUPLICATES gpus)
  set(${architectures} ${gpus} PARENT_SCOPE)
endfunction()
