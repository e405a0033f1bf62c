# Compiles SOURCE with COMPILER. With an empty CASE that must succeed. Otherwise it must fail, with
# the message that the case's "// error:" line gives.
cmake_minimum_required(VERSION 3.25)

if(NOT CASE STREQUAL "")
  file(READ ${SOURCE} text)
  if(NOT text MATCHES "defined\\(CASE_${CASE}\\)[^\n]*\n( *//[^\n]*\n)* *// error: ([^\n]+)\n")
    message(FATAL_ERROR "${SOURCE}: CASE_${CASE} has no \"// error:\" line.")
  endif()
  set(expected "${CMAKE_MATCH_2}")
  list(APPEND COMPILER -DCASE_${CASE})
endif()

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILER} ${SOURCE} RESULT_VARIABLE status
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
message("${output}")

# A compiler may quote the source, and the expectation must not be found in its own comment.
string(REGEX REPLACE "// error: [^\n]*" "" output "${output}")

if(CASE STREQUAL "")
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${SOURCE} must compile when no case is defined.")
  endif()
elseif(status EQUAL 0)
  message(FATAL_ERROR "CASE_${CASE} compiled. It must fail with: ${expected}")
elseif(NOT output MATCHES "${expected}")
  message(FATAL_ERROR "CASE_${CASE} failed, but not with: ${expected}")
endif()
