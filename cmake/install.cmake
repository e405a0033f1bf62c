# Installs the headers and a package that works wherever it is moved, with or without CUDA.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/gpukit)

install(DIRECTORY include/gpukit TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(TARGETS gpukit_cpu gpukit_cuda gpukit_nvtx EXPORT gpukit-targets)
install(EXPORT gpukit-targets NAMESPACE gpukit:: DESTINATION ${package_dir})

write_basic_package_version_file(${PROJECT_BINARY_DIR}/gpukit-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/gpukit-config.cmake cmake/gpukit-functions.cmake cmake/gpukit-components.cmake
              cmake/gpukit-missing.cmake ${PROJECT_BINARY_DIR}/gpukit-config-version.cmake
        DESTINATION ${package_dir})
# A project builds the command from these if it asks for CHECK all or PROFILE.
install(DIRECTORY tools DESTINATION ${package_dir})

# A build has one CPack configuration, which belongs to the top-level project.
if(PROJECT_IS_TOP_LEVEL)
  # Neither target waits for the examples. "install" takes the command only if it has been built.
  set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY TRUE)
  set(CMAKE_SKIP_PACKAGE_ALL_DEPENDENCY TRUE)

  if(GPUKIT_BUILD_COMMAND)
    set(CPACK_INSTALL_SCRIPTS ${PROJECT_BINARY_DIR}/build_command.cmake)
    file(CONFIGURE OUTPUT ${CPACK_INSTALL_SCRIPTS} @ONLY CONTENT [=[
execute_process(COMMAND [[@CMAKE_COMMAND@]] --build [[@PROJECT_BINARY_DIR@]] --target gpukit_command
                COMMAND_ERROR_IS_FATAL ANY)
]=])
  endif()
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME gpukit-${PROJECT_VERSION})
  set(CPACK_VERBATIM_VARIABLES TRUE)
  include(CPack)
  # Its source archive would hold build/ and .git. "git archive" makes a better one.
  file(REMOVE ${PROJECT_BINARY_DIR}/CPackSourceConfig.cmake)
endif()
