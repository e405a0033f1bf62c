# The target "docs" writes the manual and the reference to docs/html in the build directory.

find_program(GPUKIT_DOXYGEN doxygen DOC "Builds the manual")
find_program(GPUKIT_PYTHON python3 DOC "Runs Doxygen's input filter")
find_file(GPUKIT_DOXYGEN_THEME doxygen-awesome.css PATH_SUFFIXES share/doxygen-awesome-css
          DOC "The manual's theme")
if(GPUKIT_DOXYGEN AND GPUKIT_PYTHON AND GPUKIT_DOXYGEN_THEME)
  cmake_path(GET GPUKIT_DOXYGEN_THEME PARENT_PATH theme_folder)
  configure_file(site/Doxyfile.in Doxyfile @ONLY)
  add_custom_target(docs
    # Doxygen never removes the page of a name that has gone.
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${CMAKE_CURRENT_BINARY_DIR}/html
    COMMAND ${GPUKIT_DOXYGEN} ${CMAKE_CURRENT_BINARY_DIR}/Doxyfile
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Writing ${CMAKE_CURRENT_BINARY_DIR}/html/index.html"
    VERBATIM)
else()
  add_custom_target(docs
    COMMAND ${CMAKE_COMMAND} -E echo "The docs target needs Doxygen, doxygen-awesome-css and"
            "Python 3.10. Install them and configure again."
    COMMAND ${CMAKE_COMMAND} -E false
    VERBATIM)
endif()

if(GPUKIT_BUILD_TESTS)
  add_subdirectory(snippets)
endif()
