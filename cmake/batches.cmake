# Compiles many files as one, so that headers are parsed, and templates instantiated, only once.

# Sets <result> to whether a file that holds <text> can share a batch. It cannot if it needs the
# global namespace, configures a header, or hides a warning.
function(gpukit_can_batch text result)
  set(global "namespace [A-Za-z][^=\n]*\n|struct [A-Za-z]+::|extern \"C\"")
  if("\n${text}" MATCHES "\n(${global}|#pragma [^\n]*diag|#define .*\n#include )")
    set(${result} FALSE PARENT_SCOPE)
  else()
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# gpukit_batch_sources(<list> <count>)
#
# Replaces the files in the variable <list> with <count> generated ones that include them.
# Neighbours in the list share a batch, since they tend to use the same templates. Each file gets a
# namespace of its own, so two files can use one name. CMake's UNITY_BUILD does not do that.
function(gpukit_batch_sources list count)
  set(result "")
  set(position 0)
  list(LENGTH ${list} length)
  foreach(source IN LISTS ${list})
    math(EXPR batch "${position} * ${count} / ${length}")
    math(EXPR position "${position} + 1")
    cmake_path(ABSOLUTE_PATH source)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    string(PREPEND text "\n")
    gpukit_can_batch("${text}" batched)
    if(NOT batched)
      list(APPEND result ${source})
      continue()
    endif()

    # A header that has been included outside the namespace is skipped inside it.
    string(REGEX MATCHALL "\n#(include|if|el|endif)([^\n\\]|\\\\\n)*" directives "${text}")
    string(APPEND includes_${batch} ${directives})
    cmake_path(GET source STEM name)
    string(APPEND bodies_${batch} "\nnamespace file_${name} {\n#include \"${source}\"\n}")
  endforeach()

  foreach(batch RANGE ${count})
    if(DEFINED bodies_${batch})
      set(file ${CMAKE_CURRENT_BINARY_DIR}/batch_${batch}.cu)
      file(GENERATE OUTPUT ${file}
           CONTENT "// NOLINTBEGIN${includes_${batch}}${bodies_${batch}}\n// NOLINTEND\n")
      list(APPEND result ${file})
    endif()
  endforeach()
  set(${list} ${result} PARENT_SCOPE)
endfunction()

# gpukit_add_program(<name> <source> [IN_BATCH <boolean>] [LINK <library>...])
#
# Adds a program of one file. A folder's batched programs are compiled together into a shared
# library, and each calls its own part of it. Their main() must end with a return statement.
function(gpukit_add_program name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" IN_BATCH LINK)
  if(arg_IN_BATCH)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    gpukit_can_batch("${text}" batched)
  endif()
  if(NOT batched OR NOT text MATCHES "\nint main[(](int argc, char[*][*] argv)?[)]")
    gpukit_add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${arg_LINK})
    return()
  endif()

  set(parameters "${CMAKE_MATCH_1}")
  string(REGEX REPLACE "int |char[*][*] " "" arguments "${parameters}")
  cmake_path(GET source STEM stem)
  set(caller ${CMAKE_CURRENT_BINARY_DIR}/${name}_main.cpp)
  file(CONFIGURE OUTPUT ${caller} @ONLY CONTENT [[
namespace file_@stem@ { int main(@parameters@); }
int main(@parameters@) { return file_@stem@::main(@arguments@); }
]])
  add_executable(${name} ${caller})

  get_directory_property(others batched_programs)
  if(NOT others)
    cmake_language(DEFER CALL _gpukit_add_program_batch)
  endif()
  set_property(DIRECTORY APPEND PROPERTY batched_programs ${name})
  set_property(DIRECTORY APPEND PROPERTY batched_sources ${source})
  set_property(DIRECTORY APPEND PROPERTY batched_libraries ${arg_LINK})
endfunction()

function(_gpukit_add_program_batch)
  foreach(list IN ITEMS programs sources libraries)
    get_directory_property(${list} batched_${list})
  endforeach()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  gpukit_batch_sources(sources 1)
  gpukit_add_library(${folder}_batch SHARED ${sources})
  target_include_directories(${folder}_batch PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${folder}_batch PRIVATE ${libraries})
  foreach(program IN LISTS programs)
    target_link_libraries(${program} PRIVATE ${folder}_batch)
  endforeach()
endfunction()
