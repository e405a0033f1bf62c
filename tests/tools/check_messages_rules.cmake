# Shows that check_messages.cmake finds a message with no case, in a small made-up library.
cmake_minimum_required(VERSION 3.25)

set(root ${CMAKE_CURRENT_BINARY_DIR}/messages_rules)
file(WRITE ${root}/include/a.hpp [=[
static_assert(a, "gpukit: x[i] is wrong; use "
                 "get");
[[deprecated("gpukit: y is wrong")]] void f();
void g() { printf("gpukit: at run time %d", 1); }
]=])

# Checks the library against <cases>. An empty <untested> means that it must pass.
function(expect cases untested)
  file(WRITE ${root}/tests/compile_fail/a.cu "${cases}\n")
  execute_process(
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} -P ${CMAKE_CURRENT_LIST_DIR}/check_messages.cmake
    RESULT_VARIABLE status ERROR_VARIABLE output)
  if(untested STREQUAL "")
    if(NOT status EQUAL 0)
      message(SEND_ERROR "${cases} should be enough, but:\n${output}")
    endif()
  elseif(status EQUAL 0 OR NOT output MATCHES "no case expects \"gpukit: ${untested}")
    message(SEND_ERROR "${cases} should leave ${untested} untested, but:\n${output}")
  endif()
endfunction()

expect("// error: wrong; use get\n// warning: [y] is wrong" "")
expect("// error: use get" y)
expect("// warning: y is wrong" x)
expect("// error: is wrong\n// warning: y is wrong" x)
