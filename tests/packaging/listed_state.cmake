# exports.list must name each variable that the headers mark as shared, and no other.
cmake_minimum_required(VERSION 3.25)

set(library ${CMAKE_CURRENT_LIST_DIR}/../../include/gpukit)
set(name "([A-Za-z_]+)")

set(shared "")
file(GLOB_RECURSE headers ${library}/*.hpp)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  # A CMake list cannot hold these three characters. After a variable's name, each means the same.
  string(REGEX REPLACE "[][;]" " =" text "${text}")
  string(REGEX MATCHALL "\n *(GPUKIT_SHARED_STATE inline constinit|GPUKIT_THREAD_STATE) [^\n={]*" variables "${text}")
  # A marked function, up to the first closing brace that is not nested in it.
  string(REGEX MATCHALL "\nGPUKIT_SHARED_STATE [^\n=]*[(][^\n]*(\n( [^\n]*)?)*" free "${text}")
  string(REGEX MATCHALL "\n  GPUKIT_SHARED_STATE [^\n]*(\n   [^\n]*)*" members "${text}")
  string(REGEX REPLACE "GPUKIT_SHARED_STATE static" "" bodies "${free} ${members}")
  string(REGEX MATCHALL " (static|thread_local) [^\n=(]* =" statics "${bodies}")
  foreach(declaration IN LISTS variables statics)
    string(REGEX MATCH "${name}[ =]*$" found "${declaration}")
    list(APPEND shared ${CMAKE_MATCH_1})
  endforeach()
endforeach()

file(READ ${library}/exports.list text)
string(REPLACE ";" "=" text "${text}")
string(REGEX MATCHALL "${name}=\n" listed "${text}")
list(TRANSFORM listed REPLACE "=\n" "")

set(absent ${shared})
set(extra ${listed})
list(REMOVE_ITEM absent ${listed})
list(REMOVE_ITEM extra ${shared})
if(absent OR extra)
  message(FATAL_ERROR "include/gpukit/exports.list lacks [${absent}], and should not hold [${extra}].")
endif()
