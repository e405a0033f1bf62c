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
# Replaces the files in the variable <list> with <count> generated ones that include them, so that
# headers are parsed, and templates instantiated, once for each batch. Each file is included in a
# namespace of its own, so two files can use one name. CMake's UNITY_BUILD does not do that.
function(gpukit_batch_sources list count)
  set(result "")
  set(batch 0)
  foreach(source IN LISTS ${list})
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
    math(EXPR batch "(${batch} + 1) % ${count}")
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
