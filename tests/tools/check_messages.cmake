# Checks that each compile-time message of ROOT/include has a case in ROOT/tests/compile_fail.
#
# A message is a string that starts "gpukit: " and ends a static_assert or a [[deprecated]]. A case
# counts if its "// error:" or "// warning:" pattern matches that message and no different one.
#
#   cmake -DROOT=. -P tests/tools/check_messages.cmake
cmake_minimum_required(VERSION 3.25)

# A CMake list cannot hold semicolons or square brackets, so its items spell them out.
function(read_escaped file result)
  file(READ ${file} text)
  string(REPLACE ";" "<semicolon>" text "${text}")
  string(REPLACE "[" "<open>" text "${text}")
  string(REPLACE "]" "<close>" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(unescape text result)
  string(REPLACE "<semicolon>" ";" text "${text}")
  string(REPLACE "<open>" "[" text "${text}")
  string(REPLACE "<close>" "]" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

get_filename_component(ROOT ${ROOT} ABSOLUTE)

set(messages "")  # their hashes
file(GLOB_RECURSE headers RELATIVE ${ROOT} ${ROOT}/include/*.hpp)
foreach(header IN LISTS headers)
  read_escaped(${ROOT}/${header} text)
  string(REGEX REPLACE "\"\n *\"" "" text "${text}")  # joins the pieces of a long string
  string(REGEX MATCHALL "\"gpukit: [^\n]*\"\\)(<semicolon>|<close>)" found "${text}")
  foreach(item IN LISTS found)
    string(REGEX REPLACE "^\"(.*)\"\\)<[a-z]+>$" "\\1" item "${item}")
    string(MD5 hash "${item}")
    list(APPEND messages ${hash})
    unescape("${item}" text_${hash})
    set(header_${hash} ${header})
  endforeach()
endforeach()
list(REMOVE_DUPLICATES messages)
if(NOT messages)
  message(FATAL_ERROR "${ROOT}/include has no messages, so this check must be misreading it.")
endif()

set(untested ${messages})
file(GLOB case_files ${ROOT}/tests/compile_fail/*.cu ${ROOT}/tests/compile_fail/*.cpp)
foreach(file IN LISTS case_files)
  read_escaped(${file} text)
  string(REGEX MATCHALL "// (error|warning): [^\n]+" lines "${text}")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^// [a-z]+: (.*)$" "\\1" pattern "${line}")
    unescape("${pattern}" pattern)
    set(matched "")
    foreach(hash IN LISTS messages)
      if(text_${hash} MATCHES "${pattern}")
        list(APPEND matched ${hash})
      endif()
    endforeach()
    list(LENGTH matched count)
    if(count EQUAL 1)
      list(REMOVE_ITEM untested ${matched})
    endif()
  endforeach()
endforeach()

foreach(hash IN LISTS untested)
  message("${header_${hash}}: no case expects \"${text_${hash}}\"")
endforeach()
if(untested)
  message(FATAL_ERROR "Each message needs a case in tests/compile_fail whose pattern fits it alone.")
endif()
list(LENGTH messages count)
message("${count} messages have a case.")
