# The target "docs" writes the manual to docs/html in the build directory, and checks its links.

find_program(GPUKIT_DOXYGEN doxygen DOC "Builds the manual")
find_program(GPUKIT_PYTHON python3 DOC "Prepares the manual's pages for Doxygen")
if(GPUKIT_DOXYGEN AND GPUKIT_PYTHON)
  add_custom_target(docs
    COMMAND ${GPUKIT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/site/build.py
            --doxygen ${GPUKIT_DOXYGEN} --version ${PROJECT_VERSION} ${CMAKE_CURRENT_BINARY_DIR}
    COMMENT "Writing ${CMAKE_CURRENT_BINARY_DIR}/html/index.html"
    VERBATIM)
else()
  add_custom_target(docs
    COMMAND ${CMAKE_COMMAND} -E echo
            "The docs target needs Doxygen and Python 3.10. Install them and configure again."
    COMMAND ${CMAKE_COMMAND} -E false
    VERBATIM)
endif()

if(GPUKIT_BUILD_TESTS)
  add_subdirectory(snippets)
  if(GPUKIT_PYTHON)
    add_test(NAME source.site
             COMMAND ${GPUKIT_PYTHON} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/site)
    set_tests_properties(source.site PROPERTIES LABELS "source;no_gpu")
  endif()
endif()
