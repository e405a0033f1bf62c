# Compiles SOURCE with COMPILER. With an empty CASE that must succeed, with no message from gpukit.
# Otherwise it must print what each "// error:" or "// warning:" line of the case gives. It must
# fail if the case has errors, and succeed if it has only warnings.
cmake_minimum_required(VERSION 3.25)

set(expectation "// (error|warning): ([^\n]+)")
set(branch "")
if(NOT CASE STREQUAL "")
  file(READ ${SOURCE} text)
  string(REGEX MATCH "defined\\(CASE_${CASE}\\).*" branch "${text}")
  string(REGEX REPLACE "\n#(elif|else|endif).*" "" branch "${branch}")
  if(NOT branch MATCHES "${expectation}")
    message(FATAL_ERROR "${SOURCE}: CASE_${CASE} has no \"// error:\" or \"// warning:\" line.")
  endif()
  list(APPEND COMPILER -DCASE_${CASE})
  # Only nvcc's builds are warned, and one that makes warnings errors must still succeed.
  if(branch MATCHES "// warning: ")
    list(APPEND COMPILER -Werror=all-warnings -Xcompiler=-Werror)
  endif()
endif()

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILER} ${SOURCE} RESULT_VARIABLE status
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
message("${output}")

# A compiler may quote the source, and an expectation must not be found in its own comment.
string(REGEX REPLACE "${expectation}" "" output "${output}")

if(CASE STREQUAL "")
  if(NOT status EQUAL 0 OR output MATCHES "gpukit: ")
    message(FATAL_ERROR "${SOURCE} must compile, with no message, when no case is defined.")
  endif()
elseif(NOT branch MATCHES "// error: ")
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "CASE_${CASE} failed. It must compile, with a warning.")
  endif()
elseif(status EQUAL 0)
  message(FATAL_ERROR "CASE_${CASE} compiled. It must fail.")
endif()

while(branch MATCHES "${expectation}(.*)")
  set(expected "${CMAKE_MATCH_2}")
  set(branch "${CMAKE_MATCH_3}")
  if(NOT output MATCHES "${expected}")
    message(SEND_ERROR "CASE_${CASE} did not print: ${expected}")
  endif()
endwhile()
