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

    # A file stays alone if it needs the global namespace, configures a header, or hides a warning.
    if(text MATCHES "\n(namespace [A-Za-z]|struct [A-Za-z]+::|extern \"C\"|#pragma [^\n]*diag)"
       OR text MATCHES "\n#define .*\n#include ")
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
