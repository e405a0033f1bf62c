# gpukit_add_run_test(<name> COMMAND <program> <argument>... [EXIT_CODE <n>] [OUTPUT <regex>]
#                     [LABELS <label>...])
#
# Adds a test of both a command's exit code (0 by default) and its output. CTest alone checks one.
function(gpukit_add_run_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXIT_CODE;OUTPUT" "COMMAND;LABELS")
  if(NOT DEFINED arg_EXIT_CODE)
    set(arg_EXIT_CODE 0)
  endif()
  add_test(NAME ${name}
           COMMAND ${CMAKE_COMMAND} "-DCOMMAND_LINE=${arg_COMMAND}" -DEXIT_CODE=${arg_EXIT_CODE}
                   "-DOUTPUT=${arg_OUTPUT}" -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/expect_run.cmake)
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}")
endfunction()
