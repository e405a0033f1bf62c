# Tests that misuse fails to compile, and with the right message. A case in compile_fail/ reads:
#
#   #elif defined(CASE_name)
#     // error: a regular expression, in CMake's syntax
#     // backend: cuda                                   (optional; or cpu)
#
# On the CPU back end a case may hold several independent mistakes, each with its "// error:" line,
# which saves compiling the headers again; nvcc stops instantiating after an error. A case with
# "// warning:" lines instead must compile. An unindented "// backend:" line covers the whole file,
# and one such as "// needs: fft linalg" names the components whose headers it includes.
#
# With no case defined the file must compile, which shows that each failure is the case's own.

set(checker ${CMAKE_CURRENT_LIST_DIR}/check_compile.cmake)
set(objects ${CMAKE_CURRENT_BINARY_DIR}/compile_fail)
file(MAKE_DIRECTORY ${objects})

# Parsing gpukit.hpp is most of a case's time. GCC reads NAME.gch in place of an included NAME.
set(precompiled "")
if(backend STREQUAL "cpu" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(precompiled ${objects}/precompiled.hpp)
  file(CONFIGURE OUTPUT ${precompiled} CONTENT "#include <gpukit/gpukit.hpp>\n")
  add_test(NAME compile_fail.precompile COMMAND ${cxx} ${precompiled} -o ${precompiled}.gch)
  set_tests_properties(compile_fail.precompile PROPERTIES
    FIXTURES_SETUP precompiled LABELS "compile_fail;no_gpu")
endif()

file(GLOB case_files CONFIGURE_DEPENDS compile_fail/*.cu compile_fail/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${case_files})

foreach(source IN LISTS case_files)
  cmake_path(GET source STEM stem)
  file(READ ${source} text)
  if(text MATCHES "\n// backend: (cuda|cpu)\n" AND NOT CMAKE_MATCH_1 STREQUAL backend)
    continue()
  endif()
  string(REGEX MATCHALL "defined\\(CASE_[A-Za-z0-9_]+\\)" cases "${text}")
  list(TRANSFORM cases REPLACE "^defined\\(CASE_(.*)\\)$" "\\1")
  list(REMOVE_DUPLICATES cases)

  set(component_flags "")
  set(missing "")
  if(text MATCHES "\n// needs: ([a-z ]+)\n")
    string(REPLACE " " ";" needed "${CMAKE_MATCH_1}")
    foreach(component IN LISTS needed)
      if(NOT TARGET gpukit::${component})
        set(missing ${component})
      endif()
      set(folders "$<TARGET_PROPERTY:gpukit::${component},INTERFACE_INCLUDE_DIRECTORIES>")
      set(macros "$<TARGET_PROPERTY:gpukit::${component},INTERFACE_COMPILE_DEFINITIONS>")
      list(APPEND component_flags "-I$<JOIN:${folders},$<SEMICOLON>-I>"
                                  "$<$<BOOL:${macros}>:-D$<JOIN:${macros},$<SEMICOLON>-D>>")
    endforeach()
  endif()
  if(missing)
    gpukit_skip_test(compile_fail.${stem} "compile_fail/${stem}, which needs gpukit::${missing}")
    continue()
  endif()

  foreach(case IN ITEMS "" ${cases})
    set(labels compile_fail no_gpu)
    if(case STREQUAL "")
      set(name ${stem})
    else()
      set(name ${stem}.${case})
      set(comment " *//[^\n]*\n")
      if(text MATCHES "defined\\(CASE_${case}\\)[^\n]*\n(${comment})* *// backend: ([a-z]+)\n")
        set(wanted ${CMAKE_MATCH_2})
        if(NOT wanted MATCHES "^(cuda|cpu)$")
          message(FATAL_ERROR "${source}: CASE_${case} names the unknown back end ${wanted}.")
        elseif(NOT wanted STREQUAL backend)
          continue()
        endif()
      elseif(source MATCHES "\\.cu$" AND NOT text MATCHES "\n// backend: ")
        list(APPEND labels shared_message)
      endif()
    endif()

    if(backend STREQUAL "cpu")
      set(compiler ${cxx} -fsyntax-only -x c++)
      if(precompiled)
        list(APPEND compiler -include ${precompiled})
      endif()
    elseif(source MATCHES "\\.cpp$")
      set(compiler ${cxx_for_cuda} -fsyntax-only)
    else()
      set(compiler ${nvcc} -arch=sm_75 -c -o ${objects}/${name}.o)
    endif()
    list(APPEND compiler ${component_flags})
    add_test(NAME compile_fail.${name}
             COMMAND ${CMAKE_COMMAND} "-DCOMPILER=${compiler}" -DSOURCE=${source} -DCASE=${case}
                     -P ${checker})
    set_tests_properties(compile_fail.${name} PROPERTIES
      FIXTURES_REQUIRED precompiled LABELS "${labels}")
  endforeach()
endforeach()

# The header's #error names the flag that is missing. Preprocessing is enough to reach it.
function(add_missing_flag_test name flag)
  set(compiler ${ARGN})
  list(REMOVE_ITEM compiler ${flag})
  string(REPLACE "+" "[+]" pattern ${flag})
  gpukit_add_run_test(compile_fail.missing_flag.${name}
    COMMAND ${compiler} -E -o ${objects}/${name}.ii ${PROJECT_SOURCE_DIR}/examples/00_readme.cu
    EXIT_CODE failure OUTPUT "error[^\n]*${pattern}" LABELS compile_fail no_gpu)
endfunction()

add_missing_flag_test(cxx20 -std=c++20 ${cxx} -std=c++17 -x c++)
if(backend STREQUAL "cuda")
  add_missing_flag_test(nvcc_cxx20 -std=c++20 ${nvcc})
  add_missing_flag_test(extended_lambda --extended-lambda ${nvcc})
  add_missing_flag_test(relaxed_constexpr --expt-relaxed-constexpr ${nvcc})
endif()
