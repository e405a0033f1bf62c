# What the scripts of this folder share. They run in its build directory.

include(${CMAKE_CURRENT_BINARY_DIR}/settings.cmake)
set(scratch ${CMAKE_CURRENT_BINARY_DIR})
set(unpacked "${scratch}/another place/gpukit-${version}")

# Any flag in a consumer's compile commands is then its own or gpukit's.
foreach(variable IN ITEMS CXXFLAGS CUDAFLAGS CMAKE_BUILD_TYPE)
  unset(ENV{${variable}})
endforeach()
set(ENV{LC_ALL} C)

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# expect(success|failure <regex> <command>...): the regex meets the output with CMake's wrapped
# lines joined.
function(expect outcome pattern)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "")
  execute_process(COMMAND ${arg_UNPARSED_ARGUMENTS}
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(seen failure)
  if(status EQUAL 0)
    set(seen success)
  endif()
  string(REGEX REPLACE "\n* +" " " unwrapped "${output}")
  if(NOT seen STREQUAL outcome OR NOT unwrapped MATCHES "${pattern}")
    list(JOIN arg_UNPARSED_ARGUMENTS " " command)
    message(FATAL_ERROR "Expected ${outcome} and \"${pattern}\" from\n ${command}\n"
                        "but it ended with ${status} and:\n${output}")
  endif()
endfunction()
