# gpukit_find_gpus(<architectures> <description>)
#
# Sets <architectures> to those of the usable GPUs, in CMake's spelling, or to nothing. Sets
# <description> to their names, or to the reason why there is none. It asks the CUDA runtime rather
# than nvidia-smi, so a driver that is too old, or a card hidden from this job, does not count.
# Nor does a card that gpukit or nvcc cannot build for.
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
  # The first of these is the nvcc that the build will use.
  set(compilers ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} ${CUDAToolkit_NVCC_EXECUTABLE} nvcc)
  list(GET compilers 0 nvcc)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE codes ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" buildable "${codes}")
  gpukit_choose_architectures(chosen summary "${gpus}" "${buildable}")
  set(${architectures} "${chosen}" PARENT_SCOPE)
  set(${description} "${summary}" PARENT_SCOPE)
endfunction()

# gpukit_choose_architectures(<architectures> <description> <gpus> <buildable>)
#
# Sets the results of gpukit_find_gpus from <gpus>, a list of "NAME (sm_NN)", and <buildable>, the
# numbers that nvcc accepts. If nvcc did not say, that list is empty and rules nothing out.
function(gpukit_choose_architectures architectures description gpus buildable)
  list(REMOVE_DUPLICATES gpus)
  list(SORT buildable COMPARE NATURAL)
  set(chosen "")
  set(names "")
  foreach(gpu IN LISTS gpus)
    string(REGEX REPLACE "^.*\\(sm_([0-9]+)\\)$" "\\1" own "${gpu}")
    set(nearest "")
    foreach(number IN LISTS buildable)
      if(number LESS_EQUAL own)
        set(nearest ${number})
      endif()
    endforeach()

    if(own LESS 70)
      string(APPEND gpu ", which is older than the sm_70 that gpukit needs")
    elseif(own EQUAL 90)
      # Hopper's tensor-core and bulk-copy instructions exist only under the "a" suffix.
      list(APPEND chosen 90a)
    elseif(NOT buildable OR nearest EQUAL own)
      list(APPEND chosen ${own})
    elseif(nearest)
      # The card is newer than nvcc. The driver compiles an older card's PTX for it.
      list(APPEND chosen ${nearest}-virtual)
    else()
      string(APPEND gpu ", which this CUDA toolkit has dropped (CUDA 12 builds for it)")
    endif()
    list(APPEND names "${gpu}")
  endforeach()

  list(REMOVE_DUPLICATES chosen)
  list(JOIN names ", and " names)
  set(${architectures} "${chosen}" PARENT_SCOPE)
  if(chosen)
    set(${description} "found ${names}" PARENT_SCOPE)
  else()
    set(${description} "no usable GPU was found, only ${names}" PARENT_SCOPE)
  endif()
endfunction()
