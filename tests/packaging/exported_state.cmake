# PROGRAM must export gpukit's state, and none of its functions.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND ${NM} --defined-only --dynamic ${PROGRAM} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "scoped_queue" OR symbols MATCHES " [TW] [^\n]*gpukit")
  message(FATAL_ERROR "${PROGRAM} exports:\n${symbols}")
endif()
