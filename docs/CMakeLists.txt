# The target "docs" writes the reference to docs/html in the build directory.

find_program(GPUKIT_DOXYGEN doxygen DOC "Builds the reference")
if(GPUKIT_DOXYGEN)
  add_custom_target(docs
    COMMAND ${CMAKE_COMMAND} -E env GPUKIT_VERSION=${PROJECT_VERSION}
            GPUKIT_DOCS_DIR=${CMAKE_CURRENT_BINARY_DIR} ${GPUKIT_DOXYGEN} docs/Doxyfile
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Writing ${CMAKE_CURRENT_BINARY_DIR}/html/index.html"
    VERBATIM)
else()
  add_custom_target(docs
    COMMAND ${CMAKE_COMMAND} -E echo "The docs target needs Doxygen. Install it and configure again."
    COMMAND ${CMAKE_COMMAND} -E false
    VERBATIM)
endif()
