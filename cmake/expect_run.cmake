# Runs COMMAND_LINE. Fails unless it exits with EXIT_CODE (a number, or "failure" for any but 0)
# and its output matches the regular expression OUTPUT.
cmake_minimum_required(VERSION 3.25)

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMMAND_LINE} RESULT_VARIABLE status
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
message("${output}")

if(NOT (status STREQUAL EXIT_CODE OR (EXIT_CODE STREQUAL "failure" AND status GREATER 0)))
  message(FATAL_ERROR "The exit code was \"${status}\". Expected: ${EXIT_CODE}")
endif()
if(NOT OUTPUT STREQUAL "" AND NOT output MATCHES "${OUTPUT}")
  message(FATAL_ERROR "The output does not match: ${OUTPUT}")
endif()
