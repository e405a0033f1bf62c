# The CMake functions that gpukit gives its consumers, installed or as a subproject.

cmake_policy(PUSH)
# A target keeps the policies of the function that made it. This one passes "-x c++" for .cu files.
cmake_policy(SET CMP0119 NEW)

if(NOT DEFINED GPUKIT_BACKEND)
  set(GPUKIT_BACKEND auto CACHE STRING "The back end behind gpukit::gpukit: auto, cuda or cpu")
  set_property(CACHE GPUKIT_BACKEND PROPERTY STRINGS auto cuda cpu)
endif()
if(NOT GPUKIT_BACKEND MATCHES "^(auto|cuda|cpu)$")
  message(FATAL_ERROR "GPUKIT_BACKEND is \"${GPUKIT_BACKEND}\". It must be auto, cuda or cpu.")
endif()

# gpukit_add_executable(<name> [BACKEND cuda|cpu] [CHECK all|races|memory] [PROFILE]
#                       [STRICT_DEVICE_CALLS] <source>...)
#
# Adds a program that links gpukit. Its .cu files go to nvcc on the CUDA back end, and to the C++
# compiler on the CPU back end. The default back end is that of gpukit::gpukit.
#
# CHECK all and PROFILE build it as "gpukit check" and "gpukit profile" do, so that it reports on
# itself when it ends. CHECK races and CHECK memory build it under ThreadSanitizer and
# AddressSanitizer. All are for the CPU back end.
#
# STRICT_DEVICE_CALLS makes it an error for a GPUKIT_FN function to call one that only the host has.
# nvcc otherwise warns, and builds a kernel that does nothing. The CPU back end cannot tell.
function(gpukit_add_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRICT_DEVICE_CALLS;PROFILE" "BACKEND;CHECK" "")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  _gpukit_use_strict_device_calls(${name})
  _gpukit_use_check(${name} PRIVATE)
  _gpukit_use_backend(${name} PRIVATE "${arg_BACKEND}")
endfunction()

# gpukit_add_library(<name> [STATIC|SHARED|MODULE|OBJECT] [BACKEND cuda|cpu]
#                    [CHECK all|races|memory] [PROFILE] [STRICT_DEVICE_CALLS] <source>...)
#
# The same for a library. Whatever links the library gets its BACKEND and its sanitizer too, but must
# repeat CHECK all or PROFILE.
function(gpukit_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRICT_DEVICE_CALLS;PROFILE" "BACKEND;CHECK" "")
  add_library(${name} ${arg_UNPARSED_ARGUMENTS})
  _gpukit_use_strict_device_calls(${name})
  _gpukit_use_check(${name} PUBLIC)
  _gpukit_use_backend(${name} PUBLIC "${arg_BACKEND}")
endfunction()

# Reads the caller's arg_STRICT_DEVICE_CALLS.
function(_gpukit_use_strict_device_calls target)
  if(arg_STRICT_DEVICE_CALLS)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--Werror=cross-execution-space-call>")
  endif()
endfunction()

# Reads the caller's arg_CHECK and arg_PROFILE, and sets its arg_BACKEND.
function(_gpukit_use_check target scope)
  if(arg_PROFILE AND DEFINED arg_CHECK)
    message(FATAL_ERROR "${target} has both CHECK and PROFILE. Make one target for each.")
  elseif(arg_PROFILE)
    set(listener profile)
  elseif(NOT DEFINED arg_CHECK AND NOT "CHECK" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    return()
  elseif(arg_CHECK STREQUAL "all")
    set(listener check)
  elseif(arg_CHECK STREQUAL "races")
    set(sanitizers -fsanitize=thread)
  elseif(arg_CHECK STREQUAL "memory")
    # AddressSanitizer cannot see past a __shared__ array, nor the misalignment that faults on a GPU.
    set(sanitizers -fsanitize=address,bounds,alignment -fno-sanitize-recover=all)
    target_compile_definitions(${target} ${scope} GPUKIT_CHECK_BOUNDS)
  else()
    message(FATAL_ERROR "The CHECK of ${target} is \"${arg_CHECK}\". It must be races or memory, or all.")
  endif()
  if(arg_BACKEND STREQUAL "cuda")
    message(FATAL_ERROR "${target} has a CHECK, which needs the CPU back end, or PROFILE, which does "
                        "too. On a GPU, run the program under compute-sanitizer or ncu.")
  endif()
  set(arg_BACKEND cpu PARENT_SCOPE)
  if(DEFINED listener)
    _gpukit_use_observer(${target} ${scope} ${listener})
  else()
    target_compile_options(${target} ${scope} ${sanitizers} -g -fno-omit-frame-pointer
                           $<$<PLATFORM_ID:Linux>:-fstack-clash-protection>)
    target_link_options(${target} ${scope} ${sanitizers})
  endif()
endfunction()

# The gpukit command compiles the target's files. It is built for the first target that needs it.
function(_gpukit_use_observer target scope listener)
  get_target_property(type ${target} TYPE)
  if(NOT CMAKE_GENERATOR MATCHES "Make|Ninja")
    message(FATAL_ERROR "CHECK all and PROFILE need a Makefile or Ninja generator.")
  elseif(type MATCHES "SHARED|MODULE")
    message(FATAL_ERROR "With CHECK all or PROFILE, ${target} must be a STATIC or OBJECT library.")
  endif()
  if(NOT TARGET gpukit_command)
    set(gpukit_command_root ${CMAKE_BINARY_DIR}/gpukit-command)
    set(sources ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tools)  # Where they are installed.
    if(NOT EXISTS ${sources})
      cmake_path(SET sources NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tools)
    endif()
    add_subdirectory(${sources} ${gpukit_command_root} EXCLUDE_FROM_ALL)
  endif()
  get_target_property(command gpukit_command GPUKIT_FILE)
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${command};--launch-${listener}"
                        C_COMPILER_LAUNCHER "${command};--launch-${listener}" CXX_SCAN_FOR_MODULES OFF)
  add_dependencies(${target} gpukit_command)
  target_link_libraries(${target} ${scope} gpukit_${listener})
  # A target that links this one without the same option gets an #error that says so.
  set_target_properties(${target} PROPERTIES GPUKIT_LISTENER ${listener})
  set(agrees "$<STREQUAL:$<TARGET_PROPERTY:GPUKIT_LISTENER>,${listener}>")
  target_compile_definitions(${target} INTERFACE "$<$<NOT:${agrees}>:GPUKIT_NEEDS_OBSERVER>")
endfunction()

function(_gpukit_use_backend target scope backend)
  if(backend STREQUAL "")
    get_target_property(backend gpukit::gpukit GPUKIT_BACKEND)
  elseif(NOT backend MATCHES "^(cuda|cpu)$")
    message(FATAL_ERROR "The BACKEND of ${target} is \"${backend}\". It must be cuda or cpu.")
  endif()
  target_link_libraries(${target} ${scope} gpukit::${backend})

  get_target_property(kernels ${target} SOURCES)
  list(FILTER kernels INCLUDE REGEX "\\.cu$")
  if(backend STREQUAL "cpu")
    set(language CXX)
  elseif(kernels AND NOT CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "${target} uses the CUDA back end, but the CUDA language is not enabled. "
                        "Add CUDA to the LANGUAGES of project().")
  else()
    set(language CUDA)
  endif()

  # A file has one language in a directory, so a second use would change the first target.
  foreach(kernel IN LISTS kernels)
    get_source_file_property(earlier ${kernel} GPUKIT_BACKEND)
    if(earlier AND NOT earlier STREQUAL backend)
      message(FATAL_ERROR "${kernel} is built for both back ends in one directory, which CMake "
                          "cannot do. Move ${target} to another directory.")
    endif()
    set_source_files_properties(${kernel} PROPERTIES LANGUAGE ${language} GPUKIT_BACKEND ${backend})
  endforeach()
endfunction()

# Sets <result> to the back end of gpukit::gpukit, cuda or cpu, and says which.
function(_gpukit_choose_backend result)
  if(GPUKIT_BACKEND STREQUAL "cpu")
    set(${result} cpu PARENT_SCOPE)
    message(STATUS "gpukit: using the CPU back end (GPUKIT_BACKEND is cpu)")
  elseif(CMAKE_CUDA_COMPILER_LOADED)
    _gpukit_check_toolkit()
    set(${result} cuda PARENT_SCOPE)
    message(STATUS "gpukit: using the CUDA back end (architectures ${CMAKE_CUDA_ARCHITECTURES})")
  elseif(GPUKIT_BACKEND STREQUAL "cuda")
    message(FATAL_ERROR "GPUKIT_BACKEND is cuda, but the CUDA language is not enabled. "
                        "Add CUDA to the LANGUAGES of project().")
  else()
    set(${result} cpu PARENT_SCOPE)
    message(STATUS "gpukit: using the CPU back end (the CUDA language is not enabled)")
    cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL _gpukit_refuse_late_cuda)
  endif()
endfunction()

# A distribution's own nvcc is often too old, and would fail deep inside a header.
function(_gpukit_check_toolkit)
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.6)
    message(FATAL_ERROR "gpukit needs CUDA 12.6 or newer, and ${CMAKE_CUDA_COMPILER} is "
                        "${CMAKE_CUDA_COMPILER_VERSION}. Set CMAKE_CUDA_COMPILER to a newer nvcc, "
                        "or GPUKIT_BACKEND to cpu.")
  elseif(NOT TARGET CUDA::cudart AND NOT TARGET CUDA::cudart_static)
    message(FATAL_ERROR "The CUDA language is enabled, but the CUDA runtime was not found. Install "
                        "the whole CUDA toolkit, or set GPUKIT_BACKEND to cpu.")
  endif()
endfunction()

# Otherwise the program would be built for the CPU while its author believes that it uses the GPU.
function(_gpukit_refuse_late_cuda)
  if(CMAKE_CUDA_COMPILER_LOADED)
    message(FATAL_ERROR "CUDA was enabled after gpukit had chosen the CPU back end. Enable CUDA "
                        "before finding gpukit, or set GPUKIT_BACKEND to cpu.")
  endif()
endfunction()

cmake_policy(POP)
